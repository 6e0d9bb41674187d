package remote

import (
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"mrx/internal/storage/scratch"
)

const (
	// sendsAtOnce is how many requests run side by side.
	sendsAtOnce = 4
	// markKey is the metadata by which a job knows its own objects.
	markKey = "Mrx-Output"
)

// s3Output is an Output in S3. Each file is a multipart upload, which is unseen
// until it is completed, and none is completed before Publish. A piece waits in
// a scratch file, so that memory does not grow with the object.
type s3Output struct {
	bucket    *bucket
	at        location
	directory bool
	space     *scratch.Space
	mark      string
	ctx       context.Context
	cancel    context.CancelCauseFunc // with the first failure
	sends     errgroup.Group

	mu        sync.Mutex // keeps Release from running beside a write
	files     []*upload
	slots     map[string]*upload // that other processes write, by id
	piece     *scratch.File      // nil between pieces
	filled    int64
	published bool
}

type upload struct {
	key, id string
	mark    string    // see markKey
	etags   []*string // one for each piece, set when it has been sent
	// completing is set once the object may have appeared.
	completing bool
}

func (f *upload) pieces() (etags []string) {
	for _, etag := range f.etags {
		etags = append(etags, *etag)
	}
	return etags
}

func (b *bucket) create(at location, directory bool, space *scratch.Space) (Output, error) {
	u := &s3Output{bucket: b, at: at, directory: directory, space: space, mark: rand.Text(), slots: map[string]*upload{}}
	u.ctx, u.cancel = context.WithCancelCause(context.Background())
	u.sends.SetLimit(sendsAtOnce)
	if err := u.checkTarget(); err != nil {
		return nil, err
	}
	// Find out now, not after the job, whether the place can be written.
	key := at.path
	if directory {
		u.at = at.asDirectory()
		key = u.at.path + "_SUCCESS"
	}
	probe, err := u.start(key)
	if err != nil {
		return nil, err
	}
	u.discard(u.ctx, probe)
	return u, nil
}

func (u *s3Output) checkTarget() error {
	dir := u.at.asDirectory()
	if !u.directory && u.at.path == dir.path {
		return errIsDirectory
	}
	keys, err := u.bucket.firstKeys(u.ctx, dir.path)
	switch {
	case !u.directory && len(keys) > 0:
		return errIsDirectory
	case !u.directory && !isTransient(err):
		return nil // writing a file needs no right to list
	case err != nil:
		return err
	}
	for _, key := range keys {
		if key != dir.path {
			return errOccupied(strings.TrimPrefix(key, dir.path))
		}
	}
	if name := strings.TrimSuffix(dir.path, "/"); name != "" {
		if info, err := u.bucket.head(u.ctx, name); err == nil && info.Size > 0 {
			return errIsFile
		}
	}
	return nil
}

func (u *s3Output) start(key string) (*upload, error) {
	file := &upload{key: key, mark: u.mark}
	options := minio.PutObjectOptions{UserMetadata: map[string]string{markKey: u.mark}}
	return file, u.bucket.do(u.ctx, func() (err error) {
		file.id, err = u.bucket.client().NewMultipartUpload(u.ctx, u.bucket.name, key, options)
		return err
	})
}

func (u *s3Output) Next(name string) (io.Writer, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	file, err := u.start(u.at.path + name)
	if err != nil {
		return nil, err
	}
	u.files = append(u.files, file)
	// An empty file, too, needs a piece.
	u.piece, err = u.space.Create()
	return u, err
}

func (u *s3Output) Publish() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.directory {
		if err := u.checkTarget(); err != nil {
			return err
		}
	}
	last := len(u.files) - 1
	for _, file := range u.files[:last] {
		u.sends.Go(func() error { return u.complete(file) })
	}
	err := u.sends.Wait()
	if err == nil {
		err = u.complete(u.files[last])
	}
	u.published = err == nil
	return err
}

func (u *s3Output) complete(file *upload) error {
	pieces := make([]minio.CompletePart, len(file.etags))
	for i, etag := range file.etags {
		pieces[i] = minio.CompletePart{PartNumber: i + 1, ETag: *etag}
	}
	file.completing = true
	err := u.bucket.do(u.ctx, func() error {
		_, err := u.bucket.client().CompleteMultipartUpload(u.ctx, u.bucket.name, file.key, file.id, pieces, minio.PutObjectOptions{})
		return err
	})
	if err != nil && !isTransient(err) && u.owns(u.ctx, file) {
		return nil // an earlier try worked, and its answer was lost
	}
	return err
}

// owns reports whether this job wrote the object.
func (u *s3Output) owns(ctx context.Context, file *upload) bool {
	info, err := u.bucket.head(ctx, file.key)
	return err == nil && info.UserMetadata[markKey] == file.mark
}

func (u *s3Output) Release() {
	u.cancel(fs.ErrClosed)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.piece != nil {
		_ = u.piece.Close() // which removes it
		u.piece = nil
	}
	_ = u.sends.Wait() // nothing is wanted of them
	if u.published {
		return
	}
	u.discardAll(append(u.takeSlots(), u.files...))
}

// discardAll takes the last file first, since it may vouch for the others.
func (u *s3Output) discardAll(files []*upload) {
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	for i := len(files) - 1; i >= 0; i-- {
		u.sends.Go(func() error {
			if !u.discard(ctx, files[i]) {
				giveUp()
			}
			return nil
		})
	}
	_ = u.sends.Wait() // the job's own error is the one to report
}

// discard aborts an upload or removes its object, and reports whether the store answered.
func (u *s3Output) discard(ctx context.Context, file *upload) bool {
	ctx, cancel := context.WithTimeout(ctx, cleanupLimit)
	defer cancel()
	b := u.bucket
	err := b.do(ctx, func() error { return b.client().AbortMultipartUpload(ctx, b.name, file.key, file.id) })
	// A lone file that has appeared is whole, and the old one is gone.
	if u.directory && file.completing && u.owns(ctx, file) {
		err = b.do(ctx, func() error { return b.client().RemoveObject(ctx, b.name, file.key, minio.RemoveObjectOptions{}) })
	}
	return ctx.Err() == nil && !isTransient(err)
}

func (*s3Output) Adopt(string, string) bool { return false }
