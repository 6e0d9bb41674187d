package scratch

import (
	"fmt"
	"io"
	"os"

	"mrx/internal/base/memory"
)

// Files in RAM leave an eighth of the memory that was available, within these bounds.
const (
	leastReserve = 16 * memory.MiB
	mostReserve  = 1 * memory.GiB
)

// File is a file in scratch space. If it lies in RAM, a write fails while the
// machine still has some memory left: the kernel would let it succeed, and
// then kill the largest process, which may be someone else's.
type File struct {
	*os.File
	dir   string
	gauge *memory.Gauge // nil on a disk
}

// Adopt guards a file that the caller has made below Dir.
func (s *Space) Adopt(file *os.File) *File { return s.guard(file, s.Dir()) }

func (s *Space) guard(file *os.File, dir string) *File {
	f := &File{File: file, dir: dir}
	if inRAM(dir) {
		f.gauge = s.gauge()
	}
	return f
}

func (f *File) admit(size int) error {
	if f.gauge == nil || f.gauge.Take(memory.Size(size), min(max(f.gauge.Start/8, leastReserve), mostReserve)) {
		return nil
	}
	return fmt.Errorf("%s is in RAM (tmpfs), and the memory is nearly used up; name a directory on a disk with --tmp", f.dir)
}

func (f *File) Write(p []byte) (int, error) {
	if err := f.admit(len(p)); err != nil {
		return 0, err
	}
	return f.File.Write(p)
}

// WriteAt is that of os.File, guarded.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.admit(len(p)); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, offset)
}

// WriteString hides that of os.File, which would go round the guard.
func (f *File) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

// ReadFrom hides that of os.File, which would go round the guard.
func (f *File) ReadFrom(r io.Reader) (int64, error) { return io.Copy(struct{ io.Writer }{f}, r) }
