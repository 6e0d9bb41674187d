package timestamp

import (
	"encoding/binary"
	"strings"
	"time"

	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

const dateLen = len("2024-03-01")

// StartsWithYear turns away, by a few bytes, most text that AppendSortable would.
func StartsWithYear(s string) bool {
	return len(s) >= dateLen && s[4] == s[7] && s[4]-'-' <= '/'-'-' && word.IsDigit(s[0]) && word.IsDigit(s[5])
}

// IsPlainDate reports whether s is spelled as 2024-03-01 is. Such dates order by their bytes.
func IsPlainDate(s string) bool {
	if len(s) != dateLen {
		return false
	}
	_, _, _, ok := threePairs(s[2:], '-')
	return ok && s[0]-'0' <= 9 && s[1]-'0' <= 9
}

// PlainDateRank is a number that orders as plain dates do.
func PlainDateRank(s string) uint64 {
	front := binary.BigEndian.Uint64(word.Bytes(s))
	return front&0xffff_ffff_0000_0000 | front<<8&0xffff_0000 | uint64(binary.BigEndian.Uint16(word.Bytes(s[8:])))
}

// readYearFirst reads the dates whose digits run from the year down, with or
// without a time of day: ISO 8601's, and 2024/03/01.
func (c *civil) readYearFirst(s string) bool {
	return StartsWithYear(s) && (c.readISO(s) || c.readSpelled(s) && c.sortable) && c.doubt == noDoubt && c.exists()
}

// AppendSortable appends a date that starts with its year in the one spelling
// whose byte order is that of time: in UTC, with a T, and without a zero
// fraction or a clock that shows midnight. A time of day gets two digits for its
// hour, out of 24. It reports false for other text.
func AppendSortable(dst []byte, s string, zone *time.Location) (_ []byte, ok bool) {
	if MayBeUnsortedClock(s) {
		return appendClock(dst, s)
	}
	var c civil
	if !c.readYearFirst(strings.TrimRight(s, " \t")) {
		return dst, false
	}
	if c.offset != 0 || zone != nil && !c.zoned || c.hour == 24 || c.second == 60 {
		t := c.seconds(zone)
		if !InRange(t) {
			return dst, false
		}
		at := Time(t.Floor())
		year, month, day := at.Date()
		c.year, c.month, c.day = year, int(month), day
		c.hour, c.minute, c.second = at.Clock()
	}
	dst = appendPair(appendPair(dst, c.year/100), c.year%100)
	dst = appendPair(append(appendPair(append(dst, '-'), c.month), '-'), c.day)
	if c.hour|c.minute|c.second|c.fraction == 0 {
		return dst, true
	}
	dst = appendPair(append(dst, 'T'), c.hour)
	dst = appendPair(append(appendPair(append(dst, ':'), c.minute), ':'), c.second)
	if c.fraction == 0 {
		return dst, true
	}
	// The fraction's leading zero lands on the last digit of the seconds.
	last := len(dst) - 1
	digit := dst[last]
	dst = decimal.New(int64(c.fraction), c.scale).Append(dst[:last])
	dst[last] = digit
	return dst, true
}

// MayBeUnsortedClock turns away, by a few bytes, most text other than the times
// of day whose byte order is not that of time, such as 9:05 and 01:30 PM.
func MayBeUnsortedClock(s string) bool {
	return len(s) >= len("9:05") && (s[1] == ':' || s[2] == ':' && s[len(s)-1]|0x20 == 'm')
}

func appendClock(dst []byte, s string) (_ []byte, ok bool) {
	var c civil
	in := scanner{rest: s}
	if in.clock(&c); !in.done() {
		return dst, false
	}
	afterHour := strings.TrimRight(s[strings.IndexByte(s, ':'):], " \tAaPpMm")
	return append(appendPair(dst, c.hour), afterHour...), true
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// ParseDate is Parse for what is spelled as a date, which a bare number is not.
// It does not say why it fails, and so is quick to turn text away.
func ParseDate(s string, cal Calendar) (decimal.Num, bool) {
	var c civil
	if s = strings.TrimSpace(s); s == "" || !c.readISO(s) && !c.readWebLog(s) && !c.readSpelled(s) && !c.readISORare(s) {
		return decimal.Num{}, false
	}
	t, err := c.resolve(s, cal)
	return t, err == nil
}

// ParseClock reads a time of day, such as 9:05 or 1:30:07.5 pm, as seconds since midnight.
func ParseClock(s string) (decimal.Num, bool) {
	c, in := civil{year: 1970, month: 1, day: 1}, scanner{rest: strings.TrimSpace(s)}
	if in.clock(&c); !in.done() || c.minute > 59 || c.second > 60 {
		return decimal.Num{}, false
	}
	return c.seconds(nil), true
}
