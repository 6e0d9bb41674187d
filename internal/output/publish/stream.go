package publish

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// stream is standard output, a pipe or a device: what is written is out.
type stream struct {
	io.Writer
	file *os.File // that the Writer leads to, if known
	own  bool     // file is ours to close
	// reopened is a regular file once more, for extents.
	reopened *diskFile
}

func (s *stream) open(int) (io.Writer, error) { return s, nil }
func (s *stream) flush(bool) error            { return nil }

// reserve moves the position of a regular file past the next size bytes, and returns
// them as an extent. Whoever follows the file meanwhile finds zeros there, so it
// returns nil unless that saves time: for a large run, on many cores.
func (s *stream) reserve(size int64) *extent {
	if s.file == nil || size < leastPreallocated {
		return nil
	}
	info, err := s.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	fd := s.file.Fd()
	flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0)
	inOrder := err != nil || flags&unix.O_APPEND != 0 || flags&unix.O_ACCMODE == unix.O_RDONLY || !mapsWrites()
	if !inOrder && s.reopened == nil {
		// The shell's descriptor is only for writing, which a mapping does not take.
		if file, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", fd), os.O_RDWR, 0); err == nil {
			s.reopened = &diskFile{disk: System{}, file: file, unsynced: true}
		}
	}
	if inOrder || s.reopened == nil {
		preallocate(s.file, info.Size(), size, false)
		return nil
	}
	end, err := s.file.Seek(size, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return s.reopened.reserveAt(end-size, size, true)
}

func (s *stream) publish() (err error) {
	if s.reopened != nil {
		err = s.reopened.file.Close()
	}
	if s.own {
		err = cmp.Or(err, s.file.Close())
	}
	return err
}

func (s *stream) release() { _ = s.publish() } // too late for errors to matter
