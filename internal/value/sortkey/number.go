package sortkey

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

// A positive number is 0.d₁d₂…dₙ × 100^exponent, with d₁ and dₙ not zero. Its key
// is the exponent, then 2d+1 for each base-100 digit but the last, which is 2d.
// A negative number's key is that of its magnitude, inverted.
const (
	classZero  = 0x80
	classTiny  = 0x81 // the exponent follows in four bytes
	classUsual = 0xc0 // plus the exponent
	classHuge  = 0xfd // the exponent follows in four bytes

	exponentBias = 1 << 31

	// infinity is the key of a number with the greatest exponent.
	infinity = "\xfd\xff\xff\xff\xff\x02"
)

// AppendNumber appends the key of n, settled. A missing number comes last.
func AppendNumber(dst []byte, n decimal.Num) []byte {
	coef, scale, ok := n.Small()
	if !ok {
		if n.Missing() {
			return append(dst, classEmpty)
		}
		n = n.Settle()
		coef, scale, ok = n.Small()
	}
	if !ok || scale > 100 {
		return appendAnyNumber(dst, n)
	}
	if coef == 0 {
		return append(dst, classZero)
	}
	sign := uint64(coef >> 63)
	m := uint64(coef) ^ sign - sign

	// An odd scale gains a zero, so that the point falls between base-100 digits.
	factor, exponent := uint64(1+9*(scale&1)), 8-(scale+1)/2
	high, low := uint64(0), m*factor
	if m >= 1e15 {
		low = m % 1e16 * factor
		high, low = m/1e16*factor+low/1e16, low%1e16
		if low == 0 {
			high, low, exponent = 0, high, exponent+8
		}
	}
	digits := base100(low % 1e8)
	if low >= 1e8 {
		digits |= base100(low/1e8) << 32
	}

	end := len(dst) + 1
	dst = slices.Grow(dst, 11)[:end+10]
	class := &dst[end-1]
	if high == 0 {
		zeros := bits.LeadingZeros64(digits) / 8
		digits, exponent = digits<<(8*zeros&63), exponent-zeros
	} else {
		if high >= 100 {
			dst[end] = byte(high/100*2 + 1 ^ sign)
			end, exponent = end+1, exponent+1
		}
		dst[end] = byte(high%100*2 + 1 ^ sign)
		end, exponent = end+1, exponent+1
	}
	*class = byte(classUsual+exponent) ^ byte(sign)
	unused := bits.TrailingZeros64(digits) / 8
	binary.BigEndian.PutUint64(dst[end:], (2*digits+uint64(word.Ones-1)<<(8*unused&63))^sign)
	return dst[:end+8-unused]
}

// appendNumbers appends the keys of numbers, or of their negatives, and points keys at them.
func appendNumbers(dst []byte, keys []string, numbers []decimal.Num, negated bool) []byte {
	var flip uint64
	if negated {
		flip = 1<<64 - 1
	}
	// Where one number is unusual, more are likely to be.
	const untried = 16
	for len(keys) > 0 {
		var usual int
		dst, usual = appendUsualNumbers(dst, keys, numbers, flip)
		dst, usual = appendSmallNumbers(dst, keys, numbers, usual, flip)
		end := min(len(keys), usual+untried)
		for i, n := range numbers[usual:end] {
			start := len(dst)
			if negated {
				n = n.Neg()
			}
			dst = AppendNumber(dst, n)
			keys[usual+i] = word.String(dst[start:])
		}
		keys, numbers = keys[end:], numbers[end:]
	}
	return dst
}

// base100 spreads m, which is below 10^8, over four bytes.
func base100(m uint64) uint64 {
	fours := m/1e4<<32 | m%1e4
	hundreds := fours * 10486 >> 20 & 0x7f_0000_007f
	pairs := hundreds<<8 | (fours - 100*hundreds)
	return (pairs>>16 | pairs) & 0xffff_ffff
}

// appendAnyNumber is AppendNumber for a decimal of any size.
func appendAnyNumber(dst []byte, n decimal.Num) []byte {
	if n.Sign() == 0 {
		return append(dst, classZero)
	}
	if n.Infinite() {
		dst = append(dst, infinity...)
		if n.Sign() < 0 {
			Invert(dst[len(dst)-len(infinity):])
		}
		return dst
	}
	whole, fraction, _ := bytes.Cut(n.Abs().Append(nil), []byte("."))
	digits := slices.Concat([]byte("0")[:len(whole)%2], whole, fraction, []byte("0")[:len(fraction)%2])
	exponent := (len(whole) + 1) / 2
	for string(digits[:2]) == "00" {
		digits, exponent = digits[2:], exponent-1
	}
	for string(digits[len(digits)-2:]) == "00" {
		digits = digits[:len(digits)-2]
	}

	start := len(dst)
	class := min(max(classUsual+exponent, classTiny), classHuge)
	dst = append(dst, byte(class))
	if class == classTiny || class == classHuge {
		dst = binary.BigEndian.AppendUint32(dst, uint32(exponent+exponentBias))
	}
	for ; len(digits) > 0; digits = digits[2:] {
		dst = append(dst, 2*(10*(digits[0]-'0')+digits[1]-'0')+1)
	}
	dst[len(dst)-1]--
	if n.Sign() < 0 {
		Invert(dst[start:])
	}
	return dst
}

// numberHead reads the first byte of the key of a number other than zero: the
// mask that makes it a positive number's, and where its digits start.
func numberHead(first byte) (mask byte, digitsAt int) {
	mask = byte(int8(^first) >> 7)
	if class := first ^ mask; class == classTiny || class == classHuge {
		return mask, 5
	}
	return mask, 1
}

// NumberLen is the length of the number's key at the front of key, or -1 if key stops inside it.
func NumberLen(key string) int {
	if key[0] == classZero || key[0] == classEmpty {
		return 1
	}
	mask, i := numberHead(key[0])
	for ; i < len(key); i++ {
		if (key[i]^mask)&1 == 0 {
			return i + 1
		}
	}
	return -1
}

// DecodeNumber reads what AppendNumber wrote at the front of key.
func DecodeNumber(key string) (n decimal.Num, rest string) {
	switch key[0] {
	case classEmpty:
		return decimal.Num{}, key[1:]
	case classZero:
		return decimal.Int(0), key[1:]
	}
	mask, start := numberHead(key[0])
	exponent := int(key[0]^mask) - classUsual
	if start > 1 {
		if key[1]^mask == infinity[1] {
			return decimal.Infinity(mask != 0), key[len(infinity):]
		}
		exponent = int(binary.BigEndian.Uint32(word.Bytes(key[1:]))^uint32(int8(mask))) - exponentBias
	}
	var coef int64
	end := start
	for more := true; more; end++ {
		b := key[end] ^ mask
		coef, more = coef*100+int64(b>>1), b&1 != 0
	}
	scale := 2 * (end - start - exponent)
	if end-start <= 9 {
		n = decimal.New(coef, scale)
	} else {
		n = decodeLong(key[start:end], mask, scale)
	}
	if mask != 0 {
		n = n.Neg()
	}
	return n, key[end:]
}

func decodeLong(encoded string, mask byte, scale int) decimal.Num {
	digits := make([]byte, 0, 40)
	for i := range len(encoded) {
		pair := (encoded[i] ^ mask) >> 1
		digits = append(digits, '0'+pair/10, '0'+pair%10)
	}
	trimmed := bytes.TrimRight(digits, "0")
	return decimal.FromDigits(bytes.TrimLeft(trimmed, "0"), scale-len(digits)+len(trimmed))
}
