package publish

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Disk is the calls by which a result gets on a local disk and under its name.
// Tests make them fail, and cut the power between them.
type Disk interface {
	// Create makes a file that does not exist yet.
	Create(path string, mode fs.FileMode) (*os.File, error)
	Mkdir(path string) error
	WriteAt(file *os.File, p []byte, offset int64) (int, error)
	// Sync takes a file or a directory.
	Sync(file *os.File) error
	// Rename replaces a file or an empty directory.
	Rename(from, to string) error
	// Link gives a file a second name.
	Link(from, to string) error
}

// System is the operating system's Disk.
type System struct{}

// Create opens the new file for writing, and for reading, which a mapping needs.
func (System) Create(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
}

// Mkdir leaves the mode to the umask.
func (System) Mkdir(path string) error { return os.Mkdir(path, 0o777) }

// WriteAt writes all of p, or fails.
func (System) WriteAt(file *os.File, p []byte, offset int64) (int, error) {
	return file.WriteAt(p, offset)
}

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

// Link fails across file systems.
func (System) Link(from, to string) error { return os.Link(from, to) }

// syncDirectory makes a change of names last. It reports nothing: a directory
// may be unreadable or unable to sync, and a rename cannot be taken back.
func syncDirectory(disk Disk, path string) {
	if dir, err := os.Open(path); err == nil {
		_ = disk.Sync(dir)
		_ = dir.Close()
	}
}
