package timestamp

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"time"

	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

// monthLengths leaves 29 February to Parse.
var monthLengths = [16]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

const plainDate, plainTime = len("2024-03-01"), len("2024-03-01T12:30:00")

// MayBePlain reports whether ParsePlain is worth a try at s.
func MayBePlain(s string) bool {
	return len(s) == plainDate || len(s) >= plainTime && s[4] == '-'
}

// ParsePlain is a short cut to Parse in UTC, for 2024-03-01 and 2024-03-01T12:30:00Z, the latter
// also with a blank, a fraction, and an offset or nothing for the Z. It parses the given rows of texts into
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
		if len(s) <= plainTime || s[plainTime:] == "Z" {
			times[row] = decimal.Int(seconds)
		} else if t := withTail(seconds, s[plainTime:]); !t.Missing() {
			times[row] = t
		} else {
			return i
		}
	}
	return len(rows)
}

var powers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// withTail adds to a clock's reading what follows it, as in .25+01:00. The result is missing if that is unusual.
func withTail(seconds int64, tail string) decimal.Num {
	var fraction int64
	scale := 0
	if tail[0] == '.' {
		for tail = tail[1:]; scale < len(tail) && word.IsDigit(tail[scale]); scale++ {
			fraction = fraction*10 + int64(tail[scale]-'0')
		}
		if tail = tail[scale:]; scale == 0 || scale >= len(powers) {
			return decimal.Num{}
		}
	}
	if tail != "" && tail != "Z" {
		clock := [8]byte([]byte("00:00:00"))
		copy(clock[:], tail[1:])
		hours, minutes, _, ok := threePairs(word.String(clock[:]), ':')
		if !ok || len(tail) != len("+01") && len(tail) != len("+01:00") || tail[0] != '+' && tail[0] != '-' || hours > 13 || minutes > 59 {
			return decimal.Num{}
		}
		seconds += int64(hours*3600+minutes*60) * (int64(tail[0]) - ',') // the comma lies between the signs
	}
	switch {
	case seconds < 0 || seconds >= 9e9:
		return decimal.Num{}
	case fraction == 0:
		return decimal.Int(seconds)
	}
	return decimal.New(seconds*int64(powers[scale])+fraction, scale)
}

// appendPlain is Append in UTC, for the time coef / 10^scale.
func appendPlain(dst []byte, coef uint64, scale int) []byte {
	seconds, fraction := coef/powers[scale], coef%powers[scale]
	year, month, day := time.Unix(int64(seconds), 0).UTC().Date()
	clock := int(seconds % secondsPerDay)
	dst = append(dst, byte('0'+year/1000), byte('0'+year/100%10))
	dst = append(appendThreePairs(dst, year%100, int(month), day, '-'), 'T')
	dst = appendThreePairs(dst, clock/3600, clock/60%60, clock%60, ':')
	if fraction != 0 {
		// The leading one keeps the fraction's zeros, and becomes the point.
		point := len(dst)
		dst = bytes.TrimRight(strconv.AppendUint(dst, powers[scale]+fraction, 10), "0")
		dst[point] = '.'
	}
	return append(dst, 'Z')
}

func appendThreePairs(dst []byte, a, b, c int, separator byte) []byte {
	pairs := uint64(a | b<<24 | c<<48)
	tens := pairs * 103 >> 10 & 0x000f_0000_0f00_000f
	return binary.LittleEndian.AppendUint64(dst, tens|(pairs-10*tens)<<8|0x3030003030003030|uint64(separator)*0x010000010000)
}

// threePairs reads eight bytes such as 12:30:00.
func threePairs(s string, separator byte) (a, b, c int, ok bool) {
	const zeros, pastNine, highs = 0x3030003030003030, 0x76767f76767f7676, 0x8080808080808080
	w := binary.LittleEndian.Uint64(word.Bytes(s)) ^ zeros ^ uint64(separator)*0x010000010000
	pairs := w*10 + w>>8
	return int(uint8(pairs)), int(uint8(pairs >> 24)), int(uint8(pairs >> 48)), (w+pastNine|w)&highs == 0
}
