package timestamp

import (
	"encoding/binary"

	"mrx/internal/base/word"
)

// monthLengths leaves 29 February to Parse.
var monthLengths = [16]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// ParsePlain is a short cut to Parse in UTC, for 2024-03-01 and 2024-03-01T12:30:00Z,
// the latter also with a blank or without the Z. It may turn any text away.
func ParsePlain(s string) (seconds int64, ok bool) {
	const date, withClock = len("2024-03-01"), len("2024-03-01T12:30:00")
	if len(s) != date && len(s) != withClock && (len(s) != withClock+1 || s[withClock] != 'Z') {
		return 0, false
	}
	year, month, day, ok := threePairs(s[2:], '-')
	tens, ones := s[0]-'0', s[1]-'0'
	if !ok || tens > 9 || ones > 9 || month > 12 || uint(day-1) >= uint(monthLengths[month&15]) {
		return 0, false
	}
	seconds = int64(daysSince1970(int(tens*10+ones)*100+year, month, day)) * secondsPerDay
	if len(s) == date {
		return seconds, true
	}
	hour, minute, second, ok := threePairs(s[date+1:], ':')
	return seconds + int64(hour*3600+minute*60+second), ok && hour < 24 && minute < 60 && second < 60 && (s[date] == 'T' || s[date] == ' ')
}

// threePairs reads eight bytes such as 12:30:00.
func threePairs(s string, separator byte) (a, b, c int, ok bool) {
	const zeros, pastNine, highs = 0x3030003030003030, 0x76767f76767f7676, 0x8080808080808080
	w := binary.LittleEndian.Uint64(word.Bytes(s)) ^ zeros ^ uint64(separator)*0x010000010000
	pairs := w*10 + w>>8
	return int(uint8(pairs)), int(uint8(pairs >> 24)), int(uint8(pairs >> 48)), (w+pastNine|w)&highs == 0
}
