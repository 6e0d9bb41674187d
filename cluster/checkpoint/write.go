package checkpoint

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"mrx/internal/output/publish"
)

const (
	mostWriters = 8
	writeBuffer = 128 << 10
	// Tasks go on while their pieces are synced, as far as mostUnsynced bytes, which
	// a kill would lose. A piece counts as leastUnsynced or more, since it holds a descriptor.
	mostUnsynced  = 16 << 20
	leastUnsynced = mostUnsynced / 16
)

// A WriteError says that the directory cannot take a piece.
type WriteError struct {
	path string
	err  error
}

func (e *WriteError) Error() string {
	return fmt.Sprintf("cannot write to --checkpoint %s: %v", e.path, e.err)
}

func (e *WriteError) Unwrap() error { return e.err }

// write has fill write a draft, which gets the piece's name once it is on the disk.
func (d *directory) write(ctx context.Context, n name, fill func(*pieceWriter) error) error {
	if err := d.failure(); err != nil {
		return err
	}
	if err := d.writers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer d.writers.Release(1)
	file, err := d.disk.Create(d.pathOf(n)+draftMark+strconv.FormatInt(d.drafts.Add(1), 10), 0o600)
	if err != nil {
		return &WriteError{d.path, err}
	}
	w := &pieceWriter{buffer: bufio.NewWriterSize(io.NewOffsetWriter(diskFile{d.disk, file}, 0), writeBuffer)}
	err = fill(w)
	// The buffer remembers the disk's error, however fill has worded it.
	if unwritten := w.buffer.Flush(); unwritten != nil {
		err = &WriteError{d.path, unwritten}
	}
	weight := min(max(w.size, leastUnsynced), mostUnsynced)
	if err == nil {
		err = d.unsynced.Acquire(ctx, weight)
	}
	if err != nil {
		drop(file)
		return err
	}
	d.syncing.Go(func() {
		defer d.unsynced.Release(weight)
		d.commit(file, n)
	})
	return nil
}

func (d *directory) commit(draft *os.File, n name) {
	err := d.disk.Sync(draft)
	if err == nil {
		err = d.disk.Rename(draft.Name(), d.pathOf(n))
	}
	if err != nil {
		drop(draft)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.failed = cmp.Or[error](d.failed, &WriteError{d.path, err})
		return
	}
	_ = draft.Close() // it is synced
	d.noteServed(n)
}

// drop leaves a draft that it cannot remove to the next job.
func drop(draft *os.File) {
	_ = draft.Close()
	_ = os.Remove(draft.Name())
}

func (d *directory) failure() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failed
}

// wait returns when all pieces count. A crash may still undo their names, which only loses them.
func (d *directory) wait() error {
	d.syncing.Wait()
	return d.failure()
}

// pieceWriter counts what it writes.
type pieceWriter struct {
	buffer *bufio.Writer
	size   int64
}

func (w *pieceWriter) Write(p []byte) (int, error) {
	n, err := w.buffer.Write(p)
	w.size += int64(n)
	return n, err
}

type diskFile struct {
	disk publish.Disk
	file *os.File
}

func (f diskFile) WriteAt(p []byte, offset int64) (int, error) {
	return f.disk.WriteAt(f.file, p, offset)
}
