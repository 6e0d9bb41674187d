//go:build !purego

package snappy

import (
	"encoding/binary"

	"mrx/internal/base/processor"
)

// element is what the first byte of a literal or a copy tells.
type element struct {
	length uint16 // or rare
	// A copy's offset is the next two bytes under mask, plus high. A literal has its length as high.
	mask, high uint16
	_          uint16
}

const rare = 1 << 8

var elements = func() (elements [256]element) {
	for tag := range uint16(256) {
		switch kind, length := tag&3, tag>>2+1; {
		case kind == 0 && length <= 60:
			elements[tag] = element{length: length, high: length}
		case kind == 1:
			elements[tag] = element{length: 4 + tag>>2&7, mask: 0xff, high: tag >> 5 << 8}
		case kind == 2:
			elements[tag] = element{length: length, mask: 0xffff}
		default:
			elements[tag].length = rare
		}
	}
	return elements
}()

// decodeFast gives up on damage, and on a copy from over 64 KiB back, which Snappy's own writer never makes.
func decodeFast(dst, src []byte) bool {
	if !processor.HasVectors {
		return false
	}
	at := 0
	for len(src) > 0 {
		var read int
		if at, read = decodeShort(dst, src, at, &elements); read >= len(src) {
			return read == len(src) && at == len(dst)
		}
		if src[read]&3 != 0 {
			return false
		}
		// A literal that is long, or the block's first.
		length, start := int(src[read]>>2), read+1
		if width := length - 59; width > 0 {
			length, start = int(binary.LittleEndian.Uint64(src[start:start+8])&(1<<(8*width)-1)), start+width
		}
		if length >= len(src)-start || length >= len(dst)-at {
			return false
		}
		at, src = at+copy(dst[at:], src[start:start+length+1]), src[start+length+1:]
	}
	return at == len(dst)
}

// decodeShort goes on from dst[at] until src ends, or an element is rare or out of bounds. It returns
// how far it has come in both. The last element may reach past the end of src.
//
//go:noescape
func decodeShort(dst, src []byte, at int, elements *[256]element) (written, read int)
