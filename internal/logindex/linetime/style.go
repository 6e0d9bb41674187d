package linetime

import (
	"math"
	"slices"
	"strings"
	"time"
)

// Style is how a log stamps its lines. In the zero Style, any evident stamp counts.
type Style struct {
	Place Place
	// Start is the time of the first stamp, or Earliest + Day if that cannot be read.
	Start Time
}

// HeadSize is how much of a log shows its Style.
const HeadSize = 16 << 10

// Learn finds the Style of a log from its head, and the date of the first stamp there that has no year.
func Learn(head string, calendar Calendar) (Style, Date) {
	const enough = 100
	var lines []string
	for line := range strings.Lines(head) {
		if line = strings.TrimLeft(line, "\x00"); strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
		if len(lines) == enough {
			break
		}
	}
	f := NewFinder(calendar, Style{}, Date{})
	place, named := f.columnOf(lines)
	if !named {
		if inLine := f.placeOf(lines); inLine != (Place{}) {
			place = inLine
		}
	}
	style := Style{Place: place, Start: Earliest + Day}
	f = NewFinder(calendar, style, Date{})
	for _, line := range lines {
		if s := f.locate(line); s.size > 0 && s.place == place {
			style.Start = max(style.Start, f.read(line, s))
			break
		}
	}
	return style, f.date
}

// tally is what a head shows of a place.
type tally struct {
	stamp
	first, lines int
	last         Time
	unordered    bool
}

func (t *tally) add(at Time) {
	t.unordered = t.unordered || !at.Known() || t.lines > 0 && at < t.last-Time(time.Hour)
	t.lines, t.last = t.lines+1, at
}

// holds reports whether the place is that of the stamps in a log of so many entries, last written at a time.
func (t *tally) holds(entries int, written Time) bool {
	switch {
	case t.evidence == evident:
		return true
	case t.evidence == possible:
		recentEpoch := t.spelling == epoch && t.last > written-366*Day && t.last-Day <= written // as an id would hardly be
		return (t.lines >= 2 || recentEpoch) && 3*t.lines >= 2*entries && !t.unordered
	case t.spelling == epoch && t.place.kind == inField && t.place.index > 0 && t.unordered:
		return false
	}
	return 3*t.lines >= entries && (t.first == 0 || t.lines >= 2)
}

// placeOf returns the first place in the lines that holds.
func (f *Finder) placeOf(lines []string) Place {
	var tallies []tally
	entries, stamped := 0, 0
	for _, line := range lines {
		s := f.locate(line)
		if s.size == 0 {
			if strings.IndexByte(" \t#", line[0]) < 0 {
				entries++
			}
			continue
		}
		at := slices.IndexFunc(tallies, func(t tally) bool { return t.place == s.place })
		if at < 0 {
			at, tallies = len(tallies), append(tallies, tally{stamp: s, first: entries})
		}
		tallies[at].evidence = min(tallies[at].evidence, s.evidence)
		tallies[at].add(f.read(line, s))
		entries, stamped = entries+1, stamped+1
	}
	at := slices.IndexFunc(tallies, func(t tally) bool { return t.holds(entries, f.calendar.Written) })
	// So many places are those of many logs, put together in any order.
	const jumble = 5
	if at < 0 || len(tallies) >= jumble && 2*tallies[at].lines < stamped {
		return Place{}
	}
	return tallies[at].place
}

// columnOf returns the column of a table that its header names as a time, or else its only column of times.
func (f *Finder) columnOf(lines []string) (_ Place, named bool) {
	const mostRows, mostColumns = 12, 255
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line[0] == '#' || line[0] == '\t' })
	if len(lines) == 0 || lines[0][0] == '{' {
		return Place{}, false
	}
	for _, separator := range []byte("\t,;|") {
		names := cells(lines[0], separator)
		rows := lines[min(1, len(lines)-1):min(len(lines), mostRows)]
		if len(names) < 2 || len(cells(rows[0], separator)) != len(names) {
			continue
		}
		var best Place
		least, unnamed := math.MaxInt, 0
		for column, name := range names[:min(len(names), mostColumns)] {
			t, rank := f.tallyColumn(rows, separator, column), rankOf(name)
			// Without a name, numbers are times only if they lead and are in order.
			if 2*t.lines < len(rows) || rank == unknownKey && (t.spelling == dayOnly || t.spelling == epoch && (t.unordered || column > mostBeforeEpoch)) {
				continue
			}
			if rank == unknownKey {
				unnamed++
			}
			if w := weight(rank, t.spelling); w < least {
				best, least, named = t.place, w, rank != unknownKey
			}
		}
		if named || unnamed == 1 {
			return best, named
		}
	}
	return Place{}, false
}

func (f *Finder) tallyColumn(rows []string, separator byte, column int) (t tally) {
	for _, row := range rows {
		if s := f.inCell(row, separator, column); s.size > 0 {
			t.stamp = s
			t.add(f.read(row, s))
		}
	}
	return t
}

func cells(line string, separator byte) (all []string) {
	for at := 0; at < len(line); {
		end := cellEnd(line, at, separator)
		all, at = append(all, strings.Trim(line[at:end], "\ufeff\" \r\n")), end+1
	}
	return all
}
