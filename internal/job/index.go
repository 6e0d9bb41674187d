package job

import (
	"slices"
	"strings"
)

// Index packs every line of the input for a log index.
type Index struct {
	// Time is the expression that gives a line's time, or "" to look for its stamp.
	Time string
	Logs Logs
}

// Log is what the tasks of an Index must know of an input beside its lines.
type Log struct {
	Name string
	// Number marks its lines in the index.
	Number uint64
	// Written is when it was last written to, in seconds since 1970.
	Written uint32
	// Zone and Year are the job's, or else those that the log was given before.
	Zone string
	Year int
	// LastYear and LastDay date the last stamp without a year that is already indexed.
	LastYear, LastDay int
	// Head is its first lines, if a hole comes before them.
	Head string
	// RecordStart is the pattern of the lines that start a record, or "" if each does.
	RecordStart string
}

// Logs holds a Log for each of very many inputs in little memory.
type Logs struct {
	// Entries are in the order of their names, once sorted.
	Entries []LogEntry
	// Shared are Logs without what an entry has.
	Shared []Log
}

// LogEntry is what differs from one Log to the next.
type LogEntry struct {
	Name    string
	Number  uint64
	Written uint32
	Shared  uint32
}

// Add appends a log. Sort must follow the last.
func (l *Logs) Add(log Log) {
	const searched = 16
	entry := LogEntry{Name: log.Name, Number: log.Number, Written: log.Written}
	log.Name, log.Number, log.Written = "", 0, 0
	from := max(0, len(l.Shared)-searched)
	at := slices.Index(l.Shared[from:], log)
	if at < 0 {
		at, l.Shared = len(l.Shared)-from, append(l.Shared, log)
	}
	entry.Shared = uint32(from + at)
	l.Entries = append(l.Entries, entry)
}

// Sort prepares for Find.
func (l *Logs) Sort() {
	slices.SortStableFunc(l.Entries, func(a, b LogEntry) int { return strings.Compare(a.Name, b.Name) })
}

// Find returns the Log of the named input.
func (l *Logs) Find(name string) Log {
	at, found := slices.BinarySearchFunc(l.Entries, name, func(e LogEntry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return Log{Name: name}
	}
	entry := l.Entries[at]
	log := l.Shared[entry.Shared]
	log.Name, log.Number, log.Written = name, entry.Number, entry.Written
	return log
}
