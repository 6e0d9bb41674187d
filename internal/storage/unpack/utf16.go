package unpack

import (
	"encoding/binary"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"mrx/internal/base/word"
)

// littleUTF16 decodes the UTF-16 that Windows writes, fast enough for one thread to keep the
// others supplied. It leaves surrogates, byte order marks and a lone last byte to its Transformer.
type littleUTF16 struct{ transform.Transformer }

func (u littleUTF16) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) && err == nil {
		w, r := decodePlainUnits(dst[written:], src[read:])
		written, read = written+w, read+r
		end := min(read+8, len(src))
		w, r, err = u.Transformer.Transform(dst[written:], src[read:end], atEOF && end == len(src))
		written, read = written+w, read+r
		if r > 0 && end < len(src) {
			err = nil // it may have stopped inside a pair
		}
	}
	return written, read, err
}

// decodePlainUnits decodes four units at a time, as long as each is below the surrogates.
func decodePlainUnits(dst, src []byte) (written, read int) {
	const eachUnit = 0x0001_0001_0001_0001
	for ; read+8 <= len(src) && written+4*utf8.UTFMax <= len(dst); read += 8 {
		units := binary.LittleEndian.Uint64(src[read:])
		if units&(0xff80*eachUnit) == 0 {
			units |= units >> 8
			binary.LittleEndian.PutUint32(dst[written:], uint32(units&0xffff|units>>16&0xffff_0000))
			written += 4
			continue
		}
		if units&(units&(0x7fff*eachUnit)+(0x1_0000-0xd800)*eachUnit)&(0x8000*eachUnit) != 0 {
			break
		}
		for range 4 {
			// All three spellings are made, as a branch would be mispredicted at every word.
			c := uint32(uint16(units))
			extra := word.OneIf(c >= 0x80) + word.OneIf(c >= 0x800)
			spellings := [4]uint32{c, 0x80c0 | c>>6 | c&0x3f<<8, 0x8080e0 | c>>12 | c&0xfc0<<2 | c&0x3f<<16}
			binary.LittleEndian.PutUint32(dst[written:], spellings[extra&3])
			written, units = written+1+extra, units>>16
		}
	}
	return written, read
}
