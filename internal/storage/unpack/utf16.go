package unpack

import (
	"encoding/binary"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/transform"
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

var unitSpellings = sync.OnceValue(func() *[1 << 16]spelling {
	spellings := new([1 << 16]spelling)
	for unit := range spellings {
		spellings[unit] = spellingOf(rune(unit))
	}
	return spellings
})

// decodePlainUnits decodes four units at a time, as long as each is below the surrogates.
func decodePlainUnits(dst, src []byte) (written, read int) {
	const eachUnit = 0x0001_0001_0001_0001
	spellings := unitSpellings()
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
		written = spellings[uint16(units)].put(dst, written)
		written = spellings[uint16(units>>16)].put(dst, written)
		written = spellings[uint16(units>>32)].put(dst, written)
		written = spellings[units>>48].put(dst, written)
	}
	return written, read
}
