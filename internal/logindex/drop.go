package logindex

import (
	"context"
	"slices"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/linetime"
	"mrx/internal/value/logline"
)

// Dropped is what DropBefore did.
type Dropped struct {
	Lines int64
	// Doubted counts the lines that seem old, but were kept since they may be newer.
	Doubted int64
}

// DropBefore removes the lines that are surely older than t. The index goes on
// knowing that it has read them.
func DropBefore(ctx context.Context, dir Directory, t linetime.Time, limit memory.Size) (Dropped, error) {
	c, err := beginChange(dir, false, limit)
	if err != nil {
		return Dropped{}, err
	}
	defer c.end()
	dropped, err := c.dropBefore(ctx, t, false)
	if !IsFull(err) {
		return dropped, err
	}
	if err := c.revert(); err != nil {
		return Dropped{}, err
	}
	return c.dropBefore(ctx, t, true)
}

func (c *change) dropBefore(ctx context.Context, t linetime.Time, inPlace bool) (_ Dropped, err error) {
	m := &c.manifest
	isOld := func(s span) bool { return s.timed() && s.first < t }
	if !slices.ContainsFunc(m.segments, func(s segmentRef) bool { return isOld(s.span) }) {
		return Dropped{}, c.dir.Sync() // the change that wrote this version may have died before it synced
	}
	if m.legacy.until != 0 && !m.legacy.surveyed {
		if err := c.surveyYears(ctx); err != nil {
			return Dropped{}, err
		}
	}
	j := newDropFilter(t, m.legacy)
	e := edit{keep: j.keep, reads: isOld}
	if m.legacy.until != 0 {
		e.reads = nil // any line may be the stamped one that a misdated line continues
	}
	wanted := func(s segmentRef) bool { return e.reads == nil || isOld(s.span) }
	var dropped int64
	if inPlace {
		dropped, err = c.dropInPlace(ctx, e, wanted)
		return Dropped{dropped, j.doubted}, err
	}
	if m.segments, dropped, err = c.editSegments(ctx, m.segments, e, wanted); err != nil {
		return Dropped{}, err
	}
	if !j.keptLegacy {
		m.legacy = legacyLines{}
	}
	return Dropped{dropped, j.doubted}, c.writeManifest()
}

// legacyLines is what is known of the lines from version 1. It took any date
// in a line for its time, and gave all stamps without a year the same one.
type legacyLines struct {
	// until is a time by which all were written, or 0 if there are none.
	until    linetime.Time
	surveyed bool
	// turned has, for each year that a log may have outlasted, the last day that may belong to the next.
	turned []linetime.Date
}

func (u *legacyLines) noteTurn(last linetime.Date) {
	if at := slices.IndexFunc(u.turned, func(d linetime.Date) bool { return d.Year == last.Year }); at >= 0 {
		u.turned[at].Day = max(u.turned[at].Day, last.Day)
	} else {
		u.turned = append(u.turned, last)
	}
}

// surveyYears looks for the signs of a New Year in the lines from version 1, before a drop takes them away.
func (c *change) surveyYears(ctx context.Context) error {
	// A log that was begun after one with December in it is taken to end by July.
	const december, july = 336, 183
	u, j := &c.manifest.legacy, newDropFilter(0, c.manifest.legacy)
	dates := map[string]linetime.Date{}
	u.surveyed = true
	return c.eachLine(ctx, func(l *line) {
		if l.log != 0 || !l.time.Known() {
			return
		}
		if seen := j.finder.Sight(l.String()); !seen.Yearless || !isSameButForYear(seen.Time, l.time) {
			return
		}
		given := linetime.DateOf(l.time.UTC())
		last := dates[l.name]
		if last.Year < given.Year {
			last = linetime.Date{}
		}
		dates[l.name] = last.Next(given.Day, given.Year)
		if dates[l.name].Year > given.Year {
			u.noteTurn(given)
		} else if given.Day >= december {
			u.noteTurn(linetime.Date{Year: given.Year, Day: july})
		}
	})
}

func isSameButForYear(a, b linetime.Time) bool {
	return a.Known() && a.UTC().AddDate(b.UTC().Year()-a.UTC().Year(), 0, 0).Equal(b.UTC())
}

// dropFilter tells the lines that are surely old. It sees each log's lines in order.
type dropFilter struct {
	before, now linetime.Time
	legacy      legacyLines
	finder      *linetime.Finder
	// logs has the lines from version 1 by their names, and others by their numbers.
	logs   map[label]*recent
	from   label
	recent *recent // of that

	doubted    int64
	keptLegacy bool
}

// recent is what the lines of a log have shown so far.
type recent struct {
	place linetime.Place // of the first stamp
	// stored is the time that the last line has, and newest the latest at which it may have been written.
	stored, newest linetime.Time
}

func newDropFilter(before linetime.Time, legacy legacyLines) *dropFilter {
	now := linetime.Time(time.Now().UnixNano())
	finder := linetime.NewFinder(linetime.Calendar{Written: now}, linetime.Style{}, linetime.Date{})
	return &dropFilter{before: before, now: now, legacy: legacy, finder: finder, logs: map[label]*recent{}}
}

func (j *dropFilter) turnTo(from label) {
	key := label{log: from.log}
	if from.log == 0 {
		key.name = from.name
	}
	j.from, j.recent = from, j.logs[key]
	if j.recent != nil {
		return
	}
	j.recent = &recent{stored: linetime.None, newest: linetime.None}
	if legacy := j.logs[label{name: from.name}]; legacy != nil {
		j.recent.stored, j.recent.newest = legacy.stored, legacy.newest // which its first lines may continue
	}
	j.logs[key] = j.recent
}

func (j *dropFilter) keep(l *line) bool {
	if j.recent == nil || l.label != j.from {
		j.turnTo(l.label)
	}
	newest := l.time
	if !l.computed && !l.continued {
		newest = j.newest(l, j.recent)
	}
	if l.continued && l.time == j.recent.stored {
		newest = max(newest, j.recent.newest) // a record goes or stays as one
	}
	j.recent.stored, j.recent.newest = l.time, newest
	if logline.W3CNames(l.String()) != nil {
		return true // the lines that stay cannot be read without it
	}
	if l.time.Known() && newest < j.before {
		return false
	}
	if l.time.Known() && l.time < j.before {
		j.doubted++
	}
	j.keptLegacy = j.keptLegacy || l.log == 0 && l.time.Known()
	return true
}

// newest returns the latest time at which a line may have been written.
func (j *dropFilter) newest(l *line, last *recent) linetime.Time {
	seen, carried := j.finder.Sight(l.String()), min(last.newest, j.now)
	if seen.Time == linetime.None {
		switch {
		case l.time == last.stored:
			return max(l.time, last.newest)
		case l.log != 0:
			return l.time
		case last.place == linetime.Place{}:
			return max(l.time, j.legacy.until)
		}
		return max(l.time, carried)
	}
	if last.place == (linetime.Place{}) {
		last.place = seen.Place
	}
	own := j.boundOfLegacy(l, seen)
	if l.log != 0 {
		own = j.boundOf(l, seen, last)
	}
	if seen.DayOnly {
		own += min(linetime.Day-1, linetime.Latest-own)
	}
	if seen.Place != last.place {
		return max(own, carried) // it may be a date in a line that continues another
	}
	return own
}

// boundOf doubts a line whose stamp was taken for a date in a message.
func (j *dropFilter) boundOf(l *line, seen linetime.Sighting, last *recent) linetime.Time {
	const furthestZone = linetime.Time(15 * time.Hour)
	switch {
	case seen.Time == linetime.Unreadable && l.time == last.stored && seen.Place != last.place:
		return max(l.time, j.now)
	case seen.Yearless, seen.Time == linetime.Unreadable, seen.Time-furthestZone <= l.time:
		return l.time
	}
	return seen.Time
}

func (j *dropFilter) boundOfLegacy(l *line, seen linetime.Sighting) linetime.Time {
	switch {
	case seen.Yearless && isSameButForYear(seen.Time, l.time):
		given := linetime.DateOf(l.time.UTC())
		next := linetime.Time(l.time.UTC().AddDate(1, 0, 0).UnixNano())
		if next <= j.legacy.until+linetime.Day && slices.ContainsFunc(j.legacy.turned, func(d linetime.Date) bool { return d.Year == given.Year && given.Day <= d.Day }) {
			return max(l.time, next)
		}
		return l.time
	case seen.Yearless, seen.Time == linetime.Unreadable:
		return max(l.time, j.legacy.until)
	}
	return max(l.time, seen.Time)
}
