package publish

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// Disk is the calls by which a result gets on a local disk and under its name.
// Tests make them fail, and cut the power between them.
type Disk interface {
	// Create makes a file that does not exist yet.
	Create(path string, mode fs.FileMode) (*os.File, error)
	Mkdir(path string) error
	Write(file *os.File, p []byte) (int, error)
	// Sync takes a file or a directory.
	Sync(file *os.File) error
	// Rename replaces a file or an empty directory.
	Rename(from, to string) error
}

// System is the operating system's Disk.
type System struct{}

// Create opens the new file for writing.
func (System) Create(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// Mkdir leaves the mode to the umask.
func (System) Mkdir(path string) error { return os.Mkdir(path, 0o777) }

// Write writes all of p, or fails.
func (System) Write(file *os.File, p []byte) (int, error) { return file.Write(p) }

// Sync waits for the disk.
func (System) Sync(file *os.File) error { return file.Sync() }

// Rename is the system call: os.Rename would not replace a directory.
func (System) Rename(from, to string) error {
	for {
		if err := syscall.Rename(from, to); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// writeBackStep is how much is written between requests to start write-back.
const writeBackStep = 4 << 20

// diskFile is a file that goes to the disk while it is written, so that its
// final sync is short.
type diskFile struct {
	disk      Disk
	file      *os.File
	written   int64
	requested int64      // write-back has been asked for up to here
	busy      sync.Mutex // held while a request is under way
}

func (f *diskFile) Write(p []byte) (int, error) {
	n, err := f.disk.Write(f.file, p)
	f.written += int64(n)
	// A request waits when the disk's queue is full, and the writer should not.
	if from, to := f.requested, f.written&^(writeBackStep-1); to > from && f.busy.TryLock() {
		f.requested = to
		go func() {
			defer f.busy.Unlock()
			startWriteBack(f.file, from, to)
		}()
	}
	return n, err
}

func (f *diskFile) sync() error {
	if f.written == 0 {
		return nil // the sync of its directory records an empty file
	}
	f.busy.Lock()
	defer f.busy.Unlock()
	err := f.disk.Sync(f.file)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // the file system has no such thing
	}
	return err
}

// syncDirectory makes a change of names last. It reports nothing: a directory
// may be unreadable or unable to sync, and a rename cannot be taken back.
func syncDirectory(disk Disk, path string) {
	if dir, err := os.Open(path); err == nil {
		_ = disk.Sync(dir)
		_ = dir.Close()
	}
}
