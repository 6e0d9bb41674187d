package checkpoint

import (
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

// A filler writes a piece, and returns its size.
type filler func(io.WriterAt) (int64, error)

// write has fill write a draft, which gets the piece's name once it is on the disk.
func (d *directory) write(ctx context.Context, n name, fill filler) error {
	if err := d.writers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer d.writers.Release(1)
	file, size, err := d.draft(n, fill)
	if err != nil {
		return err
	}
	weight := min(max(size, leastUnsynced), mostUnsynced)
	if err := d.unsynced.Acquire(ctx, weight); err != nil {
		drop(file)
		return err
	}
	d.syncing.Go(func() {
		defer d.unsynced.Release(weight)
		d.commit(file, n)
	})
	return nil
}

func (d *directory) draft(n name, fill filler) (*os.File, int64, error) {
	if err := d.failure(); err != nil {
		return nil, 0, err
	}
	file, err := d.disk.Create(d.pathOf(n)+draftMark+strconv.FormatInt(d.drafts.Add(1), 10), 0o600)
	if err != nil {
		return nil, 0, &WriteError{d.path, err}
	}
	w := &draftWriter{disk: d.disk, file: file}
	size, err := fill(w)
	if w.err != nil {
		err = &WriteError{d.path, w.err}
	}
	if err != nil {
		drop(file)
	}
	return file, size, err
}

func (d *directory) commit(draft *os.File, n name) {
	err := d.disk.Sync(draft)
	if err == nil {
		err = d.disk.Rename(draft.Name(), d.pathOf(n))
	}
	if err != nil {
		drop(draft)
		d.fail(&WriteError{d.path, err})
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

func (d *directory) fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failed = cmp.Or(d.failed, err)
}

func (d *directory) failure() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failed
}

// wait returns when all pieces count. A crash may still undo their names, which only loses them.
func (d *directory) wait() error {
	d.syncing.Wait()
	d.marking.Wait()
	return d.failure()
}

// draftWriter remembers the disk's error, however its caller words that.
type draftWriter struct {
	disk publish.Disk
	file *os.File
	err  error
}

func (w *draftWriter) WriteAt(p []byte, offset int64) (int, error) {
	n, err := w.disk.WriteAt(w.file, p, offset)
	w.err = cmp.Or(w.err, err)
	return n, err
}
