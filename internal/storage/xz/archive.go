// Package xz reads the xz format with its LZMA2 filter. It exists for speed: it
// decodes numbers without a branch, and lets blocks be decoded side by side.
package xz

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/storage/decoding"
)

// Magic starts a stream.
const Magic = "\xfd7zXZ\x00"

const (
	errHeader = decoding.Damage("a header is invalid")
	errIndex  = decoding.Damage("its index does not agree with its blocks")
)

// check is a stream's kind of checksum.
type check byte

const (
	noCheck     check = 0
	crc32Check  check = 1
	crc64Check  check = 4
	sha256Check check = 10
)

func (c check) newHash() hash.Hash {
	switch c {
	case crc32Check:
		return crc32.NewIEEE()
	case crc64Check:
		return crc64.New(crc64.MakeTable(crc64.ECMA))
	case sha256Check:
		return sha256.New()
	}
	return nil
}

func (c check) size() int {
	if c == noCheck {
		return 0
	}
	return c.newHash().Size()
}

func (c check) appendSum(dst []byte, h hash.Hash) []byte {
	if c == noCheck {
		return dst
	}
	sum := h.Sum(nil)
	if c != sha256Check {
		slices.Reverse(sum)
	}
	return append(dst, sum...)
}

// Archive gives the blocks of every stream in its input. Data that is cut short gives io.ErrUnexpectedEOF.
type Archive struct {
	source *bufio.Reader
	room   int
	z      *lzma // for the blocks that are not detached

	streams  int
	inStream bool
	check    check
	latest   *Block
	// The stream's index must list what its blocks were.
	blocks  uint64
	records hash.Hash32
}

// NewArchive returns an Archive that refuses a window beyond room with a *memory.ShortError.
func NewArchive(source *bufio.Reader, room int) *Archive {
	return &Archive{source: source, room: room, z: new(lzma), records: crc32.NewIEEE()}
}

// Next returns the next block, or io.EOF. The one before must have been read to its end, or detached.
func (a *Archive) Next() (*Block, error) {
	if b := a.latest; b != nil {
		packed, size := b.Packed, b.Size
		if packed < 0 || size < 0 {
			packed, size = b.read, b.made
		}
		writeRecord(a.records, uint64(b.headerSize+packed)+uint64(a.check.size()), uint64(size))
		a.latest, a.blocks = nil, a.blocks+1
	}
	for {
		if !a.inStream {
			if err := a.readHeader(); err != nil {
				return nil, err
			}
		}
		first, err := a.source.Peek(1)
		if err != nil {
			return nil, decoding.UnexpectedEOF(err)
		}
		if first[0] != 0 {
			a.latest, err = a.readBlockHeader(4 * (int(first[0]) + 1))
			return a.latest, err
		}
		if err := a.readIndex(); err != nil {
			return nil, err
		}
	}
}

func writeRecord(w hash.Hash, packed, size uint64) {
	w.Write(binary.AppendUvarint(binary.AppendUvarint(nil, packed), size))
}

func (a *Archive) take(n int) ([]byte, error) {
	data := make([]byte, n)
	_, err := io.ReadFull(a.source, data)
	return data, decoding.UnexpectedEOF(err)
}

func hasCRC(data, crc []byte) bool {
	return crc32.ChecksumIEEE(data) == binary.LittleEndian.Uint32(crc)
}

func (a *Archive) readHeader() error {
	const padding = "\x00\x00\x00\x00"
	next, err := a.source.Peek(len(padding))
	for a.streams > 0 && string(next) == padding {
		_, _ = a.source.Discard(len(padding)) // they are buffered
		next, err = a.source.Peek(len(padding))
	}
	if len(next) == 0 && a.streams > 0 {
		return err
	}
	if string(next) != Magic[:len(next)] {
		return decoding.Damage("other bytes follow its end")
	}
	header, err := a.take(12)
	if err != nil {
		return err
	}
	a.check = check(header[7])
	if string(header[:7]) != Magic+"\x00" || !hasCRC(header[6:8], header[8:]) || a.check != noCheck && a.check.newHash() == nil {
		return errHeader
	}
	a.streams, a.inStream, a.blocks = a.streams+1, true, 0
	a.records.Reset()
	return nil
}

func (a *Archive) readBlockHeader(size int) (*Block, error) {
	const hasPacked, hasSize, moreFilters, lzma2Filter = 0x40, 0x80, 0x03, "\x21\x01"
	header, err := a.take(size)
	if err != nil {
		return nil, err
	}
	flags, rest := header[1], header[2:size-4]
	if !hasCRC(header[:size-4], header[size-4:]) || flags&^(hasPacked|hasSize|moreFilters) != 0 {
		return nil, errHeader
	}
	sizes := [2]int64{-1, -1}
	for i, flag := range [...]byte{hasPacked, hasSize} {
		if flags&flag == 0 {
			continue
		}
		value, n := binary.Uvarint(rest)
		if n <= 0 || value >= 1<<62 {
			return nil, errHeader
		}
		sizes[i], rest = int64(value), rest[n:]
	}
	if flags&moreFilters != 0 || len(rest) < 3 || string(rest[:2]) != lzma2Filter {
		return nil, errors.New("it has a filter other than LZMA2; unpack it with xz -dc")
	}
	if rest[2] > 40 || slices.Max(append(rest[3:len(rest):len(rest)], 0)) != 0 {
		return nil, errHeader
	}
	window := int(2|rest[2]&1) << (rest[2]/2 + 11)
	if window > a.room {
		return nil, &memory.ShortError{What: "the xz window", Need: memory.Size(window)}
	}
	a.z.at, a.z.owed = 0, 0
	return &Block{
		Packed: sizes[0], Size: sizes[1], source: a.source, headerSize: int64(size), windowSize: window + overshoot,
		check: a.check, hash: a.check.newHash(), z: a.z, needsStart: true,
	}, nil
}

// indexReader sums and counts the bytes of an index.
type indexReader struct {
	source *bufio.Reader
	crc    uint32
	length int
	err    error
}

func (r *indexReader) ReadByte() (c byte, err error) {
	if c, err = r.source.ReadByte(); err != nil {
		r.err = decoding.UnexpectedEOF(err)
	}
	r.crc, r.length = crc32.Update(r.crc, crc32.IEEETable, []byte{c}), r.length+1
	return c, err
}

func (r *indexReader) number() uint64 {
	n, err := binary.ReadUvarint(r)
	if err != nil && r.err == nil {
		r.err = errIndex
	}
	return n
}

// readIndex reads the index and the footer, which end a stream.
func (a *Archive) readIndex() error {
	index, records := &indexReader{source: a.source}, crc32.NewIEEE()
	sound := index.number() == 0 && index.number() == a.blocks
	for i := uint64(0); sound && index.err == nil && i < a.blocks; i++ {
		writeRecord(records, index.number(), index.number())
	}
	for sound && index.err == nil && index.length%4 != 0 {
		sound = index.number() == 0
	}
	if index.err != nil {
		return index.err
	}
	end, err := a.take(16)
	if err != nil {
		return err
	}
	if !sound || records.Sum32() != a.records.Sum32() || binary.LittleEndian.Uint32(end) != index.crc {
		return errIndex
	}
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32(index.length/4)), 0, byte(a.check), 'Y', 'Z')
	if !slices.Equal(end[8:], footer) || !hasCRC(footer[:6], end[4:]) {
		return decoding.Damage("its footer is invalid")
	}
	a.inStream = false
	return nil
}
