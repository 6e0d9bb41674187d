package logindex

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing/fstest"
)

var errInjected = errors.New("injected failure")

// fakeDir is a Directory in memory that can fail a call and lose power.
type fakeDir struct {
	mutex sync.Mutex
	names map[string]*fakeInode
	// synced are the names on the disk, and pending the changes since.
	synced  map[string]*fakeInode
	pending []func(map[string]*fakeInode)

	calls, open int
	freed       int64
	// failAt is the call that fails, from 1. With lasting set, all later ones do too.
	failAt  int
	lasting bool
	// full says that no file can grow past the 4 KB blocks that it has.
	full bool
	// before runs ahead of each Open.
	before func(name string)
}

type fakeInode struct {
	data   []byte
	synced int
}

func newFakeDir() *fakeDir {
	return &fakeDir{names: map[string]*fakeInode{}, synced: map[string]*fakeInode{}}
}

func copyOf(names map[string]*fakeInode, keep func(*fakeInode) int) *fakeDir {
	d := newFakeDir()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		n := keep(names[name])
		d.names[name] = &fakeInode{bytes.Clone(names[name].data[:n]), n}
	}
	d.synced = maps.Clone(d.names)
	return d
}

// clone is the directory after a kill.
func (d *fakeDir) clone() *fakeDir {
	return copyOf(d.names, func(f *fakeInode) int { return len(f.data) })
}

// cutPower is the directory with what was synced, and any part of the rest.
func (d *fakeDir) cutPower(r *rand.Rand) *fakeDir {
	names := maps.Clone(d.synced)
	for _, change := range d.pending {
		if r.IntN(2) == 0 {
			change(names)
		}
	}
	return copyOf(names, func(f *fakeInode) int { return f.synced + r.IntN(len(f.data)-f.synced+1) })
}

func (d *fakeDir) struck() bool { return d.failAt > 0 && d.calls >= d.failAt }

func (d *fakeDir) call(do func() error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.calls++; d.calls == d.failAt || d.lasting && d.struck() {
		return errInjected
	}
	return do()
}

func (d *fakeDir) change(change func(map[string]*fakeInode)) {
	change(d.names)
	d.pending = append(d.pending, change)
}

func (d *fakeDir) Path(name string) string { return "fake/" + name }

func (d *fakeDir) Lock(bool) (func(), error) {
	return func() { d.open-- }, d.call(func() error { d.open++; return nil })
}

func (d *fakeDir) List() ([]string, error) {
	if err := d.call(func() error { return nil }); err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(d.names)), nil
}

func (d *fakeDir) Open(name string) (File, error) {
	if d.before != nil {
		d.before(name)
	}
	return &fakeFile{d, d.names[name]}, d.call(func() error {
		if d.names[name] == nil {
			return fs.ErrNotExist
		}
		d.open++
		return nil
	})
}

func (d *fakeDir) Create(name string, _ fs.FileMode) (File, error) {
	f := &fakeInode{}
	return &fakeFile{d, f}, d.call(func() error {
		if d.names[name] != nil {
			return fs.ErrExist
		}
		d.open++
		d.change(func(names map[string]*fakeInode) { names[name] = f })
		return nil
	})
}

func (d *fakeDir) Overwrite(name string, data []byte) error {
	return d.call(func() error {
		f := d.names[name]
		if f == nil {
			return fs.ErrNotExist
		}
		if d.lacksRoom(f, len(data)) {
			return syscall.ENOSPC
		}
		f.data, f.synced = bytes.Clone(data), len(data)
		return nil
	})
}

func (d *fakeDir) lacksRoom(f *fakeInode, size int) bool {
	return d.full && (size+4095)/4096 > (len(f.data)+4095)/4096
}

func (d *fakeDir) Free(name string, offset, size int64) error {
	return d.call(func() error {
		clear(d.names[name].data[offset:][:size])
		d.freed += size
		return nil
	})
}

func (d *fakeDir) Rename(from, to string) error {
	return d.call(func() error {
		f := d.names[from]
		d.change(func(names map[string]*fakeInode) { names[to] = f; delete(names, from) })
		return nil
	})
}

func (d *fakeDir) Remove(name string) error {
	return d.call(func() error {
		d.change(func(names map[string]*fakeInode) { delete(names, name) })
		return nil
	})
}

func (d *fakeDir) Sync() error {
	return d.call(func() error { d.synced, d.pending = maps.Clone(d.names), nil; return nil })
}

type fakeFile struct {
	dir *fakeDir
	*fakeInode
}

func (f *fakeFile) ReadAt(p []byte, at int64) (n int, err error) {
	err = f.dir.call(func() error { n, err = bytes.NewReader(f.data).ReadAt(p, at); return err })
	return n, err
}

// Write is short when it fails.
func (f *fakeFile) Write(p []byte) (int, error) {
	err := f.dir.call(func() error { return nil })
	if f.dir.lacksRoom(f.fakeInode, len(f.data)+len(p)) {
		return 0, cmp.Or[error](err, syscall.ENOSPC)
	}
	if err != nil {
		p = p[:len(p)/2]
	}
	f.data = append(f.data, p...)
	return len(p), err
}

func (f *fakeFile) Stat() (info fs.FileInfo, err error) {
	err = f.dir.call(func() error { info, err = fstest.MapFS{"f": {Data: f.data}}.Stat("f"); return err })
	return info, err
}

func (f *fakeFile) Sync() error {
	return f.dir.call(func() error { f.synced = len(f.data); return nil })
}

func (f *fakeFile) Close() error {
	f.dir.open--
	return f.dir.call(func() error { return nil })
}
