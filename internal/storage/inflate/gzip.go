// Package inflate reads gzip (RFC 1952) and the DEFLATE data inside it (RFC
// 1951). It exists for speed. Codes are first turned into tokens, in several
// lanes and on several threads at once, and the tokens then into output. Neither
// step has a branch on whether a literal or a match comes next.
package inflate

import (
	"bytes"
	"hash/crc32"
	"io"
	"sync"

	"mrx/internal/storage/decoding"
)

const magic = "\x1f\x8b"

// The flags of a member's header.
const (
	hasHeaderCRC = 2 << iota
	hasExtra
	hasName
	hasComment
	reservedFlags = 0xe0
)

// archive is the state of reading one.
type archive struct {
	decoder
	started  bool // a member has been seen
	inMember bool
	// crc and size are of the member's header while that is read, then of its data.
	crc, size uint32
}

// archives spares each of many small ones the fresh pages of its buffers.
var archives = sync.Pool{New: func() any { return new(archive) }}

// NewGzipReader returns the data of every gzip member in r, in about 400 KB of
// memory. Zeros after a member are passed over. A member's checksum and size
// are checked at its end, so the data can be trusted only once io.EOF is seen.
// Data that is cut short gives io.ErrUnexpectedEOF.
func NewGzipReader(r io.Reader) io.Reader { return newGzipReader(r, nil) }

// NewSharedGzipReader is NewGzipReader for up to so many threads, which read ahead
// within room bytes. It need not be closed: what they have begun ends within milliseconds.
func NewSharedGzipReader(r io.Reader, room, threads int) io.Reader {
	chunks := newChunks(r, room, threads)
	// A second thread has enough to do with the output.
	if threads < 3 || chunks.depth < 2 {
		return NewGzipReader(r)
	}
	return newGzipReader(chunks, chunks)
}

// newGzipReader gives its archive back when that has ended, so it needs no closing.
func newGzipReader(r io.Reader, chunks *chunks) io.Reader {
	z := archives.Get().(*archive)
	z.in.r, z.in.err, z.in.passed, z.in.bit, z.in.end = r, nil, 0, 0, 0
	z.chunks, z.guessed, z.started, z.inMember = chunks, false, false, false
	return &decoding.Reader{Step: func() ([]byte, error) {
		data, err := z.advance()
		if err != nil {
			z.in.r, z.chunks, z.runs = nil, nil, nil
			archives.Put(z)
		}
		return data, err
	}}
}

// advance takes one step through the input, and returns its output.
func (z *archive) advance() (data []byte, err error) {
	switch {
	case !z.inMember:
		err = z.readHeader()
	case z.streamEnded():
		err = z.readTrailer()
	default:
		data, err = z.step()
	}
	if z.in.overrun() {
		err = io.ErrUnexpectedEOF
	}
	if (err == io.ErrUnexpectedEOF || err == io.EOF) && z.in.err != io.EOF {
		return nil, z.in.err
	}
	if err != nil {
		return nil, err
	}
	z.crc = crc32.Update(z.crc, crc32.IEEETable, data)
	z.size += uint32(len(data))
	return data, nil
}

func (z *archive) readHeader() error {
	if z.started && !z.skipZeros() {
		return io.EOF
	}
	start := z.in.bytes()
	if n := min(len(start), len(magic)); string(start[:n]) != magic[:n] {
		if z.started {
			return decoding.Damage("other bytes follow its end")
		}
		return decoding.Damage("it does not start as gzip does")
	}
	const deflate, fixedSize = 8, 10
	fixed := z.in.peek()
	method, flags := byte(fixed>>16), byte(fixed>>24)
	z.crc = 0
	z.skipHeader(fixedSize)
	if method != deflate || flags&reservedFlags != 0 {
		return decoding.Damage("a header has an unknown method or flag")
	}
	if flags&hasExtra != 0 {
		z.skipHeader(2 + int(uint16(z.in.peek())))
	}
	if flags&hasName != 0 {
		z.skipHeaderText()
	}
	if flags&hasComment != 0 {
		z.skipHeaderText()
	}
	if flags&hasHeaderCRC != 0 && z.in.take(16) != z.crc&0xffff {
		return decoding.Damage("a header's checksum is wrong")
	}
	z.started, z.inMember, z.crc, z.size = true, true, 0, 0
	z.startStream()
	return nil
}

// skipZeros passes over padding, and reports whether anything follows.
func (z *archive) skipZeros() bool {
	for {
		data := z.in.bytes()
		rest := bytes.TrimLeft(data, "\x00")
		z.in.bit += 8 * (len(data) - len(rest))
		if len(rest) > 0 || len(data) == 0 {
			return len(rest) > 0
		}
	}
}

// skipHeader passes over n bytes of a header, or overruns the input.
func (z *archive) skipHeader(n int) {
	for n > 0 {
		data := z.in.bytes()
		if len(data) == 0 {
			z.in.bit += 8
			return
		}
		data = data[:min(n, len(data))]
		z.crc = crc32.Update(z.crc, crc32.IEEETable, data)
		z.in.bit += 8 * len(data)
		n -= len(data)
	}
}

// skipHeaderText passes over a text that ends with a zero.
func (z *archive) skipHeaderText() {
	for {
		data := z.in.bytes()
		if end := bytes.IndexByte(data, 0); end >= 0 || len(data) == 0 {
			z.skipHeader(max(end, 0) + 1)
			return
		}
		z.skipHeader(len(data))
	}
}

func (z *archive) readTrailer() error {
	z.in.alignToByte()
	z.inMember = false
	switch crc, size := z.in.take(32), z.in.take(32); {
	case crc != z.crc:
		return decoding.Damage("its checksum is wrong")
	case size != z.size:
		return decoding.Damage("its length is wrong")
	}
	return nil
}
