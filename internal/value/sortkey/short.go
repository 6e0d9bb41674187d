package sortkey

import (
	"encoding/binary"
	"math/bits"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// Most keys are short names, dates and whole numbers. These loops take them a word
// at a time, and give the same bytes as the general code.

const shortText = 16

// appendUsualKeys appends the Group keys of rows from one on, until a row needs
// the general code, and returns that row.
func (e *Encoder) appendUsualKeys(buffer []byte, v *column.Vector, row int) ([]byte, int) {
	const retryWords = 16 // rows
	for row < len(v.Text) {
		if startsWord(v.Text[row]) {
			buffer, row = appendGroupWords(buffer, e.keys, v, row)
		}
		end := min(row+retryWords, len(v.Text))
		buffer, row = e.appendShortKeys(buffer, v, row, end)
		if row < end {
			break
		}
	}
	return buffer, row
}

// appendShortKeys is appendUsualKeys without vectors, for the rows before end.
func (e *Encoder) appendShortKeys(buffer []byte, v *column.Vector, row, end int) ([]byte, int) {
	at, keys, tagged := len(buffer), e.keys[:end], v.Type == column.Mixed
	buffer = buffer[:cap(buffer)]
	for ; row < len(keys) && at+shortText+3 <= len(buffer); row++ {
		s, key := v.Text[row], (*[shortText + 3]byte)(buffer[at:])
		if uint(len(s)-1) >= shortText {
			break
		}
		low, high := word.LoadPair(s)
		var size int
		if v.Type == column.Bytes || !decimal.CanStart(byte(low)) && byte(low>>8) != ':' && byte(low>>16) != ':' || e.Zone == nil && isDate(s) {
			// The zeros after the text would count as special.
			if maskLow, maskHigh := word.Masks(len(s)); specialBytes(low)&maskLow|specialBytes(high)&maskHigh != 0 {
				break
			}
			binary.LittleEndian.PutUint64(key[1:], low)
			binary.LittleEndian.PutUint64(key[9:], high)
			key[0], key[len(s)+1], size = classText, terminator, len(s)+2
		} else if s == "0" {
			key[0], key[1], size = classZero, plain, 2
		} else {
			digits := (low ^ word.Zeros) << ((64 - 8*len(s)) & 63)
			if len(s) > 8 || byte(low) == '0' || word.AboveNine(digits) != 0 {
				break
			}
			pairs := (digits*10 + digits>>8) & 0x00ff_00ff_00ff_00ff
			pairs = (pairs | pairs>>8) & 0xffff_0000_ffff
			exponent := (len(s) + 1) / 2
			pairs = uint64(uint32(pairs|pairs>>16)) >> ((32 - 8*exponent) & 63)
			last := (bits.Len64(pairs) - 1) & 56 // the place of the last pair that is not zero
			binary.LittleEndian.PutUint64(key[:], uint64(classUsual+exponent)|(2*pairs+word.Ones&(1<<last-1))<<8|plain<<16<<last)
			size = last/8 + 3
		}
		if tagged {
			key[size] = byte(v.Tag(row))
			size++
		}
		keys[row], at = word.String(key[:size]), at+size
	}
	return buffer[:at], row
}

// isDate reports whether s is shaped as 2024-03-01 is.
func isDate(s string) bool {
	return len(s) == len("2024-03-01") && s[4] == '-' && s[7] == '-' && s[5]-'0' <= 9 && s[1] != ':' && s[2] != ':'
}

// wholeNumber prints into text the Group key at the front of w, if that is of a
// plain whole number of up to eight digits. It returns the lengths of both, or zeros.
func wholeNumber(text *[8]byte, w uint64) (textLen, keyLen int) {
	exponent, digits := uint(byte(w))-classUsual, w>>8
	end := uint(bits.TrailingZeros64(^digits&word.Ones)) + 8 // the last pair is even
	if exponent-1 >= 4 || end > 8*exponent || byte(digits>>(end&63)) != plain {
		return 0, 0
	}
	pairs := digits >> 1 & 0x7f7f_7f7f & (1<<(end&63) - 1)
	pairs = (pairs | pairs<<16) & 0xffff_0000_ffff
	pairs = (pairs | pairs<<8) & 0x00ff_00ff_00ff_00ff
	tens := pairs * 103 >> 10 & 0x000f_000f_000f_000f
	printed := tens | (pairs-10*tens)<<8
	zeros := uint(bits.TrailingZeros64(printed)) / 8
	binary.LittleEndian.PutUint64(text[:], (printed|word.Zeros)>>(8*zeros&63))
	return int(2*exponent - zeros), int(end/8 + 2)
}
