package logindex

import (
	"cmp"
	"math"
	"os"
	"slices"
	"time"
	"unique"

	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
	"mrx/internal/value/timestamp"
)

// Dating is what the user says of a log's times and records. An empty field says nothing.
type Dating struct {
	// Time stands for --time and the flags that say how it finds its fields.
	Time string
	Zone string
	Year int
	// RecordStart is the pattern of the lines that start a record.
	RecordStart string
}

// CalendarOf returns what a log's stamps are read by.
func CalendarOf(log job.Log) linetime.Calendar {
	zone, _ := timestamp.LoadZone(log.Zone) // which has been checked
	return linetime.Calendar{Zone: zone, Written: linetime.Time(log.Written) * 1e9, Year: log.Year}
}

// contradicts reports whether lines of an origin would get other times than they have.
func (d Dating) contradicts(o *origin) bool {
	was := o.dating.Value()
	switch {
	case o.all.size == 0:
		return false
	case o.hasLegacy():
		return d != Dating{}
	}
	return d.RecordStart != "" && d.RecordStart != was.RecordStart || d.Time != "" && d.Time != was.Time || d.Zone != "" && d.Zone != cmp.Or(was.Zone, "UTC") ||
		d.Year != 0 && d.Year != was.Year && (o.yearless || was.Time != "")
}

// redating is the logs that an update reads again, whose old lines it then takes out.
type redating struct {
	// numbers are those that mark the old lines, in order.
	numbers []uint64
	// legacy are the logs that also have lines from version 1, and lines is how many.
	legacy []legacyLog
	lines  int64
}

// settleDating gives a source the user's dating, and starts it over if it had another.
func (u *Update) settleDating(s *source, given Dating) {
	o := s.origin
	was := o.dating.Value()
	if given.contradicts(o) {
		u.startOver(s)
		was.Time = ""
	}
	if s.more {
		o.dating = unique.Make(Dating{
			cmp.Or(given.Time, was.Time), cmp.Or(given.Zone, was.Zone), cmp.Or(given.Year, was.Year), cmp.Or(given.RecordStart, was.RecordStart),
		})
	}
}

// startOver has all of a source read again, unless memory lacks to find its old lines.
func (u *Update) startOver(s *source) {
	o, r := s.origin, &u.redating
	if o.hasLegacy() {
		if need := (r.lines + o.lines) * legacyLineMemory * legacyShare; need > int64(u.comparer.account.Total) {
			u.added.NotRedated.add(s.file.Name)
			return
		}
		r.legacy, r.lines = append(r.legacy, legacyLog{*s.file, o.legacy}), r.lines+o.lines
	}
	if o.number != 0 {
		r.numbers = append(r.numbers, o.number)
	}
	u.added.Redated.add(s.file.Name)
	u.manifest.noteTailGone(o.tail)
	o.progress = progress{time: linetime.None}
	s.more, s.next = true, 0
	if s.file.Fingerprint == 0 {
		s.file.TakeFingerprint()
	}
}

// logOf returns what the tasks must know of a source.
func (u *Update) logOf(s *source, head string) job.Log {
	o, dating := s.origin, s.origin.dating.Value()
	if o.number == 0 {
		o.number = u.number()
	}
	return job.Log{
		Name: s.file.Name, Number: o.number, Written: uint32(min(writtenAt(*s.file, u.started).Unix(), math.MaxUint32)),
		Zone: dating.Zone, Year: dating.Year, LastYear: o.date.Year, LastDay: o.date.Day, Head: head,
		RecordStart: dating.RecordStart,
	}
}

// writtenAt returns a file's modification time, or now if it has none.
func writtenAt(file storage.File, now time.Time) time.Time {
	if file.Stream || file.Remote() || file.Name == storage.Stdin {
		return now
	}
	// Some archives and images give all their files a time at the start of 1970 or 1980.
	const firstCredible = 1981
	if info, err := os.Stat(file.OnDisk().Name); err == nil && info.ModTime().Year() >= firstCredible {
		return info.ModTime()
	}
	return now
}

// removeRedated takes out the old lines of the logs that were read again.
func (u *Update) removeRedated() error {
	r := &u.redating
	if len(r.numbers) == 0 && len(r.legacy) == 0 {
		return nil
	}
	slices.Sort(r.numbers)
	legacy, err := u.comparer.listLines(r.legacy, r.lines)
	if err != nil {
		return err
	}
	defer legacy.free()
	keep := func(l *line) bool {
		if l.log == 0 {
			return !legacy.take(l)
		}
		_, found := slices.BinarySearch(r.numbers, l.log)
		return !found
	}
	// Numbers only grow, so a segment has no lines of a log that came after it.
	u.manifest.segments, _, err = u.editSegments(u.comparer.ctx, u.manifest.segments, edit{keep: keep}, func(s segmentRef) bool {
		return len(r.legacy) > 0 || s.number > r.numbers[0]
	})
	return err
}
