// Package mapped keeps input files mapped for a whole job, so that sorted runs can
// point into them instead of holding a copy. The system has those pages anyway,
// and new ones cost more than the sort does.
package mapped

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
)

// Files are the files that one job keeps mapped. The zero value has none.
type Files struct {
	mu    sync.Mutex
	files []*File
}

// File is a whole input file.
type File struct {
	Data   []byte
	file   storage.File
	opened *os.File

	mu     sync.Mutex
	sorted []Sum
}

// Sorted notes a stretch that a run points into, for Verify.
func (f *File) Sorted(sum Sum) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sorted = append(f.sorted, sum)
}

// Sum is the checksum of a stretch of a File, as it was when it was sorted.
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

// Map maps a whole file until Close. It returns nil unless descriptors are
// plentiful and reserve grants the memory.
func (s *Files) Map(file storage.File, opened *os.File, reserve func(memory.Size) bool) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.files, func(f *File) bool { return f.file == file }); i >= 0 {
		return s.files[i]
	}
	// Output that goes into the file itself would overwrite what is still to be read.
	in, _ := opened.Stat()
	if out, _ := os.Stdout.Stat(); os.SameFile(in, out) {
		return nil
	}
	var descriptors unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) != nil || uint64(len(s.files)+4) > descriptors.Cur/16 ||
		!reserve(memory.Size(file.Size)) {
		return nil
	}
	// Without a mapping, the records are copied as usual.
	own, err := storage.Duplicate(opened.Fd(), file.Name)
	if err != nil {
		return nil
	}
	f := &File{file: file, opened: own}
	if f.Data, err = mmap.MapRegion(f.opened, int(file.Size), mmap.RDONLY, 0, 0); err != nil {
		f.opened.Close()
		return nil
	}
	memory.TrackOffHeap(memory.Size(file.Size))
	s.files = append(s.files, f)
	return f
}

// Check fails if a file that runs point into has changed. What was read
// from them counts only once it has passed.
func (s *Files) Check() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	files := s.files
	s.mu.Unlock()
	for _, f := range files {
		if err := f.file.Check(f.opened); err != nil {
			return err
		}
	}
	return nil
}

// Verify is the last word on them, once nothing more is read. A file
// that has grown may have been rewritten as well, which only its bytes can tell.
func (s *Files) Verify() error {
	if err := s.Check(); err != nil {
		return err
	}
	for _, f := range s.files {
		if now, err := f.opened.Stat(); err == nil && now.Size() == f.file.Size {
			continue
		}
		for _, sum := range f.sorted {
			hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
			if _, err := io.Copy(hash, io.NewSectionReader(f.opened, int64(cap(f.Data)-cap(sum.data)), int64(len(sum.data)))); err != nil {
				return err
			}
			if hash.Sum32() != sum.crc {
				return fmt.Errorf("%s was rewritten while the job ran", f.file.Name)
			}
		}
	}
	return nil
}

// Close unmaps the files. Nothing may read them any more.
func (s *Files) Close() {
	for _, f := range s.files {
		memory.TrackOffHeap(-memory.Size(len(f.Data)))
		memory.Unmap((*mmap.MMap)(&f.Data))
		f.opened.Close()
	}
	s.files = nil
}
