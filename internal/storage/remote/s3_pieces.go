package remote

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/minio/minio-go/v7"

	"mrx/internal/storage/scratch"
)

const (
	// S3 takes at most mostPieces for an object. They start at firstPiece bytes
	// and double every piecesOfASize, which reaches past 5 TB.
	mostPieces    = 10_000
	firstPiece    = 8 << 20
	piecesOfASize = 1000
)

func (u *s3Output) Write(p []byte) (written int, err error) {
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
			u.cancel(fmt.Errorf("writing to scratch space (--tmp): %w", err))
		} else if u.filled += int64(n); u.filled == size {
			u.sendPiece()
		}
	}
	return written, context.Cause(u.ctx)
}

// sendPiece starts to send the current piece, as soon as few enough are under way.
func (u *s3Output) sendPiece() {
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

func (u *s3Output) send(file *upload, number int, piece *scratch.File, size int64) (etag string, err error) {
	sum := md5.New()
	if _, err := io.Copy(sum, io.NewSectionReader(piece, 0, size)); err != nil {
		return "", err
	}
	options := minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(sum.Sum(nil)), DisableContentSha256: true}
	err = u.bucket.do(u.ctx, func() error {
		// Without Seek, the client cannot rewind a body that is still being sent.
		body := struct{ io.Reader }{io.NewSectionReader(piece, 0, size)}
		part, err := u.bucket.client().PutObjectPart(u.ctx, u.bucket.name, file.key, file.id, number, body, size, options)
		etag = part.ETag
		return err
	})
	return etag, err
}

func (u *s3Output) Flush() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.piece != nil {
		u.sendPiece()
	}
	_ = u.sends.Wait() // a failure cancels
	return context.Cause(u.ctx)
}
