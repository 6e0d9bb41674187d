package hadoop

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"mrx/internal/storage"
	"mrx/internal/storage/scratch"
)

const localPrefix = "mrx-hadoop-"

// localDir is a private directory on this machine. It is locked while its job
// lives, so that a later job can tell what a killed one has left.
type localDir struct {
	path string
	lock *os.File
}

func newLocalDir(tmp []string) (*localDir, error) {
	parent, err := storage.Abs(scratch.New(tmp).Dir())
	if err != nil {
		return nil, err
	}
	sweep(parent)
	path, err := os.MkdirTemp(parent, localPrefix)
	if err != nil {
		return nil, err
	}
	d, err := lockDir(path)
	if err != nil {
		_ = os.Remove(path) // the first error is the one to report
	}
	return d, err
}

func lockDir(path string) (*localDir, error) {
	lock, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		lock.Close()
		return nil, err
	}
	return &localDir{path, lock}, nil
}

// sweep leaves young directories alone: their jobs may be about to lock them.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), localPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Second {
			if d, err := lockDir(filepath.Join(parent, entry.Name())); err == nil {
				d.remove()
			}
		}
	}
}

func (d *localDir) remove() {
	_ = os.RemoveAll(d.path) // what stays is swept later
	d.lock.Close()
}
