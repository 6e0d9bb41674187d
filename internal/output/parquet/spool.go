package parquet

import (
	"bytes"

	"mrx/internal/storage/scratch"
)

// spoolMemory is how much of its end a spool keeps in memory. A small result needs no scratch file.
const spoolMemory = 256 << 10

// spool is bytes that are written once, and may then be read by many goroutines.
type spool struct {
	space  *scratch.Space
	file   *scratch.File
	stored int64 // in file
	tail   []byte
}

func (s *spool) size() int64 { return s.stored + int64(len(s.tail)) }

func (s *spool) Write(p []byte) (n int, err error) {
	if len(s.tail)+len(p) > spoolMemory {
		if err := s.store(s.tail); err != nil {
			return 0, err
		}
		s.tail = s.tail[:0]
	}
	if len(p) > spoolMemory {
		return len(p), s.store(p)
	}
	s.tail = append(s.tail, p...)
	return len(p), nil
}

func (s *spool) store(p []byte) (err error) {
	if s.file == nil {
		if s.file, err = s.space.Create(); err != nil {
			return err
		}
	}
	n, err := s.file.WriteAt(p, s.stored)
	s.stored += int64(n)
	return err
}

func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < s.stored {
		if n, err = s.file.ReadAt(p[:min(int64(len(p)), s.stored-offset)], offset); err != nil || n == len(p) {
			return n, err
		}
	}
	more, err := bytes.NewReader(s.tail).ReadAt(p[n:], offset+int64(n)-s.stored)
	return n + more, err
}

// reset empties the spool.
func (s *spool) reset() {
	if s.file != nil {
		_ = s.file.Close() // it has no name, and is not needed
	}
	*s = spool{space: s.space, tail: s.tail[:0]}
}
