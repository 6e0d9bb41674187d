// Package unpack turns compressed and encoded input into plain bytes, and
// refuses what is not text. It knows each kind by its first bytes, never by name,
// and never takes an archive that was cut short for a whole one.
package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"mrx/internal/base/memory"
	"mrx/internal/storage/bzip2"
	"mrx/internal/storage/xz"
	"mrx/internal/storage/zstd"
)

const (
	// HeadSize is the number of first bytes that Needed looks at.
	HeadSize = 512

	bufferSize  = 64 << 10
	smallWindow = 1 << 20
	// usualWindow is the most that any codec takes at its usual levels. It is set
	// aside for one that has another inside it.
	usualWindow = 8 << 20
	mostLayers  = 4
)

var (
	errCut      = errors.New("the archive is cut short (unexpected end of file)")
	errLonger   = errors.New("the archive is damaged: it is longer than it says")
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
	lz4Codec   codec = "lz4"
	zipCodec   codec = "zip"
)

// Options say how bytes become text.
type Options struct {
	// KeepMark says that a byte order mark is data, unless there is an Encoding.
	KeepMark bool
	// Encoding is a name that has passed CheckEncoding, or "" for bytes as they are.
	Encoding string
	// AsIs lets through what is plainly not text.
	AsIs bool
	// Parquet lets through a Parquet file, as it is.
	Parquet bool
	// Threads, if above 1, is how many may decode an archive whose format allows that.
	Threads int
}

// Needed is Options.Needed for input that is never refused.
func Needed(head []byte, keepMark bool) bool {
	return Options{KeepMark: keepMark, AsIs: true}.Needed(head)
}

// NewReader is Options.NewReader for input that is never refused.
func NewReader(r io.Reader, keepMark bool, room int) (io.ReadCloser, error) {
	return Options{KeepMark: keepMark, AsIs: true}.NewReader(r, room)
}

// Needed reports whether input that starts with head must go through NewReader.
func (o Options) Needed(head []byte) bool {
	return codecOf(head) != plain || o.encodingOf(head) != nil || !o.AsIs && refusal(head) != nil
}

// NewReader returns the decoded bytes of r: decompressed as often as it takes,
// and turned into UTF-8 if their encoding is known. Other text passes through, a
// UTF-8 byte order mark included, and what is not text gives a *ForeignError.
//
// A window or block of more than room bytes gives a *memory.ShortError, here or
// from a later Read. Only Read touches r, and closing the reader leaves it open.
func (o Options) NewReader(r io.Reader, room int) (_ io.ReadCloser, err error) {
	text := new(layers)
	defer func() {
		if err != nil {
			_ = text.Close()
		}
	}()
	head, r, err := peek(r)
	for outer, threads := 0, o.Threads; err == nil && codecOf(head) != plain; {
		if len(text.decoders) == mostLayers {
			return nil, fmt.Errorf("it is compressed more than %d times over", mostLayers)
		}
		layer := &explainer{kind: codecOf(head), outer: outer}
		decoder, openErr := layer.kind.open(bufio.NewReaderSize(&sticky{r: r}, bufferSize), room-outer, threads)
		if openErr != nil {
			return nil, layer.explain(openErr)
		}
		if layer.r, text.decoders = decoder, append(text.decoders, decoder); layer.kind != gzipCodec {
			outer += usualWindow
		}
		threads = 1
		head, r, err = peek(layer)
	}
	if err == nil && o.Parquet && IsParquet(head) {
		text.Reader = r
		return text, nil
	}
	if err == nil && !o.AsIs {
		err = refusal(head)
	}
	if err != nil {
		return nil, err
	}
	if text.Reader = r; o.encodingOf(head) != nil {
		text.Reader = o.decode(r, o.encodingOf(head))
	}
	return text, nil
}

// layers is text, and the decoders that it comes through.
type layers struct {
	io.Reader
	decoders []io.Closer
}

func (l *layers) Close() (err error) {
	for _, decoder := range l.decoders {
		err = errors.Join(err, decoder.Close())
	}
	return err
}

// peek returns the first bytes of r, and a reader that gives them again.
func peek(r io.Reader) (head []byte, all io.Reader, err error) {
	head = make([]byte, 0, HeadSize)
	for err == nil && len(head) < HeadSize && !isPlainLine(head) {
		var n int
		n, err = r.Read(head[len(head):HeadSize])
		head = head[:len(head)+n]
	}
	switch {
	case err == io.EOF:
		// A terminal would wait for a second end of file.
		return head, bytes.NewReader(head), nil
	case err != nil:
		return nil, nil, err
	}
	return head, io.MultiReader(bytes.NewReader(head), r), nil
}

func startsWith(head []byte, magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }

func codecOf(head []byte) codec {
	switch {
	case isTeraRecord(head):
	case startsWith(head, lz4Magic):
		return lz4Codec
	case startsGzip(head):
		return gzipCodec
	case startsZstd(head):
		return zstdCodec
	case startsBzip2(head):
		return bzip2Codec
	case startsWith(head, xz.Magic):
		return xzCodec
	}
	return plain
}

// startsZstd knows both a frame of data and a skippable one.
func startsZstd(head []byte) bool {
	return startsWith(head, "\x28\xb5\x2f\xfd") || startsSkippable(head)
}

// startsSkippable knows the frames without data that zstd and lz4 share.
func startsSkippable(head []byte) bool {
	return len(head) > 0 && head[0]&0xf0 == 0x50 && startsWith(head[1:], "\x2a\x4d\x18")
}

// startsBzip2 wants the mark of a block or of the stream's end as well as the
// signature, which alone could be text.
func startsBzip2(head []byte) bool {
	return len(head) > 4 && startsWith(head, "BZh") && '1' <= head[3] && head[3] <= '9' &&
		(startsWith(head[4:], "1AY&SY") || startsWith(head[4:], "\x17\x72\x45\x38\x50\x90"))
}

// expectWindow clears away the window before, if a new one would not fit beside it.
func expectWindow(room int) {
	if room > smallWindow {
		memory.Expect(memory.Size(room))
	}
}

func (c codec) open(source *bufio.Reader, room, threads int) (io.ReadCloser, error) {
	if c != gzipCodec {
		expectWindow(room)
	}
	switch c {
	case gzipCodec:
		return newPartReader(gzipMembers(source, room, threads), room, threads), nil
	case zstdCodec:
		return zstd.NewReader(source, room, threads), nil
	case lz4Codec:
		return newLZ4(source, room), nil
	case xzCodec:
		return newPartReader(xzBlocks(source, room), room, threads), nil
	}
	return bzip2.NewReader(source, room, threads), nil
}

// sticky repeats its reader's first error, which a bufio.Reader gives only once.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// explain words a decoder's failure. The result is never io.EOF or
// io.ErrUnexpectedEOF, which callers of io.ReadFull take for a clean end.
func (e *explainer) explain(err error) error {
	if short, ok := errors.AsType[*memory.ShortError](err); ok {
		if !short.Window { // or else an outer layer was short
			short.Window, short.Need = true, short.Need+memory.Size(e.outer)
		}
		return short
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	return fmt.Errorf("cannot read it as %s: %w", e.kind, err)
}

// explainer gives a decoder's errors their wording, and makes them final.
type explainer struct {
	r     io.Reader
	kind  codec
	outer int // the room that the layers around it take
	err   error
}

func (e *explainer) Read(p []byte) (n int, err error) {
	if e.err == nil {
		if n, e.err = e.r.Read(p); e.err != nil && e.err != io.EOF {
			e.err = e.explain(e.err)
		}
	}
	return n, e.err
}
