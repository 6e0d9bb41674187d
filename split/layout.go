package split

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/unpack"
	"mrx/internal/value/timestamp"
	"mrx/split/detect"
	"mrx/split/format"
)

// Rules are what settles how each file of one side is read.
type Rules struct {
	Reading job.Reading
	Needs   job.Needs
	First   *job.Layout // of the side's first file that holds anything

	// columnRoom is the memory for a file's columns, by default that for the copies of a record.
	columnRoom memory.Size
	// decoders is the number of threads that may decode an archive, if it is to be read to its end.
	decoders int
}

// AsIs reports whether the input's bytes are read whatever they are, so that a zip
// archive is not opened and nothing is refused for its first bytes.
func AsIs(r job.Reading) bool { return r.AsIs || r.Format == job.Text || r.Format == job.Tera }

// unpacking says how the named file's bytes become text.
func (r Rules) unpacking(name string) unpack.Options {
	return unpack.Options{KeepMark: r.raw(name), Encoding: r.Reading.Encoding, AsIs: AsIs(r.Reading), Parquet: r.mayBeParquet(), Threads: r.decoders}
}

// raw reports whether a byte order mark in the named file is data.
func (r Rules) raw(name string) bool {
	if r.Reading.Format != "" {
		return r.Reading.Format == job.Lines || r.Reading.Format == job.Tera
	}
	return detect.KnownFormat(name, r.Reading, r.Needs) == job.Lines
}

// layout decides from the head of an input, which may have to be up to longest bytes.
func (r Rules) layout(name string, w window, longest memory.Size) (layout job.Layout, empty bool, err error) {
	r.columnRoom = cmp.Or(r.columnRoom, memory.RecordCopies*longest)
	if r.First != nil && r.First.Format == job.Parquet {
		r.First = nil // it has nothing to say about text
	}
	for size := detect.HeadSize; ; size *= 2 {
		head, _, err := w.view(0, size+1)
		if err != nil {
			return layout, false, err
		}
		// The caller reads the footer, which has the rest of the layout.
		if is, err := r.isParquet(name, head); is || err != nil || r.Reading.Format == job.Parquet {
			return job.Layout{Format: job.Parquet, Newline: '\n', LineEnd: "\n"}, !is, err
		}
		whole := len(head) <= size
		layout, err = r.detect(name, head[:min(size, len(head))], whole)
		if !errors.Is(err, detect.ErrShortHead) {
			blank := whole && layout.Width == 0 && len(bytes.TrimSpace(head[min(layout.Start, int64(len(head))):])) == 0
			return r.withLogStart(layout, head), blank, err
		}
		if memory.Size(2*size) > longest {
			return layout, false, tooLong(w, layout.Start, head[layout.Start:], job.Layout{Newline: '\n', Framing: layout.Framing})
		}
	}
}

// withLogStart adds to a layout the day on which its log starts, if the job needs that.
func (r Rules) withLogStart(layout job.Layout, head []byte) job.Layout {
	if r.Needs.LogStart {
		layout.LogStart = timestamp.LogStart(head[:min(len(head), detect.HeadSize)])
	}
	return layout
}

// tooLong describes the record at offset, of which seen is only the front. It
// reads on to the end of the line, to say how much memory would do.
func tooLong(w window, offset int64, seen []byte, layout job.Layout) *memory.ShortError {
	short := &memory.ShortError{What: "a record", Need: memory.Size(len(seen))}
	if layout.Format == job.CSV && bytes.IndexByte(seen, layout.Newline) >= 0 {
		short.What = "a record (is a quote left open?)"
	}
	endIn := format.EndFinder(layout, seen)
	for short.Need <= memory.LongestRecord {
		data, edge, err := w.view(offset+int64(short.Need), viewSize)
		if end := endIn(data); end >= 0 {
			short.Need += memory.Size(end + 1)
			break
		}
		short.Need += memory.Size(len(data))
		if edge != format.More || err != nil {
			break
		}
	}
	return short
}

// storedAs is what a file's own bytes are.
type storedAs uint8

const (
	asText storedAs = iota
	// asPacked has to be decoded from its front, and may then be text or Parquet.
	asPacked
	asParquet
)

// packed reports whether a file has to be decoded from its front.
func (r Rules) packed(file File, opened Bytes) (bool, error) {
	stored, err := r.sniff(file, opened)
	return stored == asPacked, err
}

func (r Rules) sniff(file File, opened Bytes) (storedAs, error) {
	if file.InArchive() || file.Stream {
		return asPacked, nil
	}
	var head [unpack.HeadSize]byte
	n, err := opened.ReadAt(head[:min(file.Size, unpack.HeadSize)], 0)
	if err != nil && err != io.EOF {
		return asText, err
	}
	switch {
	case r.mayBeParquet() && unpack.IsParquet(head[:n]):
		return asParquet, nil
	case r.unpacking(file.Name).Needed(head[:n]):
		return asPacked, nil
	}
	return asText, nil
}

// content returns a file's bytes, up to where it stood when it was listed.
func content(file File, opened Bytes) io.Reader {
	if pipe, ok := opened.(io.Reader); ok && file.Stream {
		return pipe
	}
	return io.NewSectionReader(file.Uncut(opened), 0, file.Size)
}

var errCut = errors.New("the file was cut short or became unreadable while the job ran")

// Uncut fails where a file ends before its size. Check alone would miss that if
// the same bytes have been written again by then.
func (f File) Uncut(opened io.ReaderAt) io.ReaderAt { return uncut{opened, f.Size} }

type uncut struct {
	io.ReaderAt
	size int64
}

func (u uncut) ReadAt(p []byte, offset int64) (int, error) {
	n, err := u.ReaderAt.ReadAt(p, offset)
	if err == io.EOF && offset+int64(n) < u.size {
		return n, errCut
	}
	return n, err
}

// decode returns the text of a file's content.
func (r Rules) decode(file File, content io.Reader, room memory.Size) (io.ReadCloser, error) {
	text, err := r.unpacking(file.Name).NewReader(unzip(file, content), int(room))
	if err != nil {
		return nil, err
	}
	return r.shortenHoles(file, text), nil
}

// unzip undoes the packing of a member of a zip archive.
func unzip(file File, content io.Reader) io.Reader {
	if file.InArchive() {
		return file.Member.NewReader(content)
	}
	return content
}

// Front returns up to size bytes of the text of a file that has to be decoded from
// its front, and whether it is such a one. A fault only makes the text shorter.
func (r Rules) Front(file File, opened Bytes, size int, room memory.Size) (text []byte, packed bool) {
	if packed, _ := r.packed(file, opened); !packed {
		return nil, false
	}
	decoded, err := r.decode(file, content(file, opened), room)
	if err != nil {
		return nil, true
	}
	defer decoded.Close()
	text = make([]byte, size)
	n, _ := io.ReadFull(decoded, text)
	return text[:n], true
}

// isW3C reports whether a plain file is read as a W3C log. Any line of one may
// rename the fields of those after it, so it is read from its front, as an archive is.
func (r Rules) isW3C(file File, opened Bytes) bool {
	if known := detect.KnownFormat(file.Name, r.Reading, r.Needs); known != "" || r.Reading.EveryLine {
		return known == job.W3C && !r.Reading.EveryLine
	}
	const longestHead = 4 * detect.HeadSize
	layout, _, _ := r.layout(file.Name, &readWindow{source: content(file, opened)}, longestHead)
	return layout.Format == job.W3C
}
