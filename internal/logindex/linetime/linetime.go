// Package linetime finds the time of a line of a log: the stamp at the place
// where that log puts one, never a date in a message. It finds where a stamp
// stands, and leaves the reading to package timestamp.
package linetime

import (
	"math"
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

// Day is 24 hours.
const Day = Time(24 * time.Hour)

// Known reports whether t is a time.
func (t Time) Known() bool { return t >= Earliest }

// UTC converts a time that is Known.
func (t Time) UTC() time.Time { return time.Unix(0, int64(t)).UTC() }

func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }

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
