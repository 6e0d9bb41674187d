package logindex

import (
	"path/filepath"
	"slices"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
)

// source is an input of an update.
type source struct {
	file           *storage.File
	origin         *origin
	next           int64  // the offset of the stretch that is to come
	twin           uint32 // see origin
	more           bool   // it has something new
	startsWithHole bool   // it starts with a hole
}

// isUntouched reports whether the file is surely as it was when its origin was last seen in it.
func (s *source) isUntouched() bool { return s.origin != nil && s.origin.isUntouched(*s.file) }

// tracer finds the origin of each input. An origin goes to one file at most,
// so equal lines in two files both count.
type tracer struct {
	comparer
	origins   []*origin
	unclaimed unclaimed
	cwd       string
	started   time.Time
}

// trace gives each source its origin, which is at first the one last seen in its inode.
func (t *tracer) trace(sources []source) error {
	var fresh memory.Size // the most that new origins take
	for i := range sources {
		s := &sources[i]
		o := s.origin
		s.origin = nil
		if o != nil && o.isIn(*s.file) {
			v, err := t.holds(*s.file, o)
			if err != nil {
				return err
			}
			if v.same {
				t.take(s, o, v.more, v.packed)
				continue
			}
		}
		fresh += originMemory + nameMemory(len(t.pathOf(s.file)))
	}
	if err := t.account.hold(fresh); err != nil {
		return err
	}
	t.unclaimed = listUnclaimed(t.origins)
	for i := range sources {
		if s := &sources[i]; s.origin == nil {
			if err := t.traceContent(s); err != nil {
				return err
			}
		}
	}
	t.noteMissing()
	return nil
}

// isIn reports whether file is the one in which the origin was last seen.
func (o *origin) isIn(file storage.File) bool {
	return inodeOf(o.file()) == inodeOf(file) && (o.id == file.ID || o.incarnation == 0 || o.incarnation == incarnationOf(file.OnDisk().Name))
}

// incarnationOf tells a file from a later one that got its inode. It is 0 if nothing does.
func incarnationOf(path string) int64 {
	if born := birthTime(path); born != 0 {
		return born
	}
	return handleSum(path)
}

func (t *tracer) pathOf(file *storage.File) string {
	if filepath.IsAbs(file.Name) || file.Remote() || file.Name == storage.Stdin {
		return file.Name
	}
	return storage.Clean(t.cwd + "/" + file.Name)
}

func (t *tracer) take(s *source, o *origin, more, packed bool) {
	s.origin, s.more, s.next, o.packed = o, more, o.whole.size, packed
	o.taken, o.missed = true, 0
	if o.id != s.file.ID {
		o.incarnation = incarnationOf(s.file.OnDisk().Name)
	}
	o.path, o.version, o.id, o.size = t.pathOf(s.file), s.file.Version, s.file.ID, s.file.Size
	o.inside, o.twin = uint32(len(s.file.Name)-len(s.file.OnDisk().Name)), s.twin
	s.startsWithHole = s.startsWithHole || o.head == headOf(zeros[:])
	// A write within the same tick of the file system's clock would go unseen.
	tick := 20 * time.Millisecond
	if o.id.Changed%1e9 == 0 {
		tick = 2 * time.Second
	}
	o.settled = t.started.Sub(time.Unix(0, o.id.Changed)) > tick
}

// traceContent gives a source the longest origin that it starts with and may
// have come from, or else a new one.
func (t *tracer) traceContent(s *source) error {
	if s.file.Stream {
		t.traceStream(s)
		return nil
	}
	text, err := t.open(*s.file)
	if err != nil {
		return err
	}
	packed := text.decoder != nil
	s.startsWithHole = text.head == headOf(zeros[:])
	prefixes, err := t.prefixesOf(text)
	if text.close(); err != nil {
		return err
	}
	found, more := newOrigin(), true
	for _, prefix := range slices.Backward(prefixes) {
		if o := t.claim(prefix, s.file, packed); o != nil {
			found, more = o, text.read.size > o.all.size || text.more
			break
		}
	}
	if found.all.size == 0 {
		t.origins = append(t.origins, found)
	}
	t.take(s, found, more, packed)
	return nil
}

// traceStream counts all that comes through one name as one source, but never as the same lines.
func (t *tracer) traceStream(s *source) {
	o := newOrigin()
	o.path, o.stream = t.pathOf(s.file), true
	if at := slices.IndexFunc(t.origins, func(old *origin) bool { return old.stream && old.path == o.path }); at >= 0 {
		o.lines, t.origins[at] = t.origins[at].lineCount(), o
	} else {
		t.origins = append(t.origins, o)
	}
	s.origin, s.more = o, true
}

// prefixesOf returns the sums of the unclaimed origins that a text starts with, shortest first.
func (t *tracer) prefixesOf(text *text) (prefixes []sum, err error) {
	for _, size := range t.unclaimed.sizes(text.head) {
		if text.decoder == nil && size > text.file.Size {
			break
		}
		if err := text.readTo(size); err != nil || text.read.size < size {
			return prefixes, err
		}
		if len(t.unclaimed.with(text.read)) > 0 {
			prefixes = append(prefixes, text.read)
		}
	}
	return prefixes, nil
}

// claim returns an origin with the given contents that file may have come from, or nil.
func (t *tracer) claim(contents sum, file *storage.File, packed bool) *origin {
	// Among more logs than this that are all alike, origin is in doubt.
	const maxTried = 64
	alike := t.unclaimed.with(contents)
	for i, o := range alike[:min(len(alike), maxTried)] {
		if t.mayHaveBecome(o, file, packed) {
			copy(alike[1:], alike[:i])
			alike[0] = o
			return o
		}
	}
	return nil
}
