package publish

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"mrx/internal/storage"
)

// sharedBlock is the largest page that a machine may have. A cache writes back whole pages,
// and would undo what another machine has written to the same one. So from afar only the whole
// blocks of a stretch are written, and its ends are left to the coordinator.
const sharedBlock = 64 << 10

// SharedFile is unfinished output that other processes can open.
type SharedFile struct {
	Path string
	// Device and Inode identify it on this machine.
	Device, Inode uint64
	// Token, unless it is empty, is a random text at TokenAt that identifies it on others.
	Token   string
	TokenAt int64
}

// IsAside reports whether the path has the name of unfinished output.
func (f SharedFile) IsAside() bool { return strings.HasPrefix(filepath.Base(f.Path), asidePrefix) }

// ShareFile has share offer the destination to other processes, if it is one regular file,
// and with afar set, to other machines too. Nothing may be being written.
func (d *Destination) ShareFile(afar bool, share func(SharedFile)) error {
	r, ok := d.sink.(*replacement)
	if !ok {
		return nil
	}
	path, err := storage.Abs(r.aside.path)
	if err != nil {
		return nil
	}
	shared, err := identify(r.aside.file)
	shared.Path = path
	if err != nil {
		return d.blame(err)
	}
	if !afar || !sharesBlocks(r.aside.file) {
		share(shared)
		return nil
	}
	shared.Token, shared.TokenAt = rand.Text(), r.file.size
	if _, err := r.file.disk.WriteAt(r.aside.file, []byte(shared.Token), shared.TokenAt); err != nil {
		return d.blame(err)
	}
	if err := r.file.syncWritten(); err != nil {
		return d.blame(err)
	}
	share(shared)
	return d.blame(r.aside.file.Truncate(shared.TokenAt))
}

func identify(file *os.File) (SharedFile, error) {
	info, err := file.Stat()
	if err != nil {
		return SharedFile{}, err
	}
	ids := info.Sys().(*syscall.Stat_t)
	return SharedFile{Device: uint64(ids.Dev), Inode: ids.Ino}, nil //nolint:unconvert // it is narrower on macOS
}

// Is reports whether an open file is the shared one, and may be written from here.
func (f SharedFile) Is(file *os.File, afar bool) bool {
	if !afar {
		own, err := identify(file)
		return err == nil && own.Device == f.Device && own.Inode == f.Inode
	}
	found := make([]byte, len(f.Token))
	_, err := file.ReadAt(found, f.TokenAt)
	return err == nil && f.Token != "" && string(found) == f.Token && sharesBlocks(file)
}

// Slot returns the extent's place in the SharedFile.
func (e *Extent) Slot() Slot {
	preallocate(e.place.f.file, e.place.start, e.place.end-e.place.start, true)
	return Slot{Offset: e.place.start, Length: e.place.end - e.place.start, Summed: e.place.f.summed}
}

// Complete writes what another process has left of the extent.
func (e *Extent) Complete(filled Filled) error {
	_, err := e.Write(filled.Head)
	if err == nil {
		e.place.at += filled.Size - int64(len(filled.Head)+len(filled.Tail))
		_, err = e.Write(filled.Tail)
	}
	e.place.sum = filled.Sum
	return err
}

func (f Filler) fillStretch(filled *Filled, write func(io.Writer) error) error {
	start, end := filled.Offset, filled.Offset+filled.Length
	if filled.Afar {
		start = min(end, (start+sharedBlock-1)&^(sharedBlock-1))
		end = max(start, end&^(sharedBlock-1))
	}
	file := &diskFile{disk: System{}, file: f.Shared}
	w := &trimmer{filled: filled, head: start - filled.Offset, middle: &extent{f: file, start: start, at: start, end: end}}
	err := write(w)
	if err == nil && int64(len(filled.Head)+len(filled.Tail))+w.middle.at-start != filled.Length {
		err = errWrongSize
	}
	if filled.Afar && start < end {
		return cmp.Or(err, file.syncWritten()) // the coordinator's sync does not reach this cache
	}
	return err
}

// trimmer writes the middle of a stretch, and holds its ends back.
type trimmer struct {
	filled *Filled
	head   int64
	middle *extent
}

func (t *trimmer) Write(p []byte) (int, error) {
	head := min(int64(len(p)), t.head-int64(len(t.filled.Head)))
	tail := min(int64(len(p)), head+t.middle.end-t.middle.at)
	t.filled.Head, t.filled.Tail = append(t.filled.Head, p[:head]...), append(t.filled.Tail, p[tail:]...)
	if len(t.filled.Tail) > sharedBlock {
		return 0, errWrongSize
	}
	_, err := t.middle.Write(p[head:tail])
	return len(p), err
}
