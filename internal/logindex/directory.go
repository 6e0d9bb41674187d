package logindex

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mrx/internal/storage"
)

// Directory is where an index lies. Tests put one in its place that fails.
type Directory interface {
	// Path names the directory, or one of its files, in messages.
	Path(name string) string
	// Lock keeps other writers out until unlock is called. With create set it
	// makes a missing directory, which unlock removes if it is left empty.
	Lock(create bool) (unlock func(), err error)
	List() ([]string, error)
	Open(name string) (File, error)
	// Create makes a file that must not exist, for writing and reading.
	Create(name string, mode fs.FileMode) (File, error)
	// Overwrite gives a file other contents, in the space that it has if they fit, and syncs it.
	Overwrite(name string, data []byte) error
	// Free gives back the space of some bytes of a file, where the file system can.
	Free(name string, offset, size int64) error
	Rename(from, to string) error
	Remove(name string) error
	// Sync makes the changes of names last.
	Sync() error
}

// File is a file of a Directory.
type File interface {
	io.ReaderAt
	io.WriteCloser
	Stat() (fs.FileInfo, error)
	Sync() error
}

// ErrLocked is an index that another process is changing.
var ErrLocked = errors.New("is locked: another mrx index is already writing to it; run again when that has ended")

// Disk is the Directory at a local path.
type Disk string

// Path implements Directory.
func (d Disk) Path(name string) string {
	if name == "" {
		return string(d)
	}
	return filepath.Join(storage.Clean(string(d)), name)
}

// Lock implements Directory. A directory that it makes is its owner's alone.
func (d Disk) Lock(create bool) (unlock func(), err error) {
	path, made := string(d), false
	if create {
		err := os.Mkdir(path, 0o700)
		if made = err == nil; !made && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s is not an index: %w", path, errors.Unwrap(err))
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = dir.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("%s %w", path, ErrLocked)
		}
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	unlock = func() {
		if made {
			_ = syscall.Rmdir(path)
		}
		_ = dir.Close()
	}
	if made {
		// A parent that may be written but not read cannot be synced.
		if err := Disk(path + "/..").Sync(); err != nil && !errors.Is(err, fs.ErrPermission) {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

// List implements Directory.
func (d Disk) List() ([]string, error) {
	dir, err := os.Open(string(d))
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.Readdirnames(0)
}

// Open implements Directory.
func (d Disk) Open(name string) (File, error) { return os.Open(d.Path(name)) }

// Create implements Directory.
func (d Disk) Create(name string, mode fs.FileMode) (File, error) {
	return os.OpenFile(d.Path(name), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
}

// Overwrite implements Directory.
func (d Disk) Overwrite(name string, data []byte) error {
	f, err := os.OpenFile(d.Path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	// A file with a second name may be part of a copy of the index.
	if !hasOneName(f) {
		return cmp.Or(f.Close(), errors.ErrUnsupported)
	}
	_, err = f.Write(data)
	return cmp.Or(err, f.Truncate(int64(len(data))), f.Sync(), f.Close())
}

func hasOneName(f *os.File) bool {
	var stat syscall.Stat_t
	return syscall.Fstat(int(f.Fd()), &stat) == nil && stat.Nlink == 1
}

// Free implements Directory. A file with a second name may be part of a copy of the index, and is left whole.
func (d Disk) Free(name string, offset, size int64) error {
	f, err := os.OpenFile(d.Path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if hasOneName(f) {
		err = punchHole(f, offset, size)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return cmp.Or(err, f.Close())
}

// Rename implements Directory.
func (d Disk) Rename(from, to string) error { return os.Rename(d.Path(from), d.Path(to)) }

// Remove implements Directory.
func (d Disk) Remove(name string) error { return os.Remove(d.Path(name)) }

// Sync implements Directory.
func (d Disk) Sync() error {
	dir, err := os.Open(string(d))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // the file system has no such thing
}
