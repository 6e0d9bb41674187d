// Package timestamp reads and writes times, held as exact seconds since 1970 in
// UTC. It reads a spelling only if it has one meaning, and never turns a date
// that does not exist into one that does.
package timestamp

import (
	"fmt"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

// Parse reads a time in any spelling that has one meaning.
func Parse(s string, cal Calendar) (decimal.Num, error) {
	s = strings.TrimSpace(s)
	var c civil
	if c.readISO(s) || c.readWebLog(s) {
		return c.resolve(s, cal)
	}
	if n, status := decimal.Parse(s, decimal.Point); status == decimal.OK && !strings.Contains(s, ",") {
		return FromEpoch(n)
	}
	if c.readSpelled(s) || c.readISORare(s) {
		return c.resolve(s, cal)
	}
	return decimal.Num{}, fmt.Errorf(`%s is not a time in a known form; give its format, as in time(x, "%%d.%%m.%%Y %%H:%%M")`, hint.Value(s))
}

// ParseYearFirst reads a date such as 2024-03-01, 2024/03/01 or 2024-03, with or
// without a time of day. zone is that of one that has none, or nil for UTC.
func ParseYearFirst(s string, zone *time.Location) (decimal.Num, bool) {
	var c civil
	if s = strings.TrimSpace(s); !c.readYearFirst(s) && (len(s) != len("2024-03") || !c.readISO(s)) {
		return decimal.Num{}, false
	}
	return c.seconds(zone), true
}

// LooksLikeDate reports whether s is spelled as a date or a time of day, even
// one with two readings. A bare number is not.
func LooksLikeDate(s string) bool {
	s = strings.TrimSpace(s)
	var c civil
	if c.readISO(s) || c.readSpelled(s) {
		return true
	}
	in := scanner{rest: s}
	in.clock(&c)
	return in.done()
}

// Doubtful reports whether s is a date whose byte order is not its time order,
// such as 1/7/2011, 01.03.2024 or 1 Mar 2024.
func Doubtful(s string) bool {
	const shortest, longest = len("May 5"), 64
	if len(s) < shortest || len(s) > longest {
		return false
	}
	if s[0] == ' ' || s[0] == '[' {
		s = strings.TrimSpace(s)
	} else if !mayStartDate(s) {
		return false
	}
	var c civil
	return !c.readISO(s) && c.readSpelled(strings.TrimSpace(s)) && !c.sortable
}

// mayStartDate turns most text away by its first five bytes.
func mayStartDate(s string) bool {
	if word.IsDigit(s[0]) {
		return !word.IsDigit(s[1]) || !word.IsDigit(s[2]) || word.IsDigit(s[3]) && !word.IsDigit(s[4])
	}
	month, weekday := NameStarting(s)
	return month > 0 || weekday > 0
}

// The span of bare numbers that are taken for epochs: 1980 to 2200.
const firstEpoch, endOfEpochs = 315532800, 7289654400

// FromEpoch reads a count of seconds, milli-, micro- or nanoseconds, whichever
// falls from 1980 to 2200.
func FromEpoch(n decimal.Num) (decimal.Num, error) {
	if whole, ok := n.Floor().Int64(); ok {
		for scale := 0; scale <= 9; scale, whole = scale+3, whole/1000 {
			if firstEpoch <= whole && whole < endOfEpochs {
				return decimal.Mul(n, decimal.New(1, scale)), nil
			}
		}
	}
	return decimal.Num{}, fmt.Errorf(`%s is not an epoch from 1980 to 2200; give its format, as in time(x, "%%Y%%m%%d") or time(x, "%%s"); `+
		`a spreadsheet's day is time((x - 25569) * 86400, "%%s")`, hint.Value(n.String()))
}

// InRange reports whether t lies in the years 0 to 9999, which RFC 3339 can spell.
func InRange(t decimal.Num) bool {
	const first, end = -62167219200, 253402300800
	if whole, scale, small := t.Small(); small && scale == 0 {
		return first <= whole && whole < end
	}
	whole, ok := t.Floor().Int64()
	return ok && first <= whole && whole < end
}

// Time converts t, which must be InRange, rounding down to a nanosecond.
func Time(t decimal.Num) time.Time {
	if whole, scale, ok := t.Small(); ok && scale == 0 {
		return time.Unix(whole, 0).UTC()
	}
	floor := t.Floor()
	whole, _ := floor.Int64()
	nanos, _ := decimal.Mul(decimal.Sub(t, floor), decimal.Int(1e9)).Floor().Int64()
	return time.Unix(whole, nanos).UTC()
}

// Append writes t as RFC 3339 in a zone (nil for UTC), with a fraction only if it
// has one. It writes nothing for a missing time, and the seconds of one that is
// not InRange.
func Append(dst []byte, t decimal.Num, zone *time.Location) []byte {
	if t = t.Settle(); t.Missing() || !InRange(t) {
		return t.Append(dst)
	}
	if coef, scale, small := t.Small(); small && zone == nil && coef >= 0 && scale <= 9 {
		return appendPlain(dst, uint64(coef), scale)
	}
	floor := t.Floor()
	at := Time(floor)
	if zone != nil {
		// RFC 3339 has no seconds in an offset, as local mean times do.
		if _, offset := at.In(zone).Zone(); offset%60 == 0 && InRange(decimal.Add(floor, decimal.Int(int64(offset)))) {
			at = at.In(zone)
		}
	}
	start := len(dst)
	dst = at.AppendFormat(dst, time.RFC3339)
	fraction := decimal.Sub(t, floor)
	if fraction.Sign() == 0 {
		return dst
	}
	// The fraction's leading zero lands on the last digit of the seconds.
	last := start + len("2006-01-02T15:04:0")
	var tail [len("5-07:00")]byte
	n := copy(tail[:], dst[last:])
	dst = append(fraction.Append(dst[:last]), tail[1:n]...)
	dst[last] = tail[0]
	return dst
}
