package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"
)

var errShortPage = damaged("a page holds fewer values than its header says")

// hybrid decodes the mix of repeated and bit-packed runs in which levels, the codes
// of a dictionary and booleans are stored. Its data has padding behind it.
type hybrid struct {
	data  []byte
	width int

	repeats int // left of a repeated run
	value   uint32
	packed  int // left of a bit-packed run, whose values come in groups of eight
	group   [8]uint32
	unread  []uint32 // of group
}

func (h *hybrid) start(data []byte, width int) { *h = hybrid{data: data, width: width} }

// startBits reads data as one bit-packed run of single bits.
func (h *hybrid) startBits(data []byte) { *h = hybrid{data: data, width: 1, packed: 8 * len(data)} }

func (h *hybrid) nextRun() error {
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header>>1 > 1<<32 {
		return errShortPage
	}
	count, size := int(header>>1), (h.width+7)/8
	switch h.data = h.data[n:]; {
	case header&1 == 0 && size > len(h.data):
		return errShortPage
	case header&1 == 0:
		var value [4]byte
		copy(value[:], h.data[:size])
		h.repeats, h.value, h.data = count, binary.LittleEndian.Uint32(value[:]), h.data[size:]
	case h.width == 0:
		h.repeats, h.value = 8*count, 0
	default:
		// A writer may leave out the end of the last group.
		h.packed = min(8*count, 8*len(h.data)/h.width)
	}
	return nil
}

func (h *hybrid) atRunEnd() bool { return h.repeats+h.packed+len(h.unread) == 0 }

// skipIfAll passes over n values if they are one run of value.
func (h *hybrid) skipIfAll(value uint32, n int) bool {
	if h.atRunEnd() && h.nextRun() != nil || h.repeats < n || h.value != value {
		return false
	}
	h.repeats -= n
	return true
}

func (h *hybrid) read(out []uint32) error {
	for len(out) > 0 {
		var n int
		switch {
		case len(h.unread) > 0:
			n = copy(out, h.unread)
			h.unread = h.unread[n:]
		case h.repeats > 0:
			n = min(h.repeats, len(out))
			for i := range out[:n] {
				out[i] = h.value
			}
			h.repeats -= n
		case h.packed >= 8 && len(out) >= 8:
			n = min(h.packed, len(out)) &^ 7
			h.unpack(out[:n])
		case h.packed > 0:
			h.unread = h.group[:min(h.packed, 8)]
			h.unpack(h.unread)
		default:
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		out = out[n:]
	}
	return nil
}

func (h *hybrid) unpack(out []uint32) {
	size := (len(out)*h.width + 7) / 8
	bitpack.Unpack(out, h.data[:size+bitpack.PaddingInt32], uint(h.width))
	h.data, h.packed = h.data[size:], h.packed-len(out)
}

// appendAsRuns turns n levels in the old BIT_PACKED encoding, highest bit first, into runs of one.
func appendAsRuns(dst, packed []byte, n, width int) []byte {
	for i := range n {
		var level byte
		for bit := i * width; bit < (i+1)*width; bit++ {
			level = level<<1 | packed[bit/8]>>(7-bit%8)&1
		}
		dst = append(dst, 1<<1, level)
	}
	return dst
}
