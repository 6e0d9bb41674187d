package logindex

import (
	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/logindex/columns"
	"mrx/internal/logindex/linetime"
)

// A block is the sections in which package columns stores its lines, and then
// one of labels: a zstd frame that says where each line is from, and when.
//
//	| n | n * (name, lines) | unit | n | n * (lines<<2 + kind, [step]) | logs | continued |
//
// The first list names the lines' files and the second gives their times. A
// time is the one before plus step * unit nanoseconds. For each file, logs has
// log<<1 + computed. The rest has a bit for each line that continues a record.
//
// A block of version 1 is one zstd frame of its lines and the first two lists.
const (
	labelSection = columns.Sections
	maxBlock     = int64(memory.LongestRecord + 4*memory.MiB)
	// maxLabels bounds the bytes of a block's labels, and maxNames those of the names in them.
	maxLabels, maxNames = 1 << 20, 128 << 10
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
	// decoded is the size of the lines, or in version 1 of the frame's contents.
	decoded int64
	// inherited is the time of the lines whose time the packer could not know.
	inherited linetime.Time
	// tail is not 0 for a block that is the unterminated last line of a log,
	// and is the number by which a later update can replace it.
	tail uint64
	// sections are all empty in a block of version 1.
	sections [labelSection + 1]section
	// firstLog and lastLog bound the numbers of the lines' logs.
	firstLog, lastLog uint64
	// records says that some line continues a record.
	records bool
}

type section struct {
	size int64
	crc  uint32
}

// isLong reports whether the block is one line that is longer than blocks are.
func (b *blockEntry) isLong() bool     { return b.decoded > columns.MaxSize }
func (b *blockEntry) isPlain() bool    { return b.sections[columns.Head].size == 0 }
func (b *blockEntry) isVersion1() bool { return b.sections[labelSection].size == 0 }

func (b *blockEntry) extentOf(s columns.Section) extent {
	x := extent{b.offset, b.sections[s].size, b.sections[s].crc}
	for _, before := range b.sections[:s] {
		x.offset += before.size
	}
	return x
}

func (c *codec) entry(b *blockEntry, version uint64) {
	c.extent(&b.extent)
	c.span(&b.span)
	upTo(c, &b.decoded, maxBlock)
	inherits := b.inherited.Known()
	c.bool(&inherits)
	if inherits {
		c.time(&b.inherited)
	} else {
		b.inherited = linetime.None
	}
	c.uint(&b.tail)
	c.require(b.bytes <= b.decoded && b.size <= 2*maxBlock && b.lines <= columns.MaxLines)
	if version == 1 {
		return
	}
	for i := range b.sections {
		s := &b.sections[i]
		upTo(c, &s.size, b.size)
		if s.size > 0 {
			c.uint32(&s.crc)
		}
	}
	c.uint(&b.firstLog)
	c.uint(&b.lastLog)
	c.bool(&b.records)
}

// label says where lines are from.
type label struct {
	name string
	// log is the number of their log, or 0 for lines from version 1.
	log uint64
	// computed says that their times are from --time.
	computed bool
}

// isSameLog falls back on the name for the lines of version 1.
func (l *label) isSameLog(other *label) bool {
	return l.log == other.log && (l.log != 0 || l.name == other.name)
}

// line is a line of a log, with its LF.
type line struct {
	label
	text []byte
	time linetime.Time
	// continued says that it belongs to the record of the line before it.
	continued bool
}

// String is valid as long as the text is.
func (l *line) String() string { return word.String(l.text) }
