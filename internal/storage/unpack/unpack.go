// Package unpack turns compressed and UTF-16 input into plain bytes. It knows
// each kind by its first bytes, never by name, and never takes an archive that
// was cut short for a whole one.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"mrx/internal/base/memory"
	"mrx/internal/storage/inflate"
)

const (
	// HeadSize is the number of first bytes that Needed looks at.
	HeadSize = 16

	bufferSize  = 64 << 10
	smallWindow = 1 << 20
)

var (
	errCut      = errors.New("the archive is cut short (unexpected end of file)")
	errTrailing = errors.New("other data follows the archive")
)

// codec is a kind of archive, by the name that messages give it.
type codec string

const (
	plain      codec = ""
	gzipCodec  codec = "gzip"
	zstdCodec  codec = "zstd"
	bzip2Codec codec = "bzip2"
	xzCodec    codec = "xz"
)

// Needed reports whether input that starts with head must go through
// NewReader. With raw set, a byte order mark is data.
func Needed(head []byte, raw bool) bool {
	return codecOf(head) != plain || !raw && encodingOf(head) != nil
}

// NewReader returns the decoded bytes of r: decompressed and, unless raw is
// set, turned from UTF-16 or UTF-32 into UTF-8. Other input passes through, a
// UTF-8 byte order mark included.
//
// A window or block of more than room bytes gives a *memory.ShortError, here or
// from a later Read. The reader starts no goroutine, and closing it leaves r open.
func NewReader(r io.Reader, raw bool, room int) (io.ReadCloser, error) {
	head, r, err := peek(r)
	if err != nil {
		return nil, err
	}
	decoded := io.NopCloser(r)
	if kind := codecOf(head); kind != plain {
		if decoded, err = kind.open(bufio.NewReaderSize(r, bufferSize), room); err != nil {
			return nil, kind.explain(err)
		}
		if head, r, err = peek(&explainer{r: decoded, kind: kind}); err != nil {
			_ = decoded.Close()
			return nil, err
		}
	}
	if wide := encodingOf(head); wide != nil && !raw {
		r = wide.NewDecoder().Reader(r)
	}
	return struct {
		io.Reader
		io.Closer
	}{r, decoded}, nil
}

// peek returns the first bytes of r, and a reader that gives them again.
func peek(r io.Reader) (head []byte, all io.Reader, err error) {
	// Reads larger than this tiny buffer go straight to r.
	buffered := bufio.NewReaderSize(r, HeadSize)
	head, err = buffered.Peek(HeadSize)
	if err == io.EOF {
		// A terminal would wait for a second end of file.
		return head, bytes.NewReader(head), nil
	}
	return head, buffered, err
}

func startsWith(head []byte, magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }

func codecOf(head []byte) codec {
	switch {
	case startsGzip(head):
		return gzipCodec
	case startsZstd(head):
		return zstdCodec
	case startsBzip2(head):
		return bzip2Codec
	case startsWith(head, "\xfd7zXZ\x00"):
		return xzCodec
	}
	return plain
}

// startsBzip2 wants the mark of a block or of the stream's end as well as the
// signature, which alone could be text.
func startsBzip2(head []byte) bool {
	return len(head) > 4 && startsWith(head, "BZh") && '1' <= head[3] && head[3] <= '9' &&
		(startsWith(head[4:], "1AY&SY") || startsWith(head[4:], "\x17\x72\x45\x38\x50\x90"))
}

// encodingOf returns the wide encoding that a byte order mark announces, or nil.
func encodingOf(head []byte) encoding.Encoding {
	switch {
	case startsWith(head, "\xff\xfe\x00\x00"), startsWith(head, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)
	case startsWith(head, "\xff\xfe"), startsWith(head, "\xfe\xff"):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	}
	return nil
}

// expectWindow clears away the window before, if a new one would not fit beside it.
func expectWindow(room int) {
	if room > smallWindow {
		memory.Expect(memory.Size(room))
	}
}

func (c codec) open(source *bufio.Reader, room int) (io.ReadCloser, error) {
	if c != gzipCodec {
		expectWindow(room)
	}
	switch c {
	case gzipCodec:
		return io.NopCloser(inflate.NewGzipReader(source)), nil
	case zstdCodec:
		return newZstd(source, room)
	case xzCodec:
		return newXZ(source, room)
	}
	return newBzip2(source, room)
}

// newBzip2 takes the size of the blocks from the digit in the signature.
func newBzip2(source *bufio.Reader, room int) (io.ReadCloser, error) {
	const perLevel = 340 << 10
	signature, err := source.Peek(len("BZh9"))
	if err != nil {
		return nil, err
	}
	if need := int(signature[3]-'0') * perLevel; need > room {
		return nil, &memory.ShortError{What: "the bzip2 block", Need: memory.Size(need)}
	}
	return io.NopCloser(bzip2.NewReader(source)), nil
}

// explain words a decoder's failure. The result is never io.EOF or
// io.ErrUnexpectedEOF, which callers of io.ReadFull take for a clean end.
func (c codec) explain(err error) error {
	if short := windowError(err); short != nil {
		short.Window = true
		return short
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	return fmt.Errorf("cannot read it as %s: %w", c, err)
}

// windowError returns err as a lack of memory, or nil if it is something else.
func windowError(err error) *memory.ShortError {
	if short, ok := errors.AsType[*memory.ShortError](err); ok {
		return short
	}
	return xzWindowError(err)
}

// explainer gives a decoder's errors their wording, and makes them final.
type explainer struct {
	r    io.Reader
	kind codec
	err  error
}

func (e *explainer) Read(p []byte) (n int, err error) {
	if e.err == nil {
		if n, e.err = e.r.Read(p); e.err != nil && e.err != io.EOF {
			e.err = e.kind.explain(e.err)
		}
	}
	return n, e.err
}
