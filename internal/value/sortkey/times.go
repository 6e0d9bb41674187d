package sortkey

import (
	"encoding/binary"

	"mrx/internal/base/word"
)

const (
	dateLen = len("2024-03-01")
	timeLen = len("2024-03-01T12:00:00")
)

// A shape is eight bytes of text: the least that each may be, and the greatest.
type shape struct{ least, headroom uint64 }

func newShape(least, greatest string) shape {
	return shape{word.Load(least), 0x7f*word.Ones - (word.Load(least) ^ word.Load(greatest))}
}

var (
	yearMonth = newShape("0000-00-", "9999-99-")
	monthDay  = newShape("00-00-00", "99-99-99")
	clock     = newShape("00:00:00", "29:59:59")
)

// misfits is zero if the bytes at the front of s have the shape.
func (p shape) misfits(s string) uint64 {
	above := binary.LittleEndian.Uint64(word.Bytes(s)) ^ p.least
	return (above + p.headroom | above) & word.Highs
}

// surelyExists reports whether a time in the usual shape is one that AppendSortable
// gives back as it is, but for the T and the Z.
func surelyExists(s string) bool {
	const shortestMonths = "\x00\x1f\x1c\x1f\x1e\x1f\x1e\x1f\x1f\x1e\x1f\x1e\x1f"
	month, day := int(s[5]&15)*10+int(s[6]&15), s[8]&15*10+s[9]&15
	return month < len(shortestMonths) && day-1 < shortestMonths[month] && s[11]&15*10+s[12]&15 < 24 && s[11:19] != "00:00:00"
}

// appendUsualTimes appends the Order keys of the leading texts that are spelled as 2024-03-01 or
// 2024-03-01 12:00:00 are, perhaps with a T or a Z, and are in UTC. It returns how many.
func appendUsualTimes(dst []byte, keys, texts []string, desc bool) (_ []byte, n int) {
	for ; n < len(texts) && cap(dst)-len(dst) >= timeLen+2; n++ {
		s, size := texts[n], dateLen+2
		if len(s) < dateLen || yearMonth.misfits(s)|monthDay.misfits(s[2:]) != 0 {
			break
		}
		key := (*[timeLen + 2]byte)(dst[len(dst):cap(dst)])
		key[0], key[1+dateLen] = classText, terminator
		*(*[dateLen]byte)(key[1:]) = [dateLen]byte(word.Bytes(s))
		if len(s) > dateLen {
			if len(s) != timeLen && (len(s) != timeLen+1 || s[timeLen] != 'Z') || s[dateLen] != ' ' && s[dateLen] != 'T' ||
				clock.misfits(s[dateLen+1:]) != 0 || !surelyExists(s) {
				break
			}
			key[1+dateLen], key[1+timeLen], size = 'T', terminator, timeLen+2
			*(*[8]byte)(key[2+dateLen:]) = [8]byte(word.Bytes(s[dateLen+1:]))
		}
		if desc {
			Invert(key[1:size])
		}
		dst, keys[n] = dst[:len(dst)+size], word.String(key[:size])
	}
	return dst, n
}
