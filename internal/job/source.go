package job

// Input is one of a job's inputs, as its plan knows it. The first is the job's
// own, and each join adds one.
type Input struct {
	Reading Reading
	Needs   Needs
	// First is the layout of its first file that holds anything.
	First Layout
	// Table is the memory that it takes as a join's hash table, or 0 if it is not to be one.
	Table int64
}
