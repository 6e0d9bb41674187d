package logindex

import (
	"bytes"
	"io"

	"mrx/internal/base/word"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
)

// Lines is consecutive lines of one source.
type Lines struct {
	Source string
	// Offset is the number of decoded bytes before them in the source.
	Offset int64
	// Text holds the lines with their LFs. Only a source's last line may lack one.
	Text []byte
	// Times has one for each line, or is nil if they are to be found in the text.
	Times []linetime.Time
}

// Packer turns one task's lines into a stream for an Update.
type Packer struct {
	stream streamWriter
	blocks *blockPacker
	finder linetime.Finder
	times  []linetime.Time

	source string
	end    int64
	time   linetime.Time // of the last line
}

// NewPacker returns a Packer that takes about room bytes, 2.5 MB at least, and
// three times its longest line. The year is for times that have none, or 0.
func NewPacker(w io.Writer, room, year int) (_ *Packer, err error) {
	p := &Packer{stream: streamWriter{w: w}, finder: linetime.Finder{Year: year}, end: -1}
	p.blocks, err = newBlockPacker(&p.stream, room)
	return p, err
}

// Add takes the next lines, and does not keep them.
func (p *Packer) Add(lines Lines) error {
	if lines.Source != p.source || lines.Offset != p.end {
		p.source, p.time = lines.Source, linetime.Inherited
		if lines.Offset == 0 {
			p.time = linetime.None
		}
	}
	p.end = lines.Offset + int64(len(lines.Text))
	times := lines.Times
	if times == nil {
		p.times = p.times[:0]
		for line := range bytes.Lines(lines.Text) {
			p.times = append(p.times, p.finder.Find(word.String(line)))
		}
		times = p.times
	}
	whole := bytes.LastIndexByte(lines.Text, '\n') + 1
	if whole == len(lines.Text) {
		return p.add(lines.Offset, lines.Text, times, false)
	}
	last := len(times) - 1
	if err := p.add(lines.Offset, lines.Text[:whole], times[:last], false); err != nil {
		return err
	}
	return p.add(lines.Offset+int64(whole), lines.Text[whole:], times[last:], true)
}

func (p *Packer) add(offset int64, text []byte, times []linetime.Time, tail bool) error {
	if len(text) == 0 {
		return nil
	}
	s := stretch{
		source: p.source, offset: offset, sum: sum{}.with(text), head: headOf(text), tail: tail,
		lines: int64(len(times)), last: linetime.None, inherits: p.time == linetime.Inherited && !times[0].Known(),
	}
	for _, t := range times {
		if t.Known() {
			s.last = t
		} else if t == linetime.Unreadable {
			s.unreadable++
		}
	}
	// A block inherits one time, and a tail can only be struck out as a block.
	if tail || s.inherits && !p.blocks.inheritsFor(p.source) {
		if err := p.blocks.endBlock(0); err != nil {
			return err
		}
	}
	if err := p.stream.stretch(s); err != nil {
		return err
	}
	for line := range bytes.Lines(text) {
		if times[0].Known() {
			p.time = times[0]
		}
		if err := p.blocks.add(p.source, line, p.time); err != nil {
			return err
		}
		times = times[1:]
	}
	if tail {
		return p.blocks.endBlock(unnumberedTail)
	}
	return nil
}

// Close ends the stream and frees the Packer's memory. Call it after a failure too.
func (p *Packer) Close() error {
	defer p.blocks.free()
	return p.blocks.flush()
}

// runSink takes runs: some blocks, and then the pages of their words.
type runSink interface {
	block(stored []byte, entry blockEntry, heirs int64) error
	page(page []byte) error
	endRun() error
}

const (
	// packerOverhead is a block, its copies and the compressor.
	packerOverhead = 1600 << 10
	// runBlocks is the most blocks in a packer's run.
	runBlocks = 1024
)

// blockPacker makes runs of lines whose times are settled.
type blockPacker struct {
	sink      runSink
	open      block
	lower     []byte
	encoder   blockEncoder
	collector *words.Collector
	pages     words.PageWriter
	count     uint16 // of the run's blocks
}

func newBlockPacker(sink runSink, room int) (*blockPacker, error) {
	collector, err := words.NewCollector(room - packerOverhead)
	pages := words.PageWriter{Emit: func(_ words.Key, page []byte) error { return sink.page(page) }}
	return &blockPacker{sink: sink, collector: collector, pages: pages}, err
}

func (p *blockPacker) free() {
	p.collector.Free()
	p.encoder.free()
}

// inheritsFor reports whether the open block ends with lines of source whose time is inherited.
func (p *blockPacker) inheritsFor(source string) bool {
	b := &p.open
	return b.lines > 0 && b.times[len(b.times)-1].time == linetime.Inherited && b.sources[len(b.sources)-1].name == source
}

func (p *blockPacker) add(source string, line []byte, t linetime.Time) error {
	b := &p.open
	// The lists after the text should fit in the same zstd block as it does.
	if len(b.text)+b.names+4*len(b.times)+len(line) >= blockSize || b.lines == mostLines {
		if err := p.endBlock(0); err != nil {
			return err
		}
	}
	b.add(source, line, t)
	return nil
}

func (p *blockPacker) endBlock(tail uint64) error {
	if p.open.lines == 0 {
		return nil
	}
	p.lower = words.Lower(p.lower[:0], p.open.text)
	if p.count == runBlocks || !p.collector.Add(p.count, p.lower) {
		if err := p.endRun(); err != nil {
			return err
		}
		if !p.collector.Add(0, p.lower) {
			p.collector.AddUnlisted(0)
		}
	}
	stored, entry, heirs, err := p.encoder.encode(&p.open)
	if err != nil {
		return err
	}
	p.open.reset()
	p.count++
	entry.tail = tail
	return p.sink.block(stored, entry, heirs)
}

func (p *blockPacker) endRun() error {
	if p.count == 0 {
		return nil
	}
	p.count = 0
	if err := p.collector.Drain(&p.pages); err != nil {
		return err
	}
	return p.sink.endRun()
}

func (p *blockPacker) flush() error {
	if err := p.endBlock(0); err != nil {
		return err
	}
	return p.endRun()
}
