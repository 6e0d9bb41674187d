package logindex

import (
	"bytes"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/linetime"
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

// isLong reports whether the block is one line that is far longer than blocks are.
func (b *blockEntry) isLong() bool { return b.decoded > 2*blockSize }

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
	d.require(b.bytes <= b.decoded && b.size <= 2*largestBlock)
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
