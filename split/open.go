package split

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
	"mrx/internal/storage/decoding"
	"mrx/internal/storage/unpack"
)

// File is one input and where it lies.
type File struct {
	storage.File
	// Index is its place among the files of its input, from 0.
	Index int
	// Peer, from 1, is the peer on whose own disk it lies, or 0 for a file that
	// the coordinator reaches.
	Peer int
	// Grew says that the file had grown by the time that it was copied for the job.
	Grew bool
}

// Bytes is an opened input. An *os.File is mapped; anything else is read from
// front to end, with a jump now and then.
type Bytes = storage.ReaderAtCloser

// Opener reaches the bytes of a piece's file.
type Opener func(context.Context, Piece) (Bytes, error)

// Open is the Opener for local files and remote stores.
func Open(ctx context.Context, piece Piece) (Bytes, error) {
	file := piece.File
	if file.Remote() {
		return &sequential{
			from:   func(offset int64) (io.ReadCloser, error) { return file.ReadFrom(ctx, offset) },
			ranges: ranges{ctx, file.File},
		}, nil
	}
	opened, err := file.Open()
	if err != nil {
		return nil, err
	}
	return file.Within(opened), nil
}

// Within returns the bytes of a file, given those of what holds it on disk.
func (f File) Within(opened *os.File) Bytes {
	if !f.InArchive() {
		return opened
	}
	return member{io.NewSectionReader(opened, f.Member.Offset, f.Size), opened}
}

// member is the stored bytes of a file in a zip archive.
type member struct {
	io.ReaderAt
	archive *os.File
}

func (m member) Close() error { return m.archive.Close() }

// Verify fails if a local file was cut or rewritten while it was read.
func (f File) Verify(opened io.ReaderAt) error {
	switch local := opened.(type) {
	case *os.File:
		return f.Check(local)
	case member:
		return f.Check(local.archive)
	}
	return nil
}

// Sequential reads through streams, starting a new one wherever a read does not
// follow the one before.
func Sequential(from func(offset int64) (io.ReadCloser, error)) Bytes { return &sequential{from: from} }

type sequential struct {
	from   func(offset int64) (io.ReadCloser, error)
	ranges io.ReaderAt // or nil; see byRanges
	stream io.ReadCloser
	offset int64
	// head is kept because it is read twice: to know an archive, and as data.
	head []byte
}

func (s *sequential) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < int64(len(s.head)) {
		n = copy(p, s.head[offset:])
		if n == len(p) {
			return n, nil
		}
	}
	offset += int64(n)
	if s.stream == nil || offset != s.offset {
		if err := s.Close(); err != nil {
			return n, err
		}
		stream, err := s.from(offset)
		if err != nil {
			return n, err
		}
		s.stream, s.offset = stream, offset
	}
	read, err := decoding.Fill(s.stream, p[n:])
	n, s.offset = n+read, s.offset+int64(read)
	if offset == 0 {
		s.head = append(s.head, p[:min(n, unpack.HeadSize)]...)
	}
	return n, err
}

func (s *sequential) Close() error {
	stream := s.stream
	s.stream = nil
	if stream == nil {
		return nil
	}
	return stream.Close()
}

// byRanges returns the bytes of a file for reading here and there: a store is
// then asked for just what is read, and not for all that follows.
func byRanges(opened Bytes) io.ReaderAt {
	if s, ok := opened.(*sequential); ok && s.ranges != nil {
		_ = s.Close() // only read
		return s.ranges
	}
	return opened
}

type ranges struct {
	ctx  context.Context
	file storage.File
}

func (r ranges) ReadAt(p []byte, offset int64) (int, error) {
	stream, err := r.file.ReadRange(r.ctx, offset, offset+int64(len(p)))
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	return io.ReadFull(stream, p)
}

// Touch reads the head of an input, which shows whether it can be read at all.
func Touch(opened Bytes) error {
	if _, err := opened.ReadAt(make([]byte, unpack.HeadSize), 0); err != io.EOF {
		return err
	}
	return nil
}

// Is reports whether the file is the one that info describes.
func (f File) Is(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && !f.Remote() && f.ID.Inode == stat.Ino && f.ID.Device == uint64(stat.Dev) //nolint:unconvert // it is narrower on macOS
}

// OpenText returns the lines of a whole file, unpacked within room bytes.
func (r Rules) OpenText(ctx context.Context, file storage.File, room memory.Size) (io.ReadCloser, error) {
	in := File{File: file}
	opened, err := Open(ctx, Piece{File: in})
	if err != nil {
		return nil, err
	}
	options := r.unpacking(file.Name)
	options.KeepMark, options.Parquet = true, false
	source := unzip(in, content(in, opened))
	if _, local := opened.(*os.File); local && !file.Stream {
		if packed, _ := r.packed(in, opened); !packed {
			source = wholeLines(in, opened, r.newline())
		}
	}
	text, err := options.NewReader(source, int(room))
	if err != nil {
		opened.Close()
		return nil, err
	}
	return &wholeText{text, in, opened}, nil
}

func (r Rules) newline() byte {
	if r.Reading.ZeroEnded {
		return 0
	}
	return '\n'
}

type wholeText struct {
	io.ReadCloser
	file   File
	opened Bytes
}

func (t *wholeText) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	if err != nil {
		return n, cmp.Or(t.file.Verify(t.opened), err)
	}
	return n, err
}

func (t *wholeText) Close() error { return errors.Join(t.ReadCloser.Close(), t.opened.Close()) }
