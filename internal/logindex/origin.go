package logindex

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
)

// window is the least that is compared at the end of a large file that has grown.
const window = 64 << 10

// origin is one log through all its names and forms: what has been indexed of
// it, and the file in which that was last seen.
type origin struct {
	path        string // absolute, or a URL
	version     string // of a remote file
	id          storage.Identity
	incarnation int64 // see incarnationOf
	size        int64
	// missed is when an update first found it gone, or 0.
	missed int64

	// All sums but head are of the text from its first byte on.
	head  sum
	whole sum // up to the last LF
	all   sum // with the tail, an unterminated last line
	// older and newer are earlier values of whole, a window or more apart.
	older, newer sum
	tail         uint64
	lines        int64         // in whole
	time         linetime.Time // of the last line in whole

	stream bool // it cannot be known again
	packed bool
	// settled says that any later write to the file changes id.
	settled bool

	// These hold for one update, and are not stored.
	taken bool // one of its files continues the origin
	place place
}

func (o *origin) file() storage.File { return storage.File{Name: o.path, ID: o.id} }

func (o *origin) lineCount() int64 {
	if o.all.size > o.whole.size {
		return o.lines + 1
	}
	return o.lines
}

// advance notes the next stretch that was indexed.
func (o *origin) advance(s stretch) {
	if o.whole.size == 0 {
		o.head = s.head
	}
	if o.all = o.whole.join(s.sum); s.tail {
		return
	}
	o.whole, o.lines = o.all, o.lines+s.lines
	if s.last.Known() {
		o.time = s.last
	}
	if o.whole.size-o.newer.size >= window {
		o.older, o.newer = o.newer, o.whole
	}
}

func (e *encoder) origin(o *origin) {
	e.string(o.path)
	e.string(o.version)
	e.uint(o.id.Device)
	e.uint(o.id.Inode)
	e.int(o.id.Changed)
	e.int(o.incarnation)
	e.count(o.size)
	e.int(o.missed)
	for _, s := range [...]sum{o.head, o.whole, o.all, o.older, o.newer} {
		e.sum(s)
	}
	e.uint(o.tail)
	e.count(o.lines)
	e.time(o.time)
	e.bool(o.stream)
	e.bool(o.packed)
	e.bool(o.settled)
}

func (d *decoder) origin() origin {
	return origin{
		path: d.string(), version: d.string(),
		id: storage.Identity{Device: d.uint(), Inode: d.uint(), Changed: d.int()}, incarnation: d.int(), size: d.count(), missed: d.int(),
		head: d.sum(), whole: d.sum(), all: d.sum(), older: d.sum(), newer: d.sum(),
		tail: d.uint(), lines: d.count(), time: d.time(), stream: d.bool(), packed: d.bool(), settled: d.bool(),
	}
}

func openOrigins(dir Directory, m *manifest) (checkedFile, error) {
	return openChecked(dir, fileName(m.origins, originsSuffix), m.originsExtent.size)
}

// eachOrigin visits the origins in a file of sources, of which it holds little at a time.
func eachOrigin(f *checkedFile, m *manifest, visit func(origin)) error {
	const longestRecord = 32 << 10
	if err := f.copy(m.originsExtent, make([]byte, longestRecord), func([]byte) error { return nil }); err != nil {
		return err
	}
	for r := bufio.NewReaderSize(io.NewSectionReader(f.file, 0, f.size), 4*longestRecord); ; {
		data, err := r.Peek(longestRecord)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if len(data) == 0 {
			return nil
		}
		d := decoder{rest: data}
		o := d.origin()
		if d.failed {
			return f.damaged(errMalformed)
		}
		visit(o)
		_, _ = r.Discard(len(data) - len(d.rest))
	}
}

// readOrigins finds what the origins take before it keeps them.
func readOrigins(dir Directory, m *manifest, a *account) ([]*origin, error) {
	f, err := openOrigins(dir, m)
	if err != nil {
		return nil, err
	}
	defer f.close()
	var origins []*origin
	var need memory.Size
	err = eachOrigin(&f, m, func(o origin) { need += originMemory + nameMemory(len(o.path)+len(o.version)) })
	if err == nil {
		err = a.hold(need)
	}
	if err == nil {
		err = eachOrigin(&f, m, func(o origin) { origins = append(origins, &o) })
	}
	return origins, err
}

// encodeOrigins writes origins, and returns the extent of what it wrote.
func encodeOrigins(w io.Writer, origins []*origin) (x extent, err error) {
	var e encoder
	for i := 0; i < len(origins) && err == nil; i++ {
		e = e[:0]
		e.origin(origins[i])
		x.size, x.crc = x.size+int64(len(e)), crc32.Update(x.crc, castagnoli(), e)
		_, err = w.Write(e)
	}
	return x, err
}
