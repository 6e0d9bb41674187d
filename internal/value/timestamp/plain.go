package timestamp

import (
	"encoding/binary"

	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

// monthLengths leaves 29 February to Parse.
var monthLengths = [16]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

const plainDate, plainTime = len("2024-03-01"), len("2024-03-01T12:30:00")

// MayBePlain reports whether ParsePlain is worth a try at s.
func MayBePlain(s string) bool {
	return len(s) == plainDate || len(s) == plainTime || len(s) == plainTime+1 && s[plainTime] == 'Z'
}

// ParsePlain is a short cut to Parse in UTC, for 2024-03-01 and 2024-03-01T12:30:00Z, the
// latter also with a blank or without the Z. It parses the given rows of texts into
// times, and returns how many. It may stop at any text.
func ParsePlain(times []decimal.Num, texts []string, rows []int32) int {
	texts = texts[:len(times)]
	for i, row := range rows {
		s := texts[row]
		if !MayBePlain(s) {
			return i
		}
		year, month, day, ok := threePairs(s[2:], '-')
		tens, ones := s[0]-'0', s[1]-'0'
		if !ok || tens > 9 || ones > 9 || month > 12 || uint(day-1) >= uint(monthLengths[month&15]) {
			return i
		}
		seconds := int64(daysSince1970(int(tens*10+ones)*100+year, month, day)) * secondsPerDay
		if len(s) > plainDate {
			hour, minute, second, ok := threePairs(s[plainDate+1:], ':')
			if !ok || hour > 23 || minute > 59 || second > 59 || s[plainDate] != 'T' && s[plainDate] != ' ' {
				return i
			}
			seconds += int64(hour*3600 + minute*60 + second)
		}
		times[row] = decimal.Int(seconds)
	}
	return len(rows)
}

// threePairs reads eight bytes such as 12:30:00.
func threePairs(s string, separator byte) (a, b, c int, ok bool) {
	const zeros, pastNine, highs = 0x3030003030003030, 0x76767f76767f7676, 0x8080808080808080
	w := binary.LittleEndian.Uint64(word.Bytes(s)) ^ zeros ^ uint64(separator)*0x010000010000
	pairs := w*10 + w>>8
	return int(uint8(pairs)), int(uint8(pairs >> 24)), int(uint8(pairs >> 48)), (w+pastNine|w)&highs == 0
}
