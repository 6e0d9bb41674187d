// Package scratch hands out temporary files that have no name, so that their
// space returns to the system however the process ends.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
)

// Space is a set of directories to keep temporary files in. It is safe for
// concurrent use.
type Space struct {
	dirs    []string
	created atomic.Uint64
}

// New returns a Space over dirs, or over TMPDIR if there are none. It does not
// touch the disk.
func New(dirs []string) *Space {
	if len(dirs) == 0 {
		dirs = []string{os.TempDir()}
	}
	return &Space{dirs: dirs}
}

// Check fails unless every directory takes a file.
func (s *Space) Check() error {
	for range s.dirs {
		file, err := s.Create()
		if err != nil {
			return err
		}
		_ = file.Close() // nothing was written
	}
	return nil
}

// Create opens an empty private file for reading and writing, in each of the
// directories in turn. Closing the file removes it.
func (s *Space) Create() (*os.File, error) {
	dir := s.dirs[(s.created.Add(1)-1)%uint64(len(s.dirs))]
	file, err := createNameless(dir)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot make a scratch file in %s: %w; name another directory with --tmp", dir, err)
	}
	return file, nil
}

// createAndUnlink works on every file system, but a process that is killed
// between its two steps leaves an empty file.
func createAndUnlink(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".mrx-scratch-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return file, nil
}
