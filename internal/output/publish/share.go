package publish

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"mrx/internal/storage"
)

// slotSink is a directory of parts that other processes can write. Each attempt has
// a slot of its own, so that one which is lost or late harms nothing.
type slotSink interface {
	// newSlot and check may run on any goroutine.
	newSlot(part int, folder string) (Slot, error)
	check(Filled) error
	// take stands in for open, or with a folder for openIn.
	take(part int, folder string, filled Filled) error
	dropSlots() error
}

// Share lets other processes write the parts. It reports false if they cannot.
func (d *Destination) Share() bool {
	switch sink := d.sink.(type) {
	case *partSet:
		if d.afterFlush(false, sink.makeSlotFolder) == nil {
			d.slots = sink
		}
	case *stored:
		if sink.target.isDirectory() {
			d.slots = sink
		}
	}
	return d.slots != nil
}

// NewSlot returns a place for one attempt at a part, or at a folder's file. Any goroutine may call it.
func (d *Destination) NewSlot(part int, folder string) (Slot, error) {
	slot, err := d.slots.newSlot(part, folder)
	slot.Summed = d.keeper != nil
	return slot, d.blame(err)
}

// Check fails unless this process sees what another has written, as a file of its own user.
// With a new slot, that proves that a path is the same place for both.
func (d *Destination) Check(filled Filled) error { return d.blame(d.slots.check(filled)) }

// Take is Part for one that another process has written.
func (d *Destination) Take(i int, filled Filled) error {
	if err := cmp.Or(d.turnTo(i), d.Check(filled)); err != nil {
		return err
	}
	d.next++
	return d.afterFlush(false, func() error { return d.slots.take(i, d.folder, filled) })
}

// Take makes a whole file, which Fill has written, part i. No later part may have been asked for.
func (f *Framed) Take(i int, filled Filled) error {
	if err := f.endBefore(i); err != nil {
		return err
	}
	f.begun = i + 1
	return f.destination.Take(i, filled)
}

// TakeFolder is Take for the file of the next folder.
func (f *Framed) TakeFolder(path string, filled Filled) error {
	if path == f.destination.folder {
		return fmt.Errorf("two peers have written the folder %s", path)
	}
	if err := f.folders.buffer.Flush(); err != nil {
		return err
	}
	f.destination.folder = path
	return f.Take(f.begun, filled)
}

func (s *stored) nameOf(part int, folder string) string {
	if folder != "" {
		return s.target.folderFile(folder)
	}
	return s.target.PartName(part)
}

func (s *stored) newSlot(part int, folder string) (Slot, error) {
	slot, err := s.output.NewSlot(s.nameOf(part, folder))
	slot.URL = s.target.Path
	return Slot{Stored: slot}, err
}

func (s *stored) check(f Filled) error { return s.output.Check(f.Stored, f.Size) }
func (s *stored) dropSlots() error     { return s.output.DropSlots() }

func (s *stored) take(part int, folder string, f Filled) error {
	return s.output.Take(s.nameOf(part, folder), f.Stored, f.Pieces)
}

// slotFolder holds a partSet's slots. Its name is random, so no other disk has it.
type slotFolder struct {
	path string
	// model is a file as this process makes them.
	model os.FileInfo
}

func (p *partSet) makeSlotFolder() error {
	path, err := storage.Abs(p.aside.partsPath() + "/.attempts-" + rand.Text())
	if err == nil {
		err = p.disk.Mkdir(path)
	}
	if err != nil {
		return err
	}
	p.slots.path = path
	model, err := p.disk.Create(path+"/model", 0o666)
	if err == nil {
		p.slots.model, err = model.Stat()
		_ = model.Close() // nothing was written
	}
	if err != nil {
		_ = p.dropSlots() // the first error is the one to report
	}
	return err
}

func (p *partSet) newSlot(int, string) (Slot, error) {
	return Slot{Path: p.slots.path + "/" + rand.Text()}, nil
}

func idsOf(info os.FileInfo) (user, group int) {
	ids := info.Sys().(*syscall.Stat_t)
	return int(ids.Uid), int(ids.Gid)
}

func (p *partSet) check(f Filled) error {
	info, err := os.Lstat(f.Path)
	if err != nil {
		return err
	}
	writer, _ := idsOf(info)
	switch user, _ := idsOf(p.slots.model); {
	case info.Size() != f.Size:
		return fmt.Errorf("the disk holds %d of the %d bytes that a peer wrote", info.Size(), f.Size)
	case writer != user:
		return errors.New("a peer wrote as another user")
	}
	return nil
}

func (p *partSet) take(part int, folder string, f Filled) (err error) {
	p.current = nil
	if p.summed {
		p.finished = append(p.finished, &diskFile{size: f.Size, stretches: []Stretch{{0, f.Size, f.Sum}}})
	}
	path := p.pathOf(part)
	if folder != "" {
		if path, err = p.enter(folder); err != nil {
			return err
		}
	}
	// The peer's group and umask must not show, as far as the file system has such things.
	_, group := idsOf(p.slots.model)
	_, _ = os.Chown(f.Path, -1, group), os.Chmod(f.Path, p.slots.model.Mode())
	return p.disk.Rename(f.Path, path)
}

// dropSlots allows for an attempt that was told to stop, and is just making or closing its file.
func (p *partSet) dropSlots() error {
	err := os.RemoveAll(p.slots.path)
	for pause := time.Millisecond; err != nil && pause < 2*time.Second; pause *= 2 {
		time.Sleep(pause)
		err = os.RemoveAll(p.slots.path)
	}
	return err
}
