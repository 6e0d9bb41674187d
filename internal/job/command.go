package job

import "slices"

// RunsCommands reports whether the job starts programs of the user's, or brings files for them.
func (j Job) RunsCommands() bool {
	return j.Streaming != nil || j.Files != nil || slices.ContainsFunc(j.Steps, Step.RunsCommands)
}

// RunsCommands reports whether the step has a command.
func (s Step) RunsCommands() bool { return s.MapCmd != "" || s.CombineCmd != "" || s.ReduceCmd != "" }

// File is shipped to the directory in which commands run.
type File struct {
	Name string // there; it may have directories
	// Path is where it lies. For peers it is empty, and Data has the content.
	Path string
	Data []byte
	// Unpack is the suffix of an archive that becomes a directory, such as ".zip".
	Unpack string
}

// Pipeline is the commands of one stage, any of which may be nil. They exchange
// lines, each a key and a value.
type Pipeline struct {
	Map, Combine, Reduce *Command
	// Hadoop is nil in mrx run.
	Hadoop *Hadoop
}

// Command is a program that reads lines and writes lines.
type Command struct {
	Text string // as the user wrote it
	Args []string
	// Reads joins a key and its value for the program, and Writes cuts its lines.
	Reads  Joint
	Writes Cut
}

// Joint is how a key and its value become a line.
type Joint struct {
	Separator string
	KeyOnly   bool
}

// Cut is how a line becomes a key and a value. The key ends at the separator
// that follows so many fields. If there is none, or no Fields, it is the whole line.
type Cut struct {
	Separator string
	Fields    int
	// Keep leaves the separator at the front of the value, so that nothing is lost.
	Keep bool
}

// Hadoop is what a Hadoop Streaming job has besides its commands.
type Hadoop struct {
	// Reducers is the number of parts, or 0 for a job that only maps.
	Reducers int
	// Input cuts the input's lines. If it is nil, a line's key is its offset.
	Input *Cut
	// HideKey gives the mapper only the values of the input.
	HideKey bool
	// OffsetKeys says that the offsets stay the keys, for want of a mapper.
	OffsetKeys bool
	Output     Joint

	// Partitioner and Comparator are nil for a key's hash and its bytes.
	Partitioner, Comparator *KeyFields
	// Aggregate stands in for the reducer.
	Aggregate bool

	ID, OutputDir string
	// Properties are the job's as variables, and Env is those of -cmdenv.
	Properties, Env []string
	// MapEnv and ReduceEnv are what such a task starts with. $NAME in them is not yet expanded.
	MapEnv, ReduceEnv []string
	Reporter          string // the prefix of a counter on standard error
	AnyStatus         bool   // an exit status is no failure
}

// KeyFields configures Hadoop's key-field partitioner or comparator.
type KeyFields struct {
	Options, Separator string
}
