// Package storage turns the inputs named on a command line into a list of
// files, and notices when one of them is replaced, cut or rewritten while a
// job runs.
package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Stdin is the name of standard input.
const Stdin = "-"

// File is one input as it was when listed.
type File struct {
	// Name is the path or URL to show and to open.
	Name string
	Size int64
	// Stream marks a pipe, a device or a file such as those in /proc, which
	// can only be read from front to end. Its Size is 0.
	Stream bool
	// Zip marks a zip archive. It is found with the Fingerprint.
	Zip         bool
	Fingerprint Fingerprint
	// ID is zero for a remote file, which has a Version instead.
	ID      Identity
	Version string
	// Skip is the decoded bytes at the front that a job passes over; it is the
	// start of a line.
	Skip   int64
	Member Member
}

// Identity tells a file from any other, and from its own earlier states.
type Identity struct {
	Device, Inode uint64
	// Changed is the inode's change time in nanoseconds since 1970.
	Changed int64
}

func (id Identity) sameInode(other Identity) bool {
	return id.Device == other.Device && id.Inode == other.Inode
}

// Open opens a local file for reading. It fails if the file no longer holds the
// bytes that were listed. For a member, it opens the archive.
func (f File) Open() (*os.File, error) {
	f = f.OnDisk()
	if f.Name == Stdin {
		return openStdin()
	}
	if f.Remote() {
		return nil, fmt.Errorf("%s: this command needs a local file", f.Name)
	}
	if f.Stream {
		return os.Open(f.Name)
	}
	// os.Open would spend four more calls on finding that it cannot poll the file.
	fd, err := open(f.Name, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: f.Name, Err: err}
	}
	opened := os.NewFile(uintptr(fd), f.Name)
	if err := f.Check(opened); err != nil {
		_ = opened.Close()
		return nil, err
	}
	return opened, nil
}

// Duplicate returns a file of the given name, which the caller may close, for
// what a descriptor has open.
func Duplicate(fd uintptr, name string) (*os.File, error) {
	own, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(own), name), nil
}

// openStdin returns a descriptor that the caller may close.
func openStdin() (*os.File, error) {
	file, err := Duplicate(uintptr(unix.Stdin), os.Stdin.Name())
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: "standard input", Err: err}
	}
	return file, nil
}

// Redirected returns standard input as the plain file that it is, if it is one
// of which nothing has been read, and any other File as it is. Like a stream it
// is used up: whoever reads the descriptor next starts at its end.
func (f File) Redirected() File {
	var s status
	if f.Name != Stdin || unix.Fstat(unix.Stdin, &s.Stat_t) != nil || !s.isRegular() || s.Blocks == 0 {
		return f
	}
	if offset, err := unix.Seek(unix.Stdin, 0, io.SeekCurrent); err != nil || offset != 0 {
		return f
	}
	plain := File{Name: Stdin, Size: s.Size, ID: s.identity()}
	plain.readFingerprint(unix.Stdin)
	if _, err := unix.Seek(unix.Stdin, plain.Size, io.SeekStart); err != nil {
		return f
	}
	return plain
}

// Check fails if the opened file no longer holds the bytes that were listed.
// Call it after reading: a mapping of a file that was cut may read as zeros
// without a fault. A file may grow, as logs do, if it keeps its fingerprint.
func (f File) Check(opened *os.File) error {
	if f.Stream {
		return nil
	}
	f = f.OnDisk()
	err := f.compare(int(opened.Fd()))
	if errors.Is(err, errWrittenTo) {
		// An append sets a file's time just before its size.
		time.Sleep(appendTime)
		err = f.compare(int(opened.Fd()))
	}
	return err
}

// SizeOnDisk returns the present size of a local file that may grow, or the listed
// one if its name no longer leads to it.
func (f File) SizeOnDisk() int64 {
	if f.Stream || f.Remote() || f.InArchive() {
		return f.Size
	}
	now, err := stat(f.Name)
	if f.Name == Stdin {
		now, err = fstat(unix.Stdin)
	}
	if err != nil || now.Ino != f.ID.Inode {
		return f.Size
	}
	return now.Size
}

const (
	appendTime = 100 * time.Millisecond
	rewritten  = "was rewritten while the job ran"
)

// errWrittenTo is a write that has left the size as it was.
var errWrittenTo = errors.New(rewritten)

func (f File) compare(fd int) error {
	now, err := fstat(fd)
	if err != nil {
		return &fs.PathError{Op: "read", Path: f.Name, Err: err}
	}
	name, touched := f.Name, now.identity() != f.ID
	if name == Stdin {
		name = "standard input"
	}
	switch {
	// A new file often gets the inode of one just removed.
	case !now.identity().sameInode(f.ID) || touched && born(fd, &now) > f.ID.Changed:
		return fmt.Errorf("%s was replaced while the job ran", name)
	case now.Size < f.Size:
		return fmt.Errorf("%s shrank from %d to %d bytes while the job ran", name, f.Size, now.Size)
	case now.Size == f.Size && touched && now.Mtim.Nano() > f.ID.Changed:
		return fmt.Errorf("%s %w", name, errWrittenTo)
	case now.Size == f.Size && !touched || f.Fingerprint == 0:
		return nil
	}
	if fingerprint, _, err := fingerprintOf(fd, f.Size); err != nil {
		return &fs.PathError{Op: "read", Path: name, Err: err}
	} else if fingerprint != f.Fingerprint {
		return fmt.Errorf("%s %s", name, rewritten)
	}
	return nil
}

// status stands in for fs.FileInfo, which hides the change time and costs an
// allocation for each of very many files.
type status struct{ unix.Stat_t }

// stat follows links.
func stat(path string) (status, error) {
	var s status
	if err := uninterrupted(func() error { return unix.Stat(path, &s.Stat_t) }); err != nil {
		return s, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return s, nil
}

// asOpened returns the status of a regular file as its readers will see it. On
// macOS, stat gives /dev/fd/N and /dev/stdin another device than the open file has.
func (s *status) asOpened(path string) status {
	if !s.isRegular() {
		return *s
	}
	fd, err := openAnywhere(path)
	if err != nil {
		return *s // reading it reports the fault
	}
	defer func() { _ = unix.Close(fd) }() // only looked at
	if opened, err := fstat(fd); err == nil && opened.isRegular() {
		return opened
	}
	return *s
}

func fstat(fd int) (s status, err error) {
	err = uninterrupted(func() error { return unix.Fstat(fd, &s.Stat_t) })
	return s, err
}

func open(path string, flags int) (fd int, err error) {
	err = uninterrupted(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		return err
	})
	return fd, err
}

// uninterrupted repeats a system call that a signal broke off, which network
// file systems allow.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (s *status) isDir() bool     { return s.Mode&unix.S_IFMT == unix.S_IFDIR }
func (s *status) isRegular() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

func (s *status) identity() Identity {
	return Identity{Device: uint64(s.Dev), Inode: s.Ino, Changed: s.Ctim.Nano()} //nolint:unconvert // it is narrower on macOS
}

func (s *status) file(path string) File {
	if !s.isRegular() || s.Blocks == 0 && onVirtualFileSystem(path) {
		return File{Name: path, Stream: true, ID: s.identity()}
	}
	return File{Name: path, Size: s.Size, ID: s.identity()}
}

// onVirtualFileSystem reports whether path lies on a file system without
// storage, such as /proc or /sys, where the sizes of files are made up.
func onVirtualFileSystem(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil && system.Blocks == 0
}
