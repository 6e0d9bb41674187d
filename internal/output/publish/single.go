package publish

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"mrx/internal/storage"
)

// newSingle returns the sink for output without parts.
func newSingle(disk Disk, path string, stdout sink) (sink, error) {
	final, err := followLinks(path)
	if err != nil {
		return nil, err
	}
	if fd, ok := descriptorNamed(final); ok {
		return newInherited(fd, stdout)
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return newReplacement(disk, final, nil)
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, errors.New("it is a directory; name a file, or give --parts")
	case old.Mode().IsRegular():
		// A rename would not ask for the file's own permission.
		if err := unix.Access(final, unix.W_OK); err != nil {
			return nil, err
		}
		return newReplacement(disk, final, old)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	return &stream{Writer: file, file: file, own: true}, nil
}

// followLinks returns the name at the end of a chain of links, which need not
// exist. Paths are not cleaned: ".." after a link is not the link's directory.
func followLinks(path string) (string, error) {
	for range storage.MostLinks {
		if _, ok := descriptorNamed(path); ok {
			return path, nil
		}
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil // not a link; using it reports any other fault
		}
		if !filepath.IsAbs(next) {
			next = directoryOf(path) + next
		}
		path = next
	}
	return "", syscall.ELOOP
}

// directoryOf returns the directory that holds path, with a final slash.
func directoryOf(path string) string {
	if dir, _ := filepath.Split(path); dir != "" {
		return dir
	}
	return "./"
}

// descriptorNamed recognises the names that /dev/stdout and the like lead to.
func descriptorNamed(path string) (fd int, ok bool) {
	dir, name := filepath.Split(path)
	fd, err := strconv.Atoi(name)
	dir = storage.Clean(dir)
	return fd, err == nil && (dir == "/dev/fd" || dir == "/proc/self/fd")
}

// IsInherited reports whether output to path goes to a descriptor that is open already.
func IsInherited(path string) bool {
	final, _ := followLinks(path) // a loop leads to none
	_, named := descriptorNamed(final)
	return named || path == "-"
}

// newInherited writes to a descriptor as the shell set it up. Opening it by
// name would lose its offset, and replacing its file would undo a >>.
func newInherited(fd int, stdout sink) (sink, error) {
	if fd == unix.Stdout {
		return stdout, nil
	}
	// What this process has opened for itself is closed on exec.
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil, syscall.EBADF
	}
	file, err := storage.Duplicate(uintptr(fd), "")
	if err != nil {
		return nil, err
	}
	return &stream{Writer: file, file: file, own: true}, nil
}

// replacement is a regular file that is written aside and renamed.
type replacement struct {
	path  string
	old   fs.FileInfo // nil if the file is new
	aside *aside
	file  *diskFile
}

func newReplacement(disk Disk, path string, old fs.FileInfo) (sink, error) {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode() & 0o600
	}
	sweep(directoryOf(path))
	aside, err := claimAside(disk, directoryOf(path), mode)
	if err != nil {
		return nil, err
	}
	return &replacement{path: path, old: old, aside: aside, file: &diskFile{disk: disk, file: aside.file}}, nil
}

func (r *replacement) open(int) (io.Writer, error) { return r.file, nil }
func (r *replacement) flush(bool) error            { return r.file.sync() }
func (r *replacement) release()                    { r.aside.release() }

func (r *replacement) publish() error {
	if r.old != nil {
		inherit(r.aside.file, r.old)
	}
	if err := r.file.disk.Rename(r.aside.path, r.path); err != nil {
		return err
	}
	r.aside.renamed = true
	syncDirectory(r.file.disk, directoryOf(r.path))
	return nil
}

// inherit gives file the group, owner and mode of old, as far as the user and
// the file system allow.
func inherit(file *os.File, old fs.FileInfo) {
	mode := old.Mode()
	if ids, ok := old.Sys().(*syscall.Stat_t); ok {
		if file.Chown(-1, int(ids.Gid)) != nil {
			mode &^= fs.ModeSetgid
		}
		if file.Chown(int(ids.Uid), -1) != nil {
			mode &^= fs.ModeSetuid
		}
	}
	_ = file.Chmod(mode)
}
