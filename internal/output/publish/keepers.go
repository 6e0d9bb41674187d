package publish

import (
	"cmp"
	"os"
	"slices"

	"mrx/internal/storage"
)

func absolute(path string) string {
	absolute, _ := storage.Abs(path) // without a working directory, it matches no other
	return cmp.Or(absolute, path)
}

func (r *replacement) place() string            { return absolute(r.path) }
func (r *replacement) reclaim([]KeptFile) error { return nil }

// resume puts the kept file in the place of the aside, locked as that was.
func (r *replacement) resume(shelf Shelf, files []KeptFile) (bool, error) {
	fresh, err := r.aside.file.Stat()
	if err != nil || !shelf.intact(files) {
		return false, err
	}
	file, err := os.OpenFile(shelf.pathOf(0), os.O_RDWR, 0)
	if err != nil {
		return false, nil
	}
	kept, size := &aside{path: r.aside.path, file: file}, files[0].size()
	_, _ = kept.lock(), file.Chmod(fresh.Mode()) // as far as the file system has such things
	if file.Truncate(size) != nil || r.file.disk.Link(file.Name(), kept.partsPath()) != nil {
		return false, file.Close()
	}
	if err := r.file.disk.Rename(kept.partsPath(), kept.path); err != nil {
		return false, cmp.Or(err, file.Close())
	}
	_ = r.aside.file.Close() // nothing was written
	r.aside = kept
	r.file = &diskFile{disk: r.file.disk, file: file, size: size, requested: size, stretches: files[0].Stretches}
	return true, nil
}

func (r *replacement) keep(front *Front, _ int) (func() error, error) {
	filled := r.file.reserved()
	return func() error {
		stretches := filled()
		front.Files = nil
		if stretches == nil {
			return nil
		}
		if err := r.file.syncWritten(); err != nil {
			return err
		}
		if front.Shelf.Dir == "" {
			if added, err := front.Shelf.add(r.file.disk, r.aside.path, 0); !added || err != nil {
				return err
			}
			syncDirectory(r.file.disk, front.Shelf.Dir)
		}
		front.Files = []KeptFile{{Stretches: stretches}}
		return nil
	}, nil
}

// reserved returns a function that waits for the extents so far, and returns their stretches, or nil if one has failed.
func (f *diskFile) reserved() func() []Stretch {
	f.mu.Lock()
	defer f.mu.Unlock()
	size, unfinished := f.size, slices.Clone(f.extents)
	return func() []Stretch {
		for _, e := range unfinished {
			e.open.Wait()
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		slices.SortFunc(f.stretches, func(a, b Stretch) int { return cmp.Compare(a.Start, b.Start) })
		var n int
		var end int64
		for ; end < size; n++ {
			if n == len(f.stretches) || f.stretches[n].Start != end {
				return nil
			}
			end = f.stretches[n].end()
		}
		return slices.Clone(f.stretches[:n])
	}
}

func (p *partSet) place() string            { return absolute(p.dir) }
func (p *partSet) reclaim([]KeptFile) error { return nil }

func (p *partSet) resume(shelf Shelf, files []KeptFile) (bool, error) {
	if !shelf.intact(files) {
		return false, nil
	}
	for i, file := range files {
		if err := cmp.Or(os.Truncate(shelf.pathOf(i), file.size()), p.disk.Link(shelf.pathOf(i), p.pathOf(i))); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (p *partSet) keep(front *Front, _ int) (func() error, error) {
	finished := p.finished
	p.current, p.finished = nil, nil
	for _, part := range finished {
		file := KeptFile{Stretches: part.reserved()()}
		if file.size() != part.size {
			return nil, errWrongSize // the write that failed knows why
		}
		added, err := front.Shelf.add(p.disk, p.pathOf(len(front.Files)), len(front.Files))
		if !added || err != nil {
			p.summed = false
			return done, err
		}
		front.Files = append(front.Files, file)
	}
	syncDirectory(p.disk, front.Shelf.Dir)
	return done, nil
}

func (s *stored) place() string { return s.target.Path }

func (s *stored) resume(_ Shelf, files []KeptFile) (bool, error) {
	return !slices.ContainsFunc(files, func(file KeptFile) bool { return !s.output.Holds(file.Stored) }), nil
}

func (s *stored) keep(front *Front, parts int) (func() error, error) {
	for len(front.Files) < parts {
		kept, err := s.output.Keep(s.target.PartName(len(front.Files)), front.Shelf.besideName())
		if err != nil {
			return nil, err
		}
		front.Files = append(front.Files, KeptFile{Stored: kept})
	}
	return done, nil
}

func (s *stored) reclaim(files []KeptFile) error {
	for i, file := range files {
		if err := s.output.Reclaim(s.target.PartName(i), file.Stored); err != nil {
			return err
		}
	}
	return nil
}
