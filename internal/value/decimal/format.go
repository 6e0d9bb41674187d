package decimal

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
)

// String returns what Append appends.
func (n Num) String() string { return string(n.Append(nil)) }

// Append appends n, settled, as a plain decimal without an exponent or trailing
// zeros. A missing number appends nothing.
func (n Num) Append(dst []byte) []byte {
	if n.Missing() {
		return dst
	}
	if n.Infinite() {
		return append(dst, "-Inf"[(n.Sign()+1)/2:]...)
	}
	n = n.Settle()
	dst = n.appendScaled(dst)
	if n.scale == 0 {
		return dst
	}
	end := len(dst)
	for dst[end-1] == '0' {
		end--
	}
	if dst[end-1] == '.' {
		end--
	}
	return dst[:end]
}

// AppendFixed appends n rounded as by Round, with trailing zeros.
func (n Num) AppendFixed(dst []byte, digits int) []byte {
	if n.Missing() {
		return dst
	}
	n = n.Round(digits)
	dst = n.appendScaled(dst)
	if n.scale == 0 && digits > 0 {
		dst = append(dst, '.')
	}
	for i := int(n.scale); i < min(digits, maxPlaces); i++ {
		dst = append(dst, '0')
	}
	return dst
}

// appendScaled appends a decimal with as many digits after the point as its scale.
func (n Num) appendScaled(dst []byte) []byte {
	dst = append(dst, '-')
	dst = dst[:len(dst)-word.OneIf(n.Sign() >= 0)]
	start, scale := len(dst), int(n.scale)
	switch m := magnitude(n.coef); {
	case n.form == formWide && n.wide.coef != nil:
		dst = append(dst, new(big.Int).Abs(n.wide.coef).Text(10)...)
	case n.form == formWide:
		high, low := n.wide.top.abs().divide(1e19)
		var slot [longSlot]byte
		spellDigits(&slot, low)
		if high.lo != 0 {
			dst = strconv.AppendUint(dst, high.lo, 10)
		}
		dst = append(dst, slot[longDigits-19:longDigits]...)
	case m < 1e8 && scale < 8 && cap(dst)-len(dst) >= 16:
		return appendShort(dst, m, scale)
	case scale < longDigits:
		var slot [longSlot]byte
		first, _ := spellLong(&slot, m, scale)
		return append(dst, slot[first:longDigits+min(scale, 1)]...)
	default:
		dst = strconv.AppendUint(dst, m, 10)
	}
	if scale == 0 {
		return dst
	}
	digits := len(dst) - start
	added := 1 + max(0, scale+1-digits)
	dst = slices.Grow(dst, added)[:len(dst)+added]
	point, moved := len(dst)-scale-1, min(digits, scale)
	copy(dst[len(dst)-moved:], dst[start+digits-moved:start+digits])
	for i := start + digits - moved; i < len(dst)-moved; i++ {
		dst[i] = '0'
	}
	dst[point] = '.'
	return dst
}

// appendShort prints up to eight digits a word at a time. It may write to any of
// the 16 bytes after dst.
func appendShort(dst []byte, m uint64, scale int) []byte {
	digits := spread(m)
	skipped := min(bits.TrailingZeros64(digits)/8, 7-scale)
	digits |= word.Zeros
	room := dst[len(dst) : len(dst)+16]
	binary.LittleEndian.PutUint64(room, digits>>(8*skipped&63))
	whole := 8 - skipped - scale
	if scale == 0 {
		return dst[:len(dst)+whole]
	}
	binary.LittleEndian.PutUint64(room[whole:], digits>>(8*(8-scale)&63)<<8|'.')
	return dst[:len(dst)+whole+1+scale]
}

// A slot has longDigits digits, with zeros in front, and room for a point and for writes past its end.
const longDigits, longSlot = 32, 72

// spellDigits fills the digits of a slot, and returns how many zeros lead and trail.
func spellDigits(slot *[longSlot]byte, m uint64) (leading, trailing int) {
	top, high, low := spread(m/1e16), spread(m/1e8%1e8), spread(m%1e8)
	binary.LittleEndian.PutUint64(slot[:], word.Zeros)
	binary.LittleEndian.PutUint64(slot[8:], top|word.Zeros)
	binary.LittleEndian.PutUint64(slot[16:], high|word.Zeros)
	binary.LittleEndian.PutUint64(slot[24:], low|word.Zeros)
	// A word of zeros counts as eight, and only then does the next one count.
	leading, trailing = bits.TrailingZeros64(top)/8, bits.LeadingZeros64(low)/8
	leading += leading / 8 * (bits.TrailingZeros64(high) / 8)
	leading += leading / 16 * (bits.TrailingZeros64(low) / 8)
	if trailing == 8 {
		trailing += bits.LeadingZeros64(high) / 8
		trailing += trailing / 16 * (bits.LeadingZeros64(top) / 8)
	}
	return 8 + leading, trailing
}

// spellLong writes m / 10^scale, for a scale below longDigits, and returns where it lies without needless zeros.
func spellLong(slot *[longSlot]byte, m uint64, scale int) (start, end int) {
	leading, trailing := spellDigits(slot, m)
	point := longDigits - scale
	fraction := [longDigits]byte(slot[point:])
	slot[point], *(*[longDigits]byte)(slot[point+1:]) = '.', fraction
	if end = longDigits + 1 - trailing; trailing >= scale || m == 0 {
		end = point
	}
	return min(leading, point-1), end
}

// spread gives each of the eight digits of m a byte, the first lowest.
func spread(m uint64) uint64 {
	high := m * 109951163 >> 40 // m / 1e4
	fours := high | (m-1e4*high)<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000_007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}

// SpellRun sets the leading cells to what Append gives for their numbers, as far as those are
// small, with up to 29 digits after the point. The cells are views of text, which it extends.
func SpellRun(cells []string, numbers []Num, text []byte) (done int, _ []byte) {
	// A short number has a place for the sign, sixteen digits and the point.
	const slotSize = 1 + 16 + 1
	at := len(text)
	text = slices.Grow(text, (longDigits+1)*len(cells)+longSlot)
	text, numbers = text[:cap(text)], numbers[:len(cells)]
	first := spellWholes(cells, numbers, text[at:])
	at += 16 * first
	if processor.HasCompress {
		done, size := spellSmalls(cells[first:], numbers[first:], text[at:])
		return first + done, text[:at+size]
	}
	for row := first; row < len(numbers); row++ {
		n, slot := &numbers[row], (*[longSlot]byte)(text[at:])
		m, scale := magnitude(n.coef), int(n.scale)
		if n.form != formSmall || m >= 1e16 || uint(scale) > 8 {
			if n.form != formSmall || scale >= longDigits-2 {
				return row, text[:at]
			}
			start, end := spellLong(slot, m, scale)
			slot[start-1] = '-'
			cells[row], at = word.String(slot[start+int(n.coef>>63):end]), at+longDigits+1
			continue
		}
		if uint64(n.coef) < 1e8 && scale == 0 {
			digits := spread(m)
			binary.LittleEndian.PutUint64(slot[:], digits|word.Zeros)
			cells[row], at = word.String(slot[bits.TrailingZeros64(digits|1<<56)/8:8]), at+8
			continue
		}
		high, low := spread(m/1e8), spread(m%1e8)
		binary.LittleEndian.PutUint64(slot[1:], high|word.Zeros)
		binary.LittleEndian.PutUint64(slot[9:], low|word.Zeros)
		point := 17 - scale
		slot[point] = '.'
		binary.LittleEndian.PutUint64(slot[point+1:], (low|word.Zeros)>>((64-8*scale)&63))

		leading := bits.TrailingZeros64(high) / 8
		leading += leading / 8 * (bits.TrailingZeros64(low) / 8)
		start, end := min(1+leading, point-1), slotSize-bits.LeadingZeros64(low)/8
		if end <= point+1 {
			end = point
		}
		slot[start-1] = '-'
		cells[row], at = word.String(slot[start+int(n.coef>>63):end]), at+slotSize
	}
	return len(cells), text[:at]
}
