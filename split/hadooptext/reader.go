// Package hadooptext reads a split of a file as Hadoop's TextInputFormat does.
package hadooptext

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/command"
	"mrx/internal/command/pairs"
	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
	"mrx/internal/value/column"
)

const byteOrderMark = "\xef\xbb\xbf"

// Compressed reports whether Hadoop takes a file for compressed.
func Compressed(name string) bool {
	return slices.Contains([]string{".gz", ".bz2", ".zst", ".deflate", ".snappy", ".lz4", ".lzo"}, path.Ext(name))
}

// Reader reads the lines of a split.
type Reader struct {
	// Records and Bytes count what it has given.
	Records, Bytes int64

	source  command.Lines
	closer  io.Closer
	at, end int64 // the offsets of the next line, and of the last that may be given
	mark    int64 // the length of the byte order mark
	inside  bool  // at lies in a line of the split before

	rest    []byte // of a block that is given as Pairs
	text    column.Arena
	lines   []string
	offsets []string
}

type counted struct {
	io.Reader
	done *atomic.Int64
}

func (c counted) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	c.done.Add(int64(n))
	return n, err
}

// NewReader reads from start to end of a file's content, and adds to done as it goes.
func NewReader(file storage.File, content io.ReaderAt, start, end int64, share memory.Share, done *atomic.Int64) (r *Reader, err error) {
	r = &Reader{at: start, end: end, inside: start > 0}
	raw := counted{io.NewSectionReader(content, start, file.Size-start), done}
	text := io.NopCloser(raw)
	switch suffix := path.Ext(file.Name); {
	case !Compressed(file.Name) || file.Size == 0:
	case suffix == ".deflate":
		text = io.NopCloser(newDeflateReader(raw))
	case suffix == ".gz" || suffix == ".bz2" || suffix == ".zst":
		text, err = unpack.NewReader(raw, true, int(share.Unpack))
	default:
		err = fmt.Errorf("mrx does not have the codec of %s files; unpack it with hadoop fs -text", suffix)
	}
	if Compressed(file.Name) {
		r.end = math.MaxInt64
	}
	source := io.Reader(text)
	if err == nil && start == 0 {
		source, err = unpack.OnlyText(text)
	}
	r.source, r.closer = command.Lines{Source: source, CR: true, Longest: share.Longest, What: "a line"}, text
	return r, err
}

// Close frees the reader's codec.
func (r *Reader) Close() { r.closer.Close() }

// lineEnd is where the line that holds block[at] ends.
func lineEnd(block []byte, at int) int {
	n := bytes.IndexAny(block[at:], "\r\n")
	switch {
	case n < 0:
		return len(block)
	case bytes.HasPrefix(block[at+n:], []byte("\r\n")):
		return at + n + 2
	}
	return at + n + 1
}

// next returns some lines with their ends as they are, which stop at r.at.
func (r *Reader) next() (block []byte, err error) {
	for len(block) == 0 {
		if r.at > r.end {
			return nil, io.EOF
		}
		if block, err = r.source.Next(); err != nil {
			return nil, err
		}
		if r.end-r.at < int64(len(block)) {
			block = block[:lineEnd(block, int(r.end-r.at))]
		}
		first := r.at == 0
		if r.at += int64(len(block)); r.inside {
			block, r.inside = block[lineEnd(block, 0):], false
		} else if first && bytes.HasPrefix(block, []byte(byteOrderMark)) {
			block, r.mark = block[len(byteOrderMark):], int64(len(byteOrderMark))
		}
	}
	r.Bytes += int64(len(block))
	return block, nil
}

// Text returns the next lines, each with an LF, or io.EOF.
func (r *Reader) Text() ([]byte, error) {
	block, err := r.next()
	if err != nil {
		return nil, err
	}
	block = r.source.WithLF(block)
	r.Records += int64(bytes.Count(block, []byte{'\n'}))
	return block, nil
}

// Pairs is Text for a job that needs keys. Without a cut, a line's key is its offset.
func (r *Reader) Pairs(batch *pairs.Batch, cut *job.Cut) (err error) {
	if len(r.rest) == 0 {
		if r.rest, err = r.next(); err != nil {
			return err
		}
	}
	r.text.Reset()
	r.lines, r.offsets = r.lines[:0], r.offsets[:0]
	for len(r.rest) > 0 && len(r.lines) < column.BatchRows {
		end, offset := lineEnd(r.rest, 0), r.at-int64(len(r.rest))
		if offset == r.mark {
			offset = 0
		}
		r.lines = append(r.lines, word.String(r.source.WithLF(r.rest[:end:end])))
		r.offsets = append(r.offsets, r.text.Keep(strconv.AppendInt(r.text.Tail(20), offset, 10)))
		r.rest = r.rest[end:]
	}
	if r.Records += int64(len(r.lines)); cut != nil {
		batch.Cut(r.lines, *cut)
		return nil
	}
	batch.Cut(r.lines, job.Cut{})
	copy(batch.Values, batch.Keys)
	copy(batch.Keys, r.offsets)
	return nil
}
