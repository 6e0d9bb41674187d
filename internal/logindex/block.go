package logindex

import (
	"bytes"
	"slices"

	"github.com/klauspost/compress/zstd"

	"mrx/internal/logindex/linetime"
	"mrx/internal/memory"
)

// A block is one zstd frame, which holds lines and then what is known of them:
//
//	| lines, each with LF | n | n * (name, lines) | unit | n | n * (lines<<2 + kind, [step]) |
//
// The first list names the lines' sources and the second gives their times. A
// time is the one before plus step * unit nanoseconds.
const (
	blockSize = 128 << 10
	// mostLines bounds what is kept beside a block's text.
	mostLines    = 4096
	largestBlock = int64(memory.LongestRecord + 4*memory.MiB)
)

// The kinds of a run of times.
const (
	ownTime = iota
	noTime
	inheritedTime
)

// blockEntry is what a segment's table says of a block.
type blockEntry struct {
	extent
	span
	decoded int64
	// inherited is the time of the lines whose time the packer could not know.
	inherited linetime.Time
	// tail is not 0 for a block that is the unterminated last line of a source,
	// and is the number by which a later update can strike it out.
	tail uint64
}

func (e *encoder) entry(b blockEntry) {
	e.extent(b.extent)
	e.span(b.span)
	e.count(b.decoded)
	if e.bool(b.inherited.Known()); b.inherited.Known() {
		e.time(b.inherited)
	}
	e.uint(b.tail)
}

func (d *decoder) entry() blockEntry {
	b := blockEntry{extent: d.extent(), span: d.span(), decoded: d.upTo(largestBlock), inherited: linetime.None}
	if d.bool() {
		b.inherited = d.time()
	}
	b.tail = d.uint()
	d.require(b.bytes <= b.decoded)
	return b
}

type sourceRun struct {
	name  string
	lines int
}

type timeRun struct {
	time  linetime.Time
	lines int
}

// block is lines with their sources and times.
type block struct {
	text    []byte
	lines   int
	sources []sourceRun
	times   []timeRun
	names   int // the bytes in the names of sources
}

func (b *block) reset() { *b = block{text: b.text[:0], sources: b.sources[:0], times: b.times[:0]} }

// add appends a line, which gains an LF if it has none.
func (b *block) add(source string, line []byte, t linetime.Time) {
	const trailer = 1 << 10 // usually spares a long line a second copy
	if b.text = append(slices.Grow(b.text, len(line)+trailer), line...); line[len(line)-1] != '\n' {
		b.text = append(b.text, '\n')
	}
	if len(b.sources) == 0 || b.sources[len(b.sources)-1].name != source {
		b.sources, b.names = append(b.sources, sourceRun{name: source}), b.names+len(source)
	}
	if len(b.times) == 0 || b.times[len(b.times)-1].time != t {
		b.times = append(b.times, timeRun{time: t})
	}
	b.lines++
	b.sources[len(b.sources)-1].lines++
	b.times[len(b.times)-1].lines++
}

// each visits the lines in order.
func (b *block) each(visit func(source string, line []byte, t linetime.Time) error) error {
	at := cursor{block: b}
	for line := range bytes.Lines(b.text) {
		if err := visit(at.source(), line, at.time()); err != nil {
			return err
		}
		at.line++
	}
	return nil
}

// cursor tells of a line of a block. Its line only grows.
type cursor struct {
	*block
	line                     int
	sourceAt, sourcesThrough int
	timeAt, timesThrough     int
}

func (c *cursor) source() string {
	for ; c.sourcesThrough <= c.line; c.sourceAt++ {
		c.sourcesThrough += c.sources[c.sourceAt].lines
	}
	return c.sources[c.sourceAt-1].name
}

func (c *cursor) time() linetime.Time {
	for ; c.timesThrough <= c.line; c.timeAt++ {
		c.timesThrough += c.times[c.timeAt].lines
	}
	return c.times[c.timeAt-1].time
}

// blockEncoder compresses blocks.
type blockEncoder struct {
	zstd   *zstd.Encoder
	stored []byte
}

// encode returns a block's stored bytes and its entry, which leaves out the
// lines whose time is inherited. They are counted in heirs.
func (c *blockEncoder) encode(b *block) (stored []byte, entry blockEntry, heirs int64, err error) {
	if c.zstd == nil {
		c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(blockSize), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return nil, entry, 0, err
		}
	}
	e := encoder(b.text)
	e.count(int64(len(b.sources)))
	for _, run := range b.sources {
		e.string(run.name)
		e.count(int64(run.lines))
	}
	unit := linetime.Time(1e9)
	for _, run := range b.times {
		for run.time.Known() && run.time%unit != 0 {
			unit /= 10
		}
	}
	e.count(int64(unit))
	e.count(int64(len(b.times)))
	var last linetime.Time
	for _, run := range b.times {
		switch lines := int64(run.lines); {
		case run.time == linetime.Inherited:
			e.count(lines<<2 | inheritedTime)
			heirs += lines
			continue
		case run.time.Known():
			e.count(lines<<2 | ownTime)
			e.time(run.time/unit - last)
			last = run.time / unit
		default:
			e.count(lines<<2 | noTime)
		}
		entry.add(spanAt(run.time, int64(run.lines)))
	}
	b.text, c.stored = e[:len(b.text)], c.zstd.EncodeAll(e, c.stored[:0])
	entry.size, entry.crc = int64(len(c.stored)), checksum(c.stored)
	entry.bytes, entry.decoded, entry.inherited = int64(len(b.text)), int64(len(e)), linetime.None
	return c.stored, entry, heirs, nil
}

// blockDecoder reads blocks into its own memory.
type blockDecoder struct {
	block
	zstd   *zstd.Decoder
	stored []byte
}

func (c *blockDecoder) read(s *segment, entry blockEntry) (err error) {
	if c.stored, err = s.read(c.stored, entry.extent); err != nil {
		return err
	}
	if c.zstd == nil {
		c.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderMaxWindow(uint64(largestBlock)))
		if err != nil {
			return err
		}
	}
	const slack = 32 // lets the decoder copy in whole words
	c.reset()
	data, err := c.zstd.DecodeAll(c.stored, slices.Grow(c.text, int(entry.decoded)+slack))
	if err == nil {
		err = c.parse(data, entry)
	}
	return s.damaged(err)
}

func (b *block) parse(data []byte, entry blockEntry) error {
	if int64(len(data)) != entry.decoded || entry.bytes == 0 || data[entry.bytes-1] != '\n' {
		return errMalformed
	}
	b.text = data[:entry.bytes]
	b.lines = bytes.Count(b.text, []byte{'\n'})
	d := decoder{rest: data[entry.bytes:]}
	named, timed := 0, 0
	for range d.upTo(mostLines) {
		run := sourceRun{d.string(), int(d.upTo(mostLines))}
		b.sources, named = append(b.sources, run), named+run.lines
	}
	unit, last := linetime.Time(d.upTo(1e9)), linetime.Time(0)
	for range d.upTo(mostLines) {
		code := d.upTo(mostLines<<2 | inheritedTime)
		run := timeRun{linetime.None, int(code >> 2)}
		switch code & 3 {
		case ownTime:
			last += d.time()
			run.time = last * unit
		case inheritedTime:
			run.time = entry.inherited
		}
		b.times, timed = append(b.times, run), timed+run.lines
	}
	d.require(named == b.lines && timed == b.lines && entry.lines == int64(b.lines))
	return d.end()
}
