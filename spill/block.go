package spill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"mrx/internal/job"
)

// In a file, each block stands behind a header:
//
//	| CRC-32C u32 | stored length u32 | raw length u32 | codec u8 | stored bytes |
//
// The checksum covers the rest of the header and the stored bytes. It is seeded
// with the run's identity and the block's place in the run, so that a whole
// block from elsewhere is damage too.
const blockHeader = 13

// The codec byte.
const (
	storedRaw = iota
	storedS2
	storedZstd
	storedDelta
)

const (
	// RecordBlock is the usual size of a block of records. A merge holds one
	// for each run, and a seek wastes half of one.
	RecordBlock = 32 << 10
	// OutputBlock is the size of a block that is only ever copied out.
	OutputBlock = 256 << 10
	// largestPacked bounds the codecs' buffers. Longer blocks are stored raw.
	largestPacked = OutputBlock
)

// ErrDamaged marks a block that is not what was written.
var ErrDamaged = errors.New("spilled data is damaged")

// CheckCount fails unless as many records were read back as were written.
func CheckCount(written, read int64) error {
	if read != written {
		return fmt.Errorf("%w: %d records were written and %d read back", ErrDamaged, written, read)
	}
	return nil
}

type header struct {
	sum         uint32
	stored, raw int
	codec       byte
}

func parseHeader(b []byte) header {
	return header{
		sum:    binary.LittleEndian.Uint32(b),
		stored: int(binary.LittleEndian.Uint32(b[4:])),
		raw:    int(binary.LittleEndian.Uint32(b[8:])),
		codec:  b[12],
	}
}

func (h header) put(b []byte) {
	binary.LittleEndian.PutUint32(b, h.sum)
	binary.LittleEndian.PutUint32(b[4:], uint32(h.stored))
	binary.LittleEndian.PutUint32(b[8:], uint32(h.raw))
	b[12] = h.codec
}

func (h header) checksum(run RunID, offset int64, stored []byte) uint32 {
	const golden = 0x9e3779b97f4a7c15
	seed := uint64(run)
	for _, field := range [...]int64{offset, int64(h.stored), int64(h.raw), int64(h.codec)} {
		seed = (seed ^ seed>>32 + uint64(field)) * golden
	}
	return crc32.Update(uint32(seed>>32), crc32.MakeTable(crc32.Castagnoli), stored)
}

func (h header) check(run RunID, offset int64, stored []byte) error {
	if sum := h.checksum(run, offset, stored); sum != h.sum {
		return fmt.Errorf("%w: checksum %08x, not %08x", ErrDamaged, sum, h.sum)
	}
	return nil
}

// possible bounds a header's lengths before anything is allocated for them.
func (h header) possible(run Run) error {
	if h.raw > run.LongestBlock || h.stored > h.raw || h.stored == 0 || h.codec != storedRaw && h.raw > largestPacked {
		return fmt.Errorf("%w: impossible lengths %d and %d", ErrDamaged, h.stored, h.raw)
	}
	return nil
}

// packer holds what one goroutine needs to compress or expand a block.
type packer struct {
	buffer  []byte
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

var packers = sync.Pool{New: func() any { return new(packer) }}

// room returns a buffer of n bytes that lives until the next call.
func (p *packer) room(n int) []byte {
	if cap(p.buffer) < n {
		p.buffer = make([]byte, n+n/4)
	}
	return p.buffer[:n]
}

// pack returns the bytes to store for raw: raw itself unless they shrink by an eighth.
func (p *packer) pack(codec job.SpillCodec, raw []byte) (stored []byte, tag byte, err error) {
	switch {
	case len(raw) > largestPacked || codec == job.SpillNone:
		return raw, storedRaw, nil
	case codec == job.SpillZstd:
		if p.encoder == nil {
			p.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
				zstd.WithWindowSize(RecordBlock), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
			if err != nil {
				return nil, 0, err
			}
		}
		stored, tag = p.encoder.EncodeAll(raw, p.room(len(raw))[:0]), storedZstd
	default:
		stored, tag = s2.Encode(p.room(s2.MaxEncodedLen(len(raw))), raw), storedS2
	}
	if len(stored) > len(raw)-len(raw)/8 {
		return raw, storedRaw, nil
	}
	return stored, tag, nil
}

// packQuickly is pack with the delta codec, if raw is sorted records and that codec is quick here.
func (p *packer) packQuickly(raw []byte, sorted bool) (stored []byte, tag byte) {
	if sorted && len(raw) <= largestPacked && PacksQuickly() {
		most := len(raw) - len(raw)/8
		if stored, fits := packDelta(p.room(most)[:0:most], raw); fits {
			return stored, storedDelta
		}
	}
	return raw, storedRaw
}

// verify checks a block's stored bytes, and expands them into raw if they are compressed.
func (p *packer) verify(h header, run RunID, offset int64, raw, stored []byte) error {
	if err := h.check(run, offset, stored); err != nil || h.codec == storedRaw {
		return err
	}
	return p.unpack(raw, stored, h.codec)
}

// unpack expands a compressed block into raw, which has its stated length.
func (p *packer) unpack(raw, stored []byte, tag byte) (err error) {
	var got []byte
	switch tag {
	case storedS2:
		if n, _ := s2.DecodedLen(stored); n == len(raw) {
			got, err = s2.Decode(raw, stored)
		}
	case storedDelta:
		got = unpackDelta(raw, stored)
	case storedZstd:
		if p.decoder == nil {
			p.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
			if err != nil {
				return err
			}
		}
		got, err = p.decoder.DecodeAll(stored, raw[:0:len(raw)])
	}
	if err != nil || len(got) != len(raw) {
		return fmt.Errorf("%w: a block does not expand to its %d bytes", ErrDamaged, len(raw))
	}
	return nil
}
