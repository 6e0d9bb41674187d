package spill

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
)

// Lender is an input file that stays mapped, so that runs can point into it
// instead of holding a copy. The system has those pages anyway, and new ones cost
// more than the sort does.
type Lender struct {
	Data   []byte
	file   storage.File
	opened *os.File
	sorted []Sum // under the store's lock
}

// Sum is the checksum of a stretch of a Lender, as it was when it was sorted.
type Sum struct {
	data []byte
	crc  uint32
}

// Extend takes in the bytes of data from the end of the stretch, or from
// start if it is empty, up to end.
func (s *Sum) Extend(data []byte, start, end int) {
	if s.data == nil {
		s.data = data[start:start]
	}
	known := len(s.data)
	s.data = s.data[:end-(cap(data)-cap(s.data))]
	s.crc = crc32.Update(s.crc, crc32.MakeTable(crc32.Castagnoli), s.data[known:])
}

// Lend maps a whole file until the store is closed. It returns nil unless the
// runs would then take at most half of keep, and descriptors are plentiful.
func (s *Store) Lend(file storage.File, opened *os.File, keep memory.Size) *Lender {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.lenders, func(l *Lender) bool { return l.file == file }); i >= 0 {
		return s.lenders[i]
	}
	// Output that goes into the file itself would overwrite what is still to be read.
	in, _ := opened.Stat()
	if out, _ := os.Stdout.Stat(); os.SameFile(in, out) {
		return nil
	}
	var descriptors unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) != nil || uint64(len(s.lenders)+4) > descriptors.Cur/16 ||
		!s.pool.reserve(memory.Size(file.Size), keep/2) {
		return nil
	}
	// Without a mapping, the records are copied as usual.
	own, err := storage.Duplicate(opened.Fd(), file.Name)
	if err != nil {
		return nil
	}
	l := &Lender{file: file, opened: own}
	if l.Data, err = mmap.MapRegion(l.opened, int(file.Size), mmap.RDONLY, 0, 0); err != nil {
		l.opened.Close()
		return nil
	}
	memory.TrackOffHeap(memory.Size(file.Size))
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

// VerifyLenders is the last word on them, once nothing more is read. A file
// that has grown may have been rewritten as well, which only its bytes can tell.
func (s *Store) VerifyLenders() error {
	if err := s.CheckLenders(); err != nil {
		return err
	}
	for _, l := range s.lenders {
		if now, err := l.opened.Stat(); err == nil && now.Size() == l.file.Size {
			continue
		}
		for _, sum := range l.sorted {
			hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
			if _, err := io.Copy(hash, io.NewSectionReader(l.opened, int64(cap(l.Data)-cap(sum.data)), int64(len(sum.data)))); err != nil {
				return err
			}
			if hash.Sum32() != sum.crc {
				return fmt.Errorf("%s was rewritten while the job ran", l.file.Name)
			}
		}
	}
	return nil
}

func (l *Lender) close() {
	memory.TrackOffHeap(-memory.Size(len(l.Data)))
	_ = (*mmap.MMap)(&l.Data).Unmap() // fails only for what is not a mapping
	l.opened.Close()
}
