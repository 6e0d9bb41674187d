package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
)

var errChanged = errors.New("it was changed or removed while the job ran")

// Open returns a file's bytes from offset up to its listed size. The reader
// connects at its first Read, fills the caller's buffer directly, resumes after
// transient errors, and fails if the file is no longer as listed.
func Open(ctx context.Context, file Entry, offset int64) (io.ReadCloser, error) {
	return OpenRange(ctx, file, offset, file.Size)
}

// OpenRange is Open for the bytes before end, beyond which S3 is asked for nothing.
func OpenRange(ctx context.Context, file Entry, offset, end int64) (io.ReadCloser, error) {
	s, at, err := reach(file.URL)
	if err != nil {
		return nil, at.blame(err)
	}
	return &reader{ctx: ctx, store: s, at: at, file: file, offset: offset, end: min(end, file.Size)}, nil
}

type reader struct {
	ctx    context.Context
	store  store
	at     location
	file   Entry
	offset int64
	end    int64
	body   io.ReadCloser // nil when not connected
}

func (r *reader) Read(p []byte) (n int, err error) {
	left := r.end - r.offset
	if left <= 0 {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), left)]
	err = r.store.retries().retry(r.ctx, func() (err error) {
		n, err = r.readOnce(p)
		return err
	})
	r.offset += int64(n)
	return n, r.at.blame(err)
}

func (r *reader) readOnce(p []byte) (n int, err error) {
	if r.body == nil {
		if r.body, err = r.store.read(r.ctx, r.at, r.file, r.offset, r.end); err != nil {
			return 0, err
		}
	}
	if n, err = r.body.Read(p); err == nil {
		return n, nil
	}
	_ = r.Close() // the next read connects again
	if n > 0 {
		return n, nil
	}
	// Not wrapped: a caller must not take a broken connection for the file's end.
	return 0, transientError{fmt.Errorf("the transfer broke off at byte %d: %s", r.offset, err.Error())}
}

func (r *reader) Close() error {
	if r.body != nil {
		_ = r.body.Close() // only read
		r.body = nil
	}
	return nil
}
