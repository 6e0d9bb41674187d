package remote

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"mrx/internal/scratch"
)

const (
	// S3 takes at most mostPieces for an object. They start at firstPiece bytes
	// and double every piecesOfASize, which reaches past 5 TB.
	mostPieces    = 10_000
	firstPiece    = 8 << 20
	piecesOfASize = 1000
	// sendsAtOnce is how many requests run side by side.
	sendsAtOnce = 4
	// markKey is the metadata by which a job knows its own objects.
	markKey = "Mrx-Output"
)

// uploads is an Output in S3. Each file is a multipart upload, which is unseen
// until it is completed, and none is completed before Publish. A piece waits in
// a scratch file, so that memory does not grow with the object.
type uploads struct {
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
	piece     *os.File // nil between pieces
	filled    int64
	published bool
}

type upload struct {
	key, id string
	etags   []*string // one for each piece, set when it has been sent
	// completing is set once the object may have appeared.
	completing bool
}

func (b *bucket) create(at location, directory bool, space *scratch.Space) (Output, error) {
	u := &uploads{bucket: b, at: at, directory: directory, space: space, mark: rand.Text()}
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

func (u *uploads) checkTarget() error {
	dir := u.at.asDirectory()
	if !u.directory && u.at.path == dir.path {
		return errIsDirectory
	}
	keys, err := u.bucket.firstKeys(u.ctx, dir.path)
	switch {
	case !u.directory && len(keys) > 0:
		return errIsDirectory
	case !u.directory && !isPassing(err):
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

func (u *uploads) start(key string) (*upload, error) {
	file := &upload{key: key}
	options := minio.PutObjectOptions{UserMetadata: map[string]string{markKey: u.mark}}
	return file, u.bucket.do(u.ctx, func() (err error) {
		file.id, err = u.bucket.client.NewMultipartUpload(u.ctx, u.bucket.name, key, options)
		return err
	})
}

func (u *uploads) Next(name string) (io.Writer, error) {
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

func (u *uploads) Write(p []byte) (written int, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	file := u.files[len(u.files)-1]
	for written < len(p) && u.ctx.Err() == nil {
		if len(file.etags) == mostPieces {
			return written, errors.New("it is too large for one S3 object; give more --parts")
		}
		if u.piece == nil {
			if u.piece, err = u.space.Create(); err != nil {
				return written, err
			}
		}
		size := int64(firstPiece) << (len(file.etags) / piecesOfASize)
		n, err := u.piece.Write(p[written:][:min(int64(len(p)-written), size-u.filled)])
		written += n
		if err != nil {
			u.cancel(fmt.Errorf("%w; name another directory with --tmp", err))
		} else if u.filled += int64(n); u.filled == size {
			u.sendPiece()
		}
	}
	return written, context.Cause(u.ctx)
}

// sendPiece starts to send the current piece, as soon as few enough are under way.
func (u *uploads) sendPiece() {
	file, piece, size, etag := u.files[len(u.files)-1], u.piece, u.filled, new(string)
	u.piece, u.filled = nil, 0
	file.etags = append(file.etags, etag)
	number := len(file.etags)
	u.sends.Go(func() (err error) {
		defer func() { _ = piece.Close() }() // which removes it
		if *etag, err = u.send(file, number, piece, size); err != nil {
			u.cancel(err)
		}
		return nil
	})
}

func (u *uploads) send(file *upload, number int, piece *os.File, size int64) (etag string, err error) {
	sum := md5.New()
	if _, err := io.Copy(sum, io.NewSectionReader(piece, 0, size)); err != nil {
		return "", err
	}
	options := minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(sum.Sum(nil)), DisableContentSha256: true}
	err = u.bucket.do(u.ctx, func() error {
		// Without Seek, the client cannot rewind a body that is still being sent.
		body := struct{ io.Reader }{io.NewSectionReader(piece, 0, size)}
		part, err := u.bucket.client.PutObjectPart(u.ctx, u.bucket.name, file.key, file.id, number, body, size, options)
		etag = part.ETag
		return err
	})
	return etag, err
}

func (u *uploads) Flush() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.piece != nil {
		u.sendPiece()
	}
	_ = u.sends.Wait() // a failure cancels
	return context.Cause(u.ctx)
}

func (u *uploads) Publish() error {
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

func (u *uploads) complete(file *upload) error {
	pieces := make([]minio.CompletePart, len(file.etags))
	for i, etag := range file.etags {
		pieces[i] = minio.CompletePart{PartNumber: i + 1, ETag: *etag}
	}
	file.completing = true
	err := u.bucket.do(u.ctx, func() error {
		_, err := u.bucket.client.CompleteMultipartUpload(u.ctx, u.bucket.name, file.key, file.id, pieces, minio.PutObjectOptions{})
		return err
	})
	if err != nil && !isPassing(err) && u.owns(u.ctx, file.key) {
		return nil // an earlier try worked, and its answer was lost
	}
	return err
}

// owns reports whether this job wrote the object.
func (u *uploads) owns(ctx context.Context, key string) bool {
	info, err := u.bucket.head(ctx, key)
	return err == nil && info.UserMetadata[markKey] == u.mark
}

func (u *uploads) Release() {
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
	// The last file first, since it may vouch for the others.
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	for i := len(u.files) - 1; i >= 0; i-- {
		u.sends.Go(func() error {
			if !u.discard(ctx, u.files[i]) {
				giveUp()
			}
			return nil
		})
	}
	_ = u.sends.Wait() // the job's own error is the one to report
}

// discard aborts an upload or removes its object, and reports whether the store answered.
func (u *uploads) discard(ctx context.Context, file *upload) bool {
	ctx, cancel := context.WithTimeout(ctx, cleanupLimit)
	defer cancel()
	b := u.bucket
	err := b.do(ctx, func() error { return b.client.AbortMultipartUpload(ctx, b.name, file.key, file.id) })
	// A lone file that has appeared is whole, and the old one is gone.
	if u.directory && file.completing && u.owns(ctx, file.key) {
		err = b.do(ctx, func() error { return b.client.RemoveObject(ctx, b.name, file.key, minio.RemoveObjectOptions{}) })
	}
	return ctx.Err() == nil && !isPassing(err)
}
