// Package scratch hands out temporary files that have no name, so that their
// space returns to the system however the process ends.
package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
)

// Space is a set of directories to keep temporary files in. It is safe for
// concurrent use.
type Space struct {
	dirs    []string
	created atomic.Uint64
	gauge   func() *memory.Gauge
}

// New returns a Space over dirs. If there are none it is over TMPDIR, or else
// /tmp or /var/tmp. It makes no file.
func New(dirs []string) *Space {
	if len(dirs) == 0 {
		dirs = []string{cmp.Or(os.Getenv("TMPDIR"), preferDisk("/tmp", "/var/tmp"))}
	}
	return &Space{dirs: dirs, gauge: sync.OnceValue(memory.NewGauge)}
}

// preferDisk returns usual, unless that is RAM and other is a disk that takes files.
func preferDisk(usual, other string) string {
	if inRAM(usual) && !inRAM(other) && unix.Access(other, unix.W_OK|unix.X_OK) == nil {
		return other
	}
	return usual
}

// Dir is the first directory, for what needs a name.
func (s *Space) Dir() string { return s.dirs[0] }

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
func (s *Space) Create() (*File, error) {
	dir := s.dirs[(s.created.Add(1)-1)%uint64(len(s.dirs))]
	file, err := createNameless(dir)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot make a scratch file in %s: %w; name another directory with --tmp", dir, err)
	}
	return s.guard(file, dir), nil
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
