package remote

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/minio/minio-go/v7"
)

// Kept is a finished file of a directory that was not published, as a plain value.
// The store has checked its bytes, and what identifies them is noted here.
type Kept struct {
	Slot
	// In S3: the checksums of the upload's pieces, and the markKey that it was started with.
	Pieces []string
	Mark   string
	// In HDFS:
	ID             uint64
	Size, Modified int64
}

// Keeper is the side of a directory's Output that lets its files serve a later job.
type Keeper interface {
	// Keep takes a flushed file out of the directory, so that Release spares it.
	// HDFS moves it to the folder of the given name, beside the directory.
	Keep(name, folder string) (Kept, error)
	// Holds reports whether the store has the file as it was kept.
	Holds(Kept) bool
	// Reclaim puts a kept file in the directory. It may come after later files.
	Reclaim(name string, kept Kept) error
}

// DropKept removes files that were kept for the directory at url, as far as it can.
func DropKept(url, folder string, files []Kept) {
	s, at, err := reach(url)
	if err != nil {
		return
	}
	switch s := s.(type) {
	case *cluster:
		ctx, cancel := context.WithTimeout(context.Background(), cleanupLimit)
		defer cancel()
		_ = s.do(ctx, func(client *hdfs.Client) error { return client.RemoveAll(path.Join(path.Dir(at.hdfsPath()), folder)) })
	case *bucket:
		var unwanted []*upload
		for _, kept := range files {
			unwanted = append(unwanted, &upload{key: kept.Path, id: kept.Upload})
		}
		u := &s3Output{bucket: s}
		u.sends.SetLimit(sendsAtOnce)
		u.discardAll(unwanted)
	}
}

func (a *hdfsOutput) Keep(name, folder string) (Kept, error) {
	to := path.Join(path.Dir(a.target), folder, name)
	err := a.move(path.Join(a.dir, name), to, func(client *hdfs.Client) error { return client.MkdirAll(path.Dir(to), 0o700) })
	if err != nil {
		return Kept{}, err
	}
	return a.describe(to)
}

// move renames a file or directory once prepare has passed. It may be tried again after its answer was lost.
func (a *hdfsOutput) move(from, to string, prepare func(*hdfs.Client) error) error {
	moving, err := a.describe(from)
	if err != nil {
		return err
	}
	return a.cluster.do(a.ctx, func(client *hdfs.Client) error {
		if there, err := client.Stat(to); err == nil && statusOf(there).GetFileId() == moving.ID {
			return nil
		}
		if err := prepare(client); err != nil {
			return err
		}
		return client.Rename(from, to)
	})
}

func (a *hdfsOutput) describe(name string) (Kept, error) {
	info, err := a.cluster.info(a.ctx, name)
	if err != nil {
		return Kept{}, err
	}
	return Kept{Slot: Slot{Path: name}, ID: statusOf(info).GetFileId(), Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

func (a *hdfsOutput) Holds(kept Kept) bool {
	now, err := a.describe(kept.Path)
	return err == nil && now.ID == kept.ID && now.Size == kept.Size && now.Modified == kept.Modified
}

func (a *hdfsOutput) Reclaim(name string, kept Kept) error {
	return a.move(kept.Path, path.Join(a.dir, name), func(*hdfs.Client) error { return nil })
}

// Keep leaves the upload as it is: unfinished, and so unseen.
func (u *s3Output) Keep(name, _ string) (Kept, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := context.Cause(u.ctx); err != nil {
		return Kept{}, err
	}
	at := slices.IndexFunc(u.files, func(file *upload) bool { return file.key == u.at.path+name })
	file := u.files[at]
	u.files = slices.Delete(u.files, at, at+1)
	return Kept{Slot: Slot{Path: file.key, Upload: file.id}, Mark: file.mark, Pieces: file.pieces()}, nil
}

func (u *s3Output) Holds(kept Kept) bool {
	var pieces []string
	for page := (minio.ListObjectPartsResult{IsTruncated: true}); page.IsTruncated; {
		after := page.NextPartNumberMarker
		err := u.bucket.do(u.ctx, func() (err error) {
			page, err = u.bucket.client().ListObjectParts(u.ctx, u.bucket.name, kept.Path, kept.Upload, after, 1000)
			return err
		})
		if err != nil {
			return false
		}
		for _, piece := range page.ObjectParts {
			pieces = append(pieces, unquoted(piece.ETag))
		}
	}
	return slices.EqualFunc(pieces, kept.Pieces, func(listed, sent string) bool { return listed == unquoted(sent) })
}

func unquoted(etag string) string { return strings.Trim(etag, `"`) }

func (u *s3Output) Reclaim(_ string, kept Kept) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	file := &upload{key: kept.Path, id: kept.Upload, mark: kept.Mark}
	for _, etag := range kept.Pieces {
		file.etags = append(file.etags, &etag)
	}
	u.files = append(u.files, file)
	return nil
}
