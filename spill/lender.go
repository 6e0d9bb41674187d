package spill

import (
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"mrx/internal/memory"
	"mrx/internal/storage"
)

// Lender is an input file that stays mapped, so that runs can point into it
// instead of holding a copy. The system has those pages anyway, and new ones cost
// more than the sort does.
type Lender struct {
	Data   []byte
	file   storage.File
	opened *os.File
}

// Lend maps a whole file until the store is closed. It returns nil unless the
// runs would then take at most half of keep, and descriptors are plentiful.
func (s *Store) Lend(file storage.File, opened *os.File, keep memory.Size) *Lender {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.lenders, func(l *Lender) bool { return l.file == file }); i >= 0 {
		return s.lenders[i]
	}
	var descriptors unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) != nil || uint64(len(s.lenders)+4) > descriptors.Cur/16 ||
		!s.pool.reserve(memory.Size(file.Size), keep/2) {
		return nil
	}
	// Without a mapping, the records are copied as usual.
	fd, err := unix.FcntlInt(opened.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	l := &Lender{file: file, opened: os.NewFile(uintptr(fd), file.Name)}
	if l.Data, err = mmap.MapRegion(l.opened, int(file.Size), mmap.RDONLY, 0, 0); err != nil {
		l.opened.Close()
		return nil
	}
	memory.Charge(memory.Size(file.Size))
	s.lenders = append(s.lenders, l)
	return l
}

// CheckLenders fails if a file that runs point into has changed. What was read
// from them counts only once it has passed.
func (s *Store) CheckLenders() error {
	s.mu.Lock()
	lenders := s.lenders
	s.mu.Unlock()
	for _, l := range lenders {
		if err := l.file.Check(l.opened); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lender) close() {
	memory.Charge(-memory.Size(len(l.Data)))
	_ = (*mmap.MMap)(&l.Data).Unmap() // fails only for what is not a mapping
	l.opened.Close()
}
