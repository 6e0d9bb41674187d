package logindex

import (
	"bytes"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/logindex/linetime"
)

// A block is one zstd frame, which holds lines and then what is known of them:
//
//	| lines, each with LF | n | n * (name, lines) | unit | n | n * (lines<<2 + kind, [step]) | marks |
//
// The first list names the lines' sources and the second gives their times. A
// time is the one before plus step * unit nanoseconds. The marks, one for each
// source, are log<<1 + computed. Version 1 has none.
const (
	blockSize = 128 << 10
	// mostLines bounds what is kept beside a block's text.
	mostLines    = 4096
	markSize     = 4 // about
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

// label says where lines are from.
type label struct {
	name string
	// log is the number of their log, or 0 for lines from version 1.
	log uint64
	// computed says that their times are from --time.
	computed bool
}

// line is a line of a block, with its LF.
type line struct {
	label
	text []byte
	time linetime.Time
}

// String is valid as long as the block is.
func (l *line) String() string { return word.String(l.text) }

type sourceRun struct {
	label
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
func (b *block) add(from label, line []byte, t linetime.Time) {
	const trailer = 1 << 10 // usually spares a long line a second copy
	if b.text = append(slices.Grow(b.text, len(line)+trailer), line...); line[len(line)-1] != '\n' {
		b.text = append(b.text, '\n')
	}
	if len(b.sources) == 0 || b.sources[len(b.sources)-1].label != from {
		b.sources, b.names = append(b.sources, sourceRun{label: from}), b.names+len(from.name)+markSize
	}
	if len(b.times) == 0 || b.times[len(b.times)-1].time != t {
		b.times = append(b.times, timeRun{time: t})
	}
	b.lines++
	b.sources[len(b.sources)-1].lines++
	b.times[len(b.times)-1].lines++
}

// each visits the lines in order.
func (b *block) each(visit func(*line) error) error {
	at := cursor{block: b}
	var l line
	for text := range bytes.Lines(b.text) {
		l = line{at.source(), text, at.time()}
		if err := visit(&l); err != nil {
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

func (c *cursor) source() label {
	for ; c.sourcesThrough <= c.line; c.sourceAt++ {
		c.sourcesThrough += c.sources[c.sourceAt].lines
	}
	return c.sources[c.sourceAt-1].label
}

func (c *cursor) time() linetime.Time {
	for ; c.timesThrough <= c.line; c.timeAt++ {
		c.timesThrough += c.times[c.timeAt].lines
	}
	return c.times[c.timeAt-1].time
}
