package job

import (
	"slices"
	"strings"
)

// Index packs every line of the input for a log index.
type Index struct {
	// Time is the expression that gives a line's time, or "" to look for its stamp.
	Time string
	// Logs has one for each input, in the order of their names.
	Logs []Log
}

// Log is what the tasks of an Index must know of an input beside its lines.
type Log struct {
	Name string
	// Number marks its lines in the index.
	Number uint64
	// Written is when it was last written to, in nanoseconds since 1970.
	Written int64
	// Zone and Year are the job's, or else those that the log was given before.
	Zone string
	Year int16
	// LastYear and LastDay date the last stamp without a year that is already indexed.
	LastYear, LastDay int16
	// Head is its first lines, if a hole comes before them.
	Head string
}

// Log returns the named input's.
func (x *Index) Log(name string) Log {
	if at, found := slices.BinarySearchFunc(x.Logs, name, func(l Log, name string) int { return strings.Compare(l.Name, name) }); found {
		return x.Logs[at]
	}
	return Log{Name: name}
}
