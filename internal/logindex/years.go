package logindex

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"mrx/internal/logindex/linetime"
)

// rotation is a file's place among those that one log is rotated through.
type rotation struct {
	log string // the path without the suffixes of rotation
	age int    // the newest file's is 0
}

var rotatedName = regexp.MustCompile(`^(.*?)(?:\.(\d{1,4})|-(\d{8}))?$`)

func rotationOf(path string) rotation {
	const afterAllDates = 99999999
	parts := rotatedName.FindStringSubmatch(cmp.Or(unpackedName(path), path))
	if parts == nil {
		return rotation{log: path}
	}
	if date, err := strconv.Atoi(parts[3]); err == nil {
		return rotation{parts[1], afterAllDates - date}
	}
	number, err := strconv.Atoi(parts[2])
	if err != nil {
		return rotation{log: parts[1]}
	}
	return rotation{parts[1], number + 1}
}

// followRotations makes --year that in which a rotated log starts, not each of
// its files: one that was begun in January goes on from the December of the one before.
func (t *tracer) followRotations(sources []source, year int) error {
	type file struct {
		rotation
		*origin
		source *source // nil if it is not among the inputs
	}
	var files []file
	for _, o := range t.origins {
		if !o.taken && o.date.Year != 0 && o.dating.Value().Year == year {
			files = append(files, file{rotation{rotationOf(o.path).log, math.MaxInt}, o, nil})
		}
	}
	for i := range sources {
		if s := &sources[i]; !s.file.Stream {
			files = append(files, file{rotationOf(s.origin.path), s.origin, s})
		}
	}
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Or(cmp.Compare(a.log, b.log), cmp.Compare(b.age, a.age)) })
	var reached linetime.Date
	for i, f := range files {
		follows, leads := i > 0 && files[i-1].log == f.log, i+1 < len(files) && files[i+1].log == f.log
		if !follows {
			reached = linetime.Date{}
		}
		if f.source != nil && f.all.size == 0 && (follows || leads) {
			if err := t.continueFrom(f.source, reached, year); err != nil {
				return err
			}
		}
		reached = cmp.Or(f.date, reached)
	}
	return nil
}

// continueFrom dates the first stamp of a new file, if that has no year, as one that follows a date.
func (t *tracer) continueFrom(s *source, reached linetime.Date, year int) error {
	text, err := t.open(*s.file)
	if err != nil {
		return err
	}
	defer text.close()
	head, _ := t.buffer.Peek(linetime.HeadSize) // the task that reads it reports a failure
	_, first := linetime.Learn(string(head), linetime.Calendar{Year: year})
	if first.Year == 0 {
		return nil
	}
	// A file is not older than its first line. The second day is for a leap day that Date counts.
	first = reached.Next(first.Day, year)
	if time.Date(first.Year, 1, first.Day-2, 0, 0, 0, 0, time.UTC).After(writtenAt(*s.file, t.started)) {
		first.Year = max(year, first.Year-1)
	}
	s.origin.date = first
	return nil
}

// yearFix dates again the lines of a log from where a task, which cannot know
// how often the year has turned before its lines, first guessed wrong.
type yearFix struct {
	origin *origin
	right  int64 // the lines that are yet to pass before that place
	finder *linetime.Finder
	time   linetime.Time
}

// checkYears follows the stamps without a year from one stretch of a source to the next.
func (u *Update) checkYears(from *source, s stretch) {
	o, dates := from.origin, s.yearless
	if dates.First == (linetime.Date{}) {
		return
	}
	year := o.dating.Value().Year
	o.yearless = true
	if year == 0 {
		u.added.noteYears(&u.reading, from.file.Name, dates)
		return
	}
	if u.yearFixes[o.number] == nil && o.date.Next(dates.First.Day, year) != dates.First {
		log := u.logs.Find(from.file.Name)
		u.yearFixes[o.number] = &yearFix{o, u.reading.lines, linetime.NewFinder(CalendarOf(log), s.style, o.date), o.time}
	}
	if !s.tail {
		o.date = dates.Last
	}
}

// fixYears is the edit that applies an update's yearFixes.
func (u *Update) fixYears(l *line) bool {
	fix := u.yearFixes[l.log]
	if fix == nil {
		return true
	}
	fix.right--
	if fix.right >= 0 {
		return true
	}
	if found := fix.finder.Find(l.String()); !l.continued {
		fix.time = carry(fix.time, found)
	}
	l.time, fix.origin.time = fix.time, fix.time
	if last := fix.finder.TakeYearless().Last; last != (linetime.Date{}) {
		fix.origin.date = last
	}
	return true
}
