// Package linetime finds the time in a line of a log whose layout is not known.
// It finds where a time stands, and leaves the reading to package timestamp.
package linetime

import (
	"math"
	"slices"
	"strings"
	"time"

	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// Time is nanoseconds since 1970, which reach from 1678 to 2262.
type Time int64

// These stand for no time. They are below every time.
const (
	None Time = math.MinInt64 + iota
	// Unreadable is something that is spelled like a time but names none.
	Unreadable
	// Inherited is the time of an earlier line that is not at hand.
	Inherited
)

// Earliest and Latest lie beyond the time of any line.
const (
	Earliest Time = -Latest
	Latest   Time = math.MaxInt64 / 1_000_000_000 * 1_000_000_000
)

// Known reports whether t is a time.
func (t Time) Known() bool { return t >= Earliest }

func (t Time) String() string { return time.Unix(0, int64(t)).UTC().Format(time.RFC3339Nano) }

// Clamp converts seconds since 1970, giving Earliest or Latest for those out of reach.
func Clamp(seconds decimal.Num) Time {
	const reach = int64(Latest / 1e9)
	whole, ok := seconds.Floor().Int64()
	switch {
	case ok && -reach < whole && whole < reach:
		return Time(timestamp.Time(seconds).UnixNano())
	case seconds.Sign() < 0:
		return Earliest
	}
	return Latest
}

// Of converts seconds since 1970.
func Of(seconds decimal.Num) Time {
	if t := Clamp(seconds); t != Earliest && t != Latest {
		return t
	}
	return Unreadable
}

// reach is how far into a line a time may start.
const reach = 2048

// Finder finds times on one goroutine.
type Finder struct {
	// Year is that of times that have none, or 0.
	Year int

	seen        []byte
	seenClocked bool
	lastText    []byte
	lastTime    Time
	zones       map[string]bool
}

// Find returns the first date with a time of day in line. A date alone or an
// epoch counts only at the front or after a key such as "time". Among keys and
// values, a time after such a key goes before any other.
func (f *Finder) Find(line string) Time {
	first := ""
	for at, stop := 0, min(len(line), reach); at < stop; at++ {
		if !isAlnum(line[at]) {
			continue
		}
		if n, clocked := f.recall(line[at:]); n > 0 {
			text, before := line[at:at+n], line[:at]
			switch {
			case clocked && line[0] != '{' && strings.IndexByte(before, '=') < 0, atFront(before), afterTimeKey(before):
				if t := f.read(text); t.Known() || !isEpoch(text) {
					return t
				}
			case clocked && first == "":
				first = text
			}
		}
		for at < stop && isAlnum(line[at]) {
			at++
		}
	}
	if first == "" {
		return None
	}
	return f.read(first)
}

// recall is measure, but spares the work where the text is that of the last time.
func (f *Finder) recall(text string) (n int, clocked bool) {
	const lookahead = 12 // more than measure looks past a time
	if !mayStart(text) {
		return 0, false
	}
	if seen := len(f.seen); seen > 0 && len(text) >= seen && text[:seen] == string(f.seen) {
		return seen - lookahead, f.seenClocked
	}
	if n, clocked = f.measure(text); n > 0 && n+lookahead <= len(text) {
		f.seen, f.seenClocked = append(f.seen[:0], text[:n+lookahead]...), clocked
	}
	return n, clocked
}

func (f *Finder) read(text string) Time {
	if text != string(f.lastText) {
		f.lastText, f.lastTime = append(f.lastText[:0], text...), Unreadable
		if seconds, err := timestamp.Parse(text, timestamp.Calendar{Year: f.Year}); err == nil {
			f.lastTime = Of(seconds)
		}
	}
	return f.lastTime
}

func atFront(before string) bool {
	return before == "" || before == "[" || before == `"` || before == "\ufeff"
}

var timeKeys = [...]string{"time", "ts", "timestamp", "datetime", "date", "t"}

func afterTimeKey(before string) bool {
	before = strings.TrimRight(before, `" `)
	if before == "" || before[len(before)-1] != ':' && before[len(before)-1] != '=' {
		return false
	}
	before = strings.TrimRight(before[:len(before)-1], `" `)
	start := len(before)
	for start > 0 && (isAlnum(before[start-1]) || start > 1 && before[start-1] == '_' && isAlnum(before[start-2])) {
		start--
	}
	return slices.ContainsFunc(timeKeys[:], func(key string) bool { return strings.EqualFold(key, before[start:]) })
}

// isZone tells the name of a zone from a word such as POST. One that has no
// single meaning is a zone too: its time is unreadable, not UTC.
func (f *Finder) isZone(name string) bool {
	switch name {
	case "AST", "ADT", "BST", "CDT", "CST", "IST", "KST", "MSK", "PST":
		return true
	}
	if len(name) < 3 || len(name) > 4 || name != "UTC" && name[len(name)-1] != 'T' {
		return false
	}
	known, seen := f.zones[name]
	if !seen {
		const remembered = 64
		if f.zones == nil || len(f.zones) == remembered {
			f.zones = map[string]bool{}
		}
		_, err := timestamp.Parse("2000-01-01 00:00 "+name, timestamp.Calendar{})
		known = err == nil
		f.zones[strings.Clone(name)] = known
	}
	return known
}
