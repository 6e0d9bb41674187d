package logindex

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"time"
	"unique"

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

	// inside is the length of the end of path that lies within a zip archive, or 0.
	inside uint32
	// twin is the twinMark of the archive that was found to hold the same log, or 0.
	twin uint32

	progress
	dating unique.Handle[Dating]

	stream   bool // it cannot be known again
	packed   bool
	yearless bool // some of its stamps have no year
	// settled says that any later write to the file changes id.
	settled bool

	// These hold for one update, and are not stored.
	taken bool // one of its files continues the origin
	place place
}

// progress is what has been indexed of a log.
type progress struct {
	// number marks its lines, except the legacy bytes at its front that version 1 indexed.
	number uint64
	legacy int64
	// All sums but head are of the text from its first byte on.
	head  sum
	whole sum // up to the end of the last whole line
	all   sum // with the tail, an unterminated last line
	// older and newer are earlier values of whole, a window or more apart.
	older, newer sum
	tail         uint64
	lines        int64         // in whole
	time         linetime.Time // of the last line in whole
	// date is that of the last stamp without a year, in a log that was given its first year.
	date linetime.Date
}

func newOrigin() *origin {
	return &origin{progress: progress{time: linetime.None}, dating: unique.Make(Dating{})}
}

// hasLegacy reports whether version 1 indexed some of the log, if only a tail.
func (o *origin) hasLegacy() bool { return o.legacy > 0 || o.number == 0 && o.all.size > 0 }

func (o *origin) file() storage.File {
	file := storage.File{Name: o.path, ID: o.id}
	if o.inside > 0 {
		file.Member.ArchiveName = uint32(len(o.path)) - o.inside
	}
	return file
}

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
	o.all = o.whole.join(s.sum)
	if s.tail {
		return
	}
	o.whole, o.lines = o.all, o.lines+s.lines
	o.time = carry(o.time, s.last)
	if o.whole.size-o.newer.size >= window {
		o.older, o.newer = o.newer, o.whole
	}
}

func (c *codec) origin(o *origin, version uint64) {
	c.string(&o.path)
	c.string(&o.version)
	c.uint(&o.id.Device)
	c.uint(&o.id.Inode)
	c.int(&o.id.Changed)
	c.int(&o.incarnation)
	c.count(&o.size)
	c.int(&o.missed)
	for _, s := range [...]*sum{&o.head, &o.whole, &o.all, &o.older, &o.newer} {
		c.sum(s)
	}
	c.uint(&o.tail)
	c.count(&o.lines)
	c.time(&o.time)
	c.bool(&o.stream)
	c.bool(&o.packed)
	c.bool(&o.settled)
	if version == 1 {
		o.legacy = o.whole.size
		return
	}
	c.uint(&o.number)
	c.count(&o.legacy)
	dating := o.dating.Value()
	c.string(&dating.Time)
	c.string(&dating.Zone)
	upTo(c, &dating.Year, math.MaxInt16)
	c.string(&dating.RecordStart)
	o.dating = unique.Make(dating)
	c.bool(&o.yearless)
	c.date(&o.date)
	upTo(c, &o.inside, uint32(len(o.path)))
	c.uint32(&o.twin)
}

func openOrigins(dir Directory, m *manifest) (checkedFile, error) {
	return openChecked(dir, fileName(m.origins, originsSuffix), m.originsExtent.size)
}

// eachOrigin visits the origins in a file of sources, of which it holds little at a time.
func eachOrigin(f *checkedFile, m *manifest, visit func(*origin)) error {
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
		d, o := decoderOf(data), newOrigin()
		d.origin(o, m.originsVersion)
		if d.failed {
			return f.damaged(errMalformed)
		}
		visit(o)
		_, _ = r.Discard(len(data) - len(d.data))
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
	err = eachOrigin(&f, m, func(o *origin) { need += originMemory + nameMemory(len(o.path)+len(o.version)) })
	if err == nil {
		err = a.hold(need)
	}
	if err == nil {
		err = eachOrigin(&f, m, func(o *origin) { origins = append(origins, o) })
	}
	return origins, err
}

// writeOrigins gives the next version a new file of sources.
func (c *change) writeOrigins(origins []*origin) error {
	number := c.number()
	f, err := c.create(fileName(number, originsSuffix))
	if err != nil {
		return err
	}
	m := &c.manifest
	m.originsVersion, m.origins, m.originsExtent = Version, number, encodeOrigins(f.buffer, origins)
	return f.finish()
}

// lastWritten returns a time by which the lines of the published version had been written.
func (c *change) lastWritten() linetime.Time {
	last := time.Now()
	if f, err := c.dir.Open(fileName(c.manifest.origins, originsSuffix)); err == nil {
		if info, err := f.Stat(); err == nil && info.ModTime().Unix() > 1e9 {
			last = info.ModTime()
		}
		_ = f.Close() // only looked at
	}
	return linetime.Time(last.UnixNano())
}

// encodeOrigins returns the extent of what it wrote to w, which must report its own failure.
func encodeOrigins(w io.Writer, origins []*origin) (x extent) {
	var e codec
	for _, o := range origins {
		e.data = e.data[:0]
		e.origin(o, Version)
		x.size, x.crc = x.size+int64(len(e.data)), crc32.Update(x.crc, castagnoli(), e.data)
		_, _ = w.Write(e.data)
	}
	return x
}
