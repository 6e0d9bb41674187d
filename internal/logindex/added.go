package logindex

import (
	"cmp"
	"os"
	"time"

	"mrx/internal/logindex/linetime"
)

// Added is what an update did.
type Added struct {
	Lines int64
	// Unreadable counts the lines whose time could not be read, which are in the logs UnreadableIn.
	Unreadable   int64
	UnreadableIn Names
	// Untimed are the other logs in which no time was found.
	Untimed Names
	// Local are the logs whose times were read as UTC, and seem to be this machine's.
	Local Names
	// Yearless are the logs whose stamps were given years, from FirstYear to LastYear, by a modification time.
	Yearless            Names
	FirstYear, LastYear int
	// Redated are the logs that were dated anew, and NotRedated those for which memory lacked.
	Redated, NotRedated Names
	// Unjoined are the logs in whose first lines --record-start matched nothing.
	Unjoined Names
	// Twins are the archives that were passed over, as they hold a log that lies beside them.
	Twins Names
}

// Names counts logs, and names the first few.
type Names struct {
	Count int64
	First []string
}

func (n *Names) add(name string) {
	const named = 5
	n.Count++
	if len(n.First) < named {
		n.First = append(n.First, name)
	}
}

// reading is what the new lines of the source that is being read have shown.
type reading struct {
	lines                                 int64
	timed, unreadable, yearless, unjoined bool
}

func (r *reading) add(s stretch) {
	r.lines, r.timed, r.unreadable = r.lines+s.lines, r.timed || s.last.Known(), r.unreadable || s.unreadable > 0
	r.unjoined = r.unjoined || s.unjoined
}

func (a *Added) noteYears(r *reading, name string, dates linetime.Yearless) {
	if !r.yearless {
		r.yearless = true
		a.Yearless.add(name)
	}
	a.FirstYear = min(cmp.Or(a.FirstYear, dates.First.Year), dates.First.Year, dates.Last.Year)
	a.LastYear = max(a.LastYear, dates.First.Year, dates.Last.Year)
}

// noteTimes names a source that has been read, if times were lacking in it.
func (a *Added) noteTimes(r reading, s *source) {
	if r.unjoined {
		a.Unjoined.add(s.file.Name)
	}
	if r.timed && seemsLocal(s) {
		a.Local.add(s.file.Name)
	}
	switch {
	case r.unreadable:
		a.UnreadableIn.add(s.file.Name)
	case r.lines > 0 && !r.timed && !s.origin.isDated():
		a.Untimed.add(s.file.Name)
	}
}

// seemsLocal reports whether a log's last time is what this machine's clocks showed, and UTC's did not, when its file was written.
func seemsLocal(s *source) bool {
	if s.file.Stream || s.file.Remote() || s.origin.dating.Value().Zone != "" {
		return false
	}
	_, offset := time.Unix(0, int64(s.origin.time)).Zone()
	if offset == 0 {
		return false
	}
	info, err := os.Stat(s.file.Name)
	if err != nil {
		return false
	}
	meant := time.Unix(0, int64(s.origin.time)).Add(-time.Duration(offset) * time.Second)
	return info.ModTime().Sub(meant).Abs() < 5*time.Minute
}
