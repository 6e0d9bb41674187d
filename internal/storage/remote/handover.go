package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/colinmarc/hdfs/v2"

	"mrx/internal/storage/scratch"
)

// A Slot is where one attempt, in any process, may write one file of an Output. Its name is
// new and cannot be guessed, so whoever can fill it has reached the very same store.
type Slot struct {
	URL    string // anything in the store
	Path   string // in HDFS, or the key in S3
	Upload string // in S3
}

// Handover is the side of a directory's Output that lets other processes write its files.
type Handover interface {
	Keeper
	// NewSlot may be called from any goroutine. It leaves the URL to its caller.
	NewSlot(name string) (Slot, error)
	// Check fails if the store does not show what Fill has written.
	Check(slot Slot, size int64) error
	// Take makes a filled slot the next file, in place of Next.
	Take(name string, slot Slot, pieces []string) error
	// DropSlots removes the others. It must come before Publish.
	DropSlots() error
}

// Fill writes a slot's file, and returns what Take needs to know of it. What a failure
// leaves is for the Output to remove, as it would be had this process died.
func Fill(ctx context.Context, slot Slot, space *scratch.Space, write func(io.Writer) error) (pieces []string, _ error) {
	s, _, err := reach(slot.URL)
	if err != nil {
		return nil, err
	}
	return s.fill(ctx, slot, space, write)
}

// slotFolder holds an hdfsOutput's slots. Fill makes no folder, so a late attempt brings none back.
const slotFolder = ".attempts"

func (a *hdfsOutput) NewSlot(string) (Slot, error) {
	folder := path.Join(a.dir, slotFolder)
	return Slot{Path: path.Join(folder, rand.Text())}, a.cluster.do(a.ctx, func(client *hdfs.Client) error {
		// MkdirAll would bring back a staging directory that was swept.
		if _, err := client.Stat(a.dir); err != nil {
			return err
		}
		return client.MkdirAll(folder, 0o777&^a.cluster.umask)
	})
}

func (c *cluster) fill(ctx context.Context, slot Slot, _ *scratch.Space, write func(io.Writer) error) ([]string, error) {
	a := &hdfsOutput{cluster: c, directory: true, dir: path.Dir(slot.Path), ctx: ctx}
	defer a.dropSession()
	w, err := a.Next(path.Base(slot.Path))
	if err == nil {
		err = write(w)
	}
	if err != nil {
		return nil, err
	}
	return nil, a.Flush()
}

var errOtherUser = errors.New("a peer wrote as another user")

func (a *hdfsOutput) Check(slot Slot, size int64) error {
	dir, err := a.cluster.info(a.ctx, a.dir)
	if err != nil {
		return err
	}
	switch file, err := a.cluster.info(a.ctx, slot.Path); {
	case err != nil:
		return err
	case file.Size() != size:
		return fmt.Errorf("HDFS holds %d of the %d bytes that a peer wrote", file.Size(), size)
	case statusOf(file).GetOwner() != statusOf(dir).GetOwner():
		return errOtherUser
	}
	return nil
}

func (a *hdfsOutput) Take(name string, slot Slot, _ []string) error {
	final := path.Join(a.dir, name)
	return a.move(slot.Path, final, func(client *hdfs.Client) error {
		// This fails if the staging directory was swept, which MkdirAll would bring back.
		if err := client.Chmod(slot.Path, 0o666&^a.cluster.umask); err != nil {
			return err
		}
		return client.MkdirAll(path.Dir(final), 0o777&^a.cluster.umask)
	})
}

func (a *hdfsOutput) DropSlots() error {
	return a.cluster.do(a.ctx, func(client *hdfs.Client) error { return client.RemoveAll(path.Join(a.dir, slotFolder)) })
}

// NewSlot starts the upload here, so that it can be aborted whatever becomes of its writer.
func (u *s3Output) NewSlot(name string) (Slot, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	file, err := u.start(u.at.path + name)
	if err != nil {
		return Slot{}, err
	}
	u.slots[file.id] = file
	return Slot{Path: file.key, Upload: file.id}, nil
}

func (b *bucket) fill(ctx context.Context, slot Slot, space *scratch.Space, write func(io.Writer) error) (pieces []string, err error) {
	file := &upload{key: slot.Path, id: slot.Upload}
	u := &s3Output{bucket: b, space: space, files: []*upload{file}}
	u.ctx, u.cancel = context.WithCancelCause(ctx)
	defer u.cancel(nil)
	u.sends.SetLimit(sendsAtOnce)
	// An empty file, too, needs a piece.
	if u.piece, err = space.Create(); err != nil {
		return nil, err
	}
	if err = write(u); err != nil {
		u.cancel(err)
	}
	if err = cmp.Or(err, u.Flush()); err != nil {
		return nil, err
	}
	return file.pieces(), nil
}

// Check leaves it to the completion of the upload, which names every piece by its checksum.
func (*s3Output) Check(Slot, int64) error { return nil }

func (u *s3Output) Take(_ string, slot Slot, pieces []string) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	file := u.slots[slot.Upload]
	delete(u.slots, slot.Upload)
	for _, etag := range pieces {
		file.etags = append(file.etags, &etag)
	}
	u.files = append(u.files, file)
	return nil
}

// DropSlots does not fail, since an upload that stays is never seen.
func (u *s3Output) DropSlots() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.discardAll(u.takeSlots())
	return nil
}

func (u *s3Output) takeSlots() []*upload {
	defer clear(u.slots)
	return slices.Collect(maps.Values(u.slots))
}
