package job

// Index packs every line of the input for a log index.
type Index struct {
	// Time is the expression that gives a line's time, or "" to look for one.
	Time string
}
