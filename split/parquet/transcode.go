package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
)

var errDeltas = damaged("a page's deltas cannot be decoded")

// transcoder turns a page of values into the PLAIN encoding, so that one decoder
// for each type serves all the encodings. It is shared by a Reader's columns.
type transcoder struct {
	room              *room
	numbers, prefixes []int64
}

// toPlain fills plain from data, which has at most so many values of a leaf.
func (t *transcoder) toPlain(plain *[]byte, data []byte, encoding format.Encoding, leaf *node, most int) (err error) {
	bytes := leaf.physical == format.ByteArray
	switch {
	case len(data) == 0:
		*plain = (*plain)[:0]
		return nil
	case encoding == format.ByteStreamSplit && leaf.width > 0:
		return t.interleave(plain, data, leaf.width)
	case encoding == format.DeltaBinaryPacked && (leaf.physical == format.Int32 || leaf.physical == format.Int64):
		return t.integers(plain, data, leaf.width, most)
	case encoding == format.DeltaLengthByteArray && bytes:
		t.prefixes = t.prefixes[:0]
		return t.byteArrays(plain, data, leaf.width, most)
	case encoding == format.DeltaByteArray && (bytes || leaf.physical == format.FixedLenByteArray):
		if data, err = t.deltas(&t.prefixes, data, most); err != nil {
			return err
		}
		return t.byteArrays(plain, data, leaf.width, most)
	}
	return fmt.Errorf("it has %v values in the encoding %v (%d), which mrx does not read", leaf.physical, encoding, int(encoding))
}

func (t *transcoder) interleave(plain *[]byte, data []byte, width int) error {
	if len(data)%width != 0 {
		return errShortPage
	}
	if err := resize(t.room, plain, len(data)); err != nil {
		return err
	}
	out, n := *plain, len(data)/width
	for stream := range width {
		for i, b := range data[stream*n:][:n] {
			out[i*width+stream] = b
		}
	}
	return nil
}

func (t *transcoder) integers(plain *[]byte, data []byte, width, most int) error {
	if _, err := t.deltas(&t.numbers, data, most); err != nil {
		return err
	}
	if err := resize(t.room, plain, width*len(t.numbers)); err != nil {
		return err
	}
	// A narrower number's upper half is overwritten by the next, or falls in the padding.
	out := (*plain)[:len(*plain)+8]
	for i, n := range t.numbers {
		binary.LittleEndian.PutUint64(out[i*width:], uint64(n))
	}
	return nil
}

// byteArrays reads lengths and then bytes. Each value starts with as much of the
// one before as prefixes says, if there are any. A width of 0 is for any length.
func (t *transcoder) byteArrays(plain *[]byte, data []byte, width, most int) error {
	data, err := t.deltas(&t.numbers, data, most)
	if err != nil {
		return err
	}
	if len(t.prefixes) > 0 && len(t.prefixes) != len(t.numbers) {
		return errDeltas
	}
	lengths := func(i int) (shared, own int) {
		if len(t.prefixes) > 0 {
			shared = int(int32(t.prefixes[i]))
		}
		return shared, int(int32(t.numbers[i]))
	}
	size, left, before := 0, len(data), 0
	for i := range t.numbers {
		shared, own := lengths(i)
		if shared < 0 || shared > before || own < 0 || own > left || width > 0 && shared+own != width {
			return errDeltas
		}
		before, left = shared+own, left-own
		size += 4 + before
	}
	if err := resize(t.room, plain, size); err != nil {
		return err
	}
	out, previous := (*plain)[:0], 0
	for i := range t.numbers {
		shared, own := lengths(i)
		if width == 0 {
			out = binary.LittleEndian.AppendUint32(out, uint32(shared+own))
		}
		start := len(out)
		out = append(append(out, out[previous:previous+shared]...), data[:own]...)
		previous, data = start, data[own:]
	}
	*plain = out
	return nil
}

// deltas decodes DELTA_BINARY_PACKED numbers, and returns the data after them.
// Sums wrap, so that the lower half is right for numbers of 32 bits.
func (t *transcoder) deltas(into *[]int64, data []byte, most int) ([]byte, error) {
	ok := true
	next := func() uint64 {
		value, n := binary.Uvarint(data)
		ok, data = ok && n > 0, data[max(n, 0):]
		return value
	}
	signed := func(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
	blockSize, parts, count, last := next(), next(), next(), signed(next())
	if !ok || blockSize > 1<<24 || parts == 0 || blockSize < parts || blockSize/parts%8 != 0 || count > uint64(most) {
		return nil, errDeltas
	}
	if err := resize(t.room, into, int(count)); err != nil || count == 0 {
		return data, err
	}
	(*into)[0] = last
	for out, partSize := (*into)[1:], int(blockSize/parts); len(out) > 0; {
		least := signed(next())
		if !ok || int(parts) > len(data) {
			return nil, errDeltas
		}
		widths := data[:parts]
		for data = data[parts:]; len(widths) > 0 && len(out) > 0; widths = widths[1:] {
			part, width := out[:min(partSize, len(out))], int(widths[0])
			size := (len(part)*width + 7) / 8
			if width > 64 || size > len(data) {
				return nil, errDeltas
			}
			if clear(part); width > 0 {
				bitpack.Unpack(part, data[:size+bitpack.PaddingInt64], uint(width))
			}
			for i, delta := range part {
				last += least + delta
				part[i] = last
			}
			out, data = out[len(part):], data[min(partSize*width/8, len(data)):]
		}
	}
	return data, nil
}
