package decimal

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
	"unsafe"

	"mrx/internal/base/word"
)

// An encoded number starts with one of these bytes.
const (
	tagMissing = iota
	tagNarrow  // uvarint form, uvarint scale, varint coefficient
	tagInt128  // uvarint scale, varint high word, eight bytes of low word
	tagWide    // varint scale, coefficient and divisor: each varint signed length, bytes
	tagInf
	tagMinusInf

	// tagShort + 8*scale + (length-1) precedes the zigzag coefficient, low byte first.
	tagShort     = 8
	shortScales  = 20
	longestShort = 1 + 8
	// tagTiny + n is all of a whole number n.
	tagTiny = tagShort + 8*shortScales
)

// AppendEncoded appends n exactly, a quotient as its ratio, in a compact form
// that shows where it ends.
func (n Num) AppendEncoded(dst []byte) []byte {
	switch {
	case n.form == formSmall && n.scale == 0 && uint64(n.coef) < 256-tagTiny:
		return append(dst, tagTiny+byte(n.coef))
	case n.form == formSmall && n.scale < shortScales:
		zigzag := uint64(n.coef<<1 ^ n.coef>>63)
		extra := (bits.Len64(zigzag|1) - 1) / 8
		end := len(dst)
		dst = slices.Grow(dst, longestShort)[:end+longestShort]
		dst[end] = byte(tagShort + 8*int(n.scale) + extra)
		binary.LittleEndian.PutUint64(dst[end+1:], zigzag)
		return dst[:end+2+extra]
	case n.form == formMissing:
		return append(dst, tagMissing)
	case n.Infinite() && n.Sign() > 0:
		return append(dst, tagInf)
	case n.Infinite():
		return append(dst, tagMinusInf)
	case n.form == formWide:
		if coef, ok := n.coef128(); ok {
			return appendInt128(dst, coef, int(n.scale))
		}
		coef, divisor := n.parts()
		return appendBig(appendBig(binary.AppendVarint(append(dst, tagWide), int64(n.scale)), coef), divisor)
	}
	dst = binary.AppendUvarint(append(dst, tagNarrow), uint64(n.form))
	return binary.AppendVarint(binary.AppendUvarint(dst, uint64(n.scale)), n.coef)
}

// EncodeAll appends each of the numbers to dst, and makes the texts views of their encodings.
func EncodeAll(dst []byte, texts []string, numbers []Num) []byte {
	for i := 0; ; i++ {
		dst = slices.Grow(dst, longestShort*(len(texts)-i))
		n, size := encodeRun(dst[len(dst):cap(dst)], texts[i:], numbers[i:])
		dst, i = dst[:len(dst)+size], i+n
		if i == len(texts) {
			return dst
		}
		start := len(dst)
		dst = numbers[i].AppendEncoded(dst)
		texts[i] = word.String(dst[start:])
	}
}

// encodeRun is EncodeAll for the leading numbers that are tiny or short, without a branch on which.
func encodeRun(dst []byte, texts []string, numbers []Num) (n, size int) {
	numbers = numbers[:len(texts)]
	for i := range numbers {
		coef, scale := numbers[i].coef, int(numbers[i].scale)
		if numbers[i].form != formSmall || scale >= shortScales {
			return i, size
		}
		zigzag := uint64(coef<<1 ^ coef>>63)
		extra := (bits.Len64(zigzag|1) - 1) >> 3
		tag, length := tagShort+8*scale+extra, 2+extra
		tiny := -word.OneIf(uint64(coef)|uint64(scale)<<8 < 256-tagTiny)
		tag, length = tag&^tiny|(tagTiny+int(coef))&tiny, length+tiny
		room := dst[size : size+longestShort : size+longestShort]
		room[0] = byte(tag)
		binary.LittleEndian.PutUint64(room[1:], zigzag)
		texts[i], size = unsafe.String(&room[0], length), size+length
	}
	return len(texts), size
}

// Decode reads what AppendEncoded wrote at the front of s.
func Decode(s string) (n Num, rest string) {
	tag := uint(s[0])
	switch {
	case tag >= tagTiny:
		return small(int64(tag-tagTiny), 0), s[1:]
	case tag >= tagShort:
		end := 2 + tag%8
		zigzag := word.Load(s[1:end])
		return small(int64(zigzag>>1)^-int64(zigzag&1), int32(tag-tagShort)/8), s[end:]
	}
	return decodeRare(s)
}

func decodeRare(s string) (Num, string) {
	switch s[0] {
	case tagNarrow:
		form, s := uvarint(s[1:])
		scale, s := uvarint(s)
		coef, s := varint(s)
		return Num{coef: coef, scale: int32(scale), form: uint32(form)}, s
	case tagInf, tagMinusInf:
		return Infinity(s[0] == tagMinusInf), s[1:]
	case tagInt128:
		value, scale, s := decodeInt128(s)
		return value.num(scale), s
	case tagWide:
		scale, s := varint(s[1:])
		coef, s := decodeBig(s)
		divisor, s := decodeBig(s)
		if divisor.Sign() == 0 {
			divisor = nil
		}
		return fromBig(coef, divisor, int(scale)), s
	}
	return Num{}, s[1:]
}

func appendInt128(dst []byte, value int128, scale int) []byte {
	dst = binary.AppendUvarint(append(dst, tagInt128), uint64(scale))
	return binary.LittleEndian.AppendUint64(binary.AppendVarint(dst, value.hi), value.lo)
}

func decodeInt128(s string) (value int128, scale int, rest string) {
	places, s := uvarint(s[1:])
	hi, s := varint(s)
	return int128{lo: word.Load(s), hi: hi}, int(places), s[8:]
}

// appendBig writes nil as it does zero.
func appendBig(dst []byte, i *big.Int) []byte {
	if i == nil {
		return append(dst, 0)
	}
	bytes := i.Bytes()
	return append(binary.AppendVarint(dst, int64(len(bytes)*i.Sign())), bytes...)
}

func decodeBig(s string) (*big.Int, string) {
	length, s := varint(s)
	i := new(big.Int).SetBytes(word.Bytes(s[:magnitude(length)]))
	if length < 0 {
		i.Neg(i)
	}
	return i, s[magnitude(length):]
}

func uvarint(s string) (uint64, string) {
	value, size := binary.Uvarint(word.Bytes(s))
	return value, s[size:]
}

func varint(s string) (int64, string) {
	value, size := binary.Varint(word.Bytes(s))
	return value, s[size:]
}
