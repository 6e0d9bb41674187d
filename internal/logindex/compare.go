package logindex

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
)

// A file that has kept its inode is compared in full with what was indexed of
// it up to a size of comparedWhole, or comparedPerNew times what it has gained.
// That costs little beside starting a run and packing the new lines.
// A thorough update takes a fraction of a second for a file of comparedThoroughly.
const comparedWhole, comparedPerNew, comparedThoroughly = 4 << 20, 8, 1 << 30

// comparer reads files to tell whether they start with what is indexed.
type comparer struct {
	ctx      context.Context
	account  *account
	unpack   unpack.Options
	buffer   *bufio.Reader
	thorough bool
}

// text is a file's decoded bytes, up to where it stood when it was listed.
type text struct {
	*comparer
	file    storage.File
	content io.ReadCloser
	decoder io.ReadCloser // nil for a plain file
	head    sum
	read    sum  // of all before the reader's place
	more    bool // some text follows that
}

func (c *comparer) open(file storage.File) (_ *text, err error) {
	if c.buffer == nil {
		c.buffer = bufio.NewReaderSize(nil, linetime.HeadSize)
	}
	t := &text{comparer: c, file: file}
	if err := t.seek(sum{}); err != nil {
		return nil, err
	}
	options := c.unpack
	options.AsIs = true // a task refuses what is not text
	head, err := c.buffer.Peek(max(headSize, unpack.HeadSize))
	if file.InArchive() || options.Needed(head) {
		head, _ = c.buffer.Peek(c.buffer.Buffered())
		stored := io.MultiReader(bytes.NewReader(bytes.Clone(head)), t.content)
		if file.InArchive() {
			stored = file.Member.NewReader(stored)
		}
		if t.decoder, err = options.NewReader(stored, c.account.window()); err == nil {
			c.buffer.Reset(t.decoder)
			head, err = c.buffer.Peek(headSize)
		}
	}
	if err = t.explain(err); err != nil {
		t.close()
		return nil, err
	}
	t.head = headOf(head)
	return t, nil
}

func (t *text) close() {
	for _, opened := range [...]io.ReadCloser{t.decoder, t.content} {
		if opened != nil {
			_ = opened.Close()
		}
	}
	t.decoder, t.content = nil, nil
}

func (t *text) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s: %w", t.file.Name, err)
}

// seek takes the front of a plain file to be what known stands for.
func (t *text) seek(known sum) error {
	t.close()
	content, err := contentFrom(t.ctx, t.file, known.size)
	if err == nil {
		t.content, t.read = content, known
		t.buffer.Reset(content)
	}
	return err
}

func contentFrom(ctx context.Context, file storage.File, offset int64) (io.ReadCloser, error) {
	if file.Remote() {
		return file.ReadFrom(ctx, offset)
	}
	f, err := file.Open()
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(f, file.Member.Offset+offset, file.Size-offset), f}, nil
}

// readTo reads on to an offset, or to the end if that comes first.
func (t *text) readTo(offset int64) error {
	for t.read.size < offset {
		if t.ctx.Err() != nil {
			return context.Cause(t.ctx)
		}
		piece, err := t.buffer.Peek(int(min(offset-t.read.size, int64(t.buffer.Size()))))
		t.read = t.read.with(piece)
		if _, _ = t.buffer.Discard(len(piece)); err != nil {
			t.more = false
			return t.explain(err)
		}
	}
	next, err := t.buffer.Peek(1)
	t.more = len(next) > 0
	return t.explain(err)
}

// verdict is how a file stands to the origin that it was last seen as.
type verdict struct{ same, more, packed bool }

// holds compares a file with an origin that was last seen in it. Of a large plain
// file that was renamed or has grown a little, it reads only the first line and
// the end of what was indexed.
func (c *comparer) holds(file storage.File, o *origin) (v verdict, err error) {
	if o.isUntouched(file) {
		return verdict{same: true, packed: o.packed}, nil
	}
	if file.Size == o.size && (o.packed || o.all.size == o.size) && !o.isLong() && !o.isDated() && isWrittenAnew(file, o) {
		return verdict{}, nil // as by each run of a job that always says the same
	}
	if file.Size == o.size && isWrittenSince(file, o) {
		return c.compare(file, o, o.size) // no append did that
	}
	inFull := max(comparedWhole, comparedPerNew*(file.Size-o.size))
	if c.thorough && file.Size != o.size {
		inFull = max(inFull, comparedThoroughly)
	}
	return c.compare(file, o, inFull)
}

// isUntouched reports whether a file is surely as it was when seen as o.
func (o *origin) isUntouched(file storage.File) bool {
	return o.settled && o.id == file.ID && o.version == file.Version && o.size == file.Size
}

// isWrittenSince reports whether a file may have been written to since it was seen as o.
func isWrittenSince(file storage.File, o *origin) bool {
	if file.Remote() {
		return true
	}
	info, err := os.Stat(file.Name)
	return err != nil || info.ModTime().UnixNano() > o.id.Changed
}

// isWrittenAnew reports whether a file has surely been written to since it was seen as o.
func isWrittenAnew(file storage.File, o *origin) bool {
	if file.Remote() || file.InArchive() {
		return false
	}
	info, err := os.Stat(file.Name)
	return err == nil && o.id.Changed < info.ModTime().UnixNano() && info.ModTime().UnixNano() <= file.ID.Changed
}

func (c *comparer) compare(file storage.File, o *origin, inFull int64) (v verdict, err error) {
	t, err := c.open(file)
	if err != nil {
		return v, err
	}
	defer t.close()
	if o.whole.size > 0 && t.head != o.head || t.decoder == nil && file.Size < o.all.size {
		return v, nil
	}
	if t.decoder == nil && o.whole.size > inFull {
		if err := t.seek(o.older); err != nil {
			return v, err
		}
	}
	err = t.readTo(o.all.size)
	return verdict{t.read == o.all, t.more, t.decoder != nil}, err
}

func errChanged(file *storage.File) error {
	return fmt.Errorf("%s was rewritten while it was indexed; nothing was added, so run again", file.Name)
}

// checkSources fails unless each file was read to its end, and is still what was read.
func (u *Update) checkSources() error {
	for _, s := range u.sources {
		o := s.origin
		if o.stream || o.packed {
			continue
		}
		if s.next != s.file.Size {
			return errChanged(s.file)
		}
		if s.file.Remote() {
			continue // reading it has checked its version
		}
		// A log that was cut and has grown past its old size shows only in its
		// contents. One that has moved or is shorter now was still whole when read.
		now, err := lookAt(*s.file)
		if err != nil || now.ID == s.file.ID || inodeOf(now) != inodeOf(*s.file) || now.Size < s.file.Size {
			continue
		}
		if v, err := u.comparer.compare(now, o, 0); err != nil {
			return err
		} else if !v.same {
			return errChanged(s.file)
		}
	}
	return nil
}
