package logindex

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
)

// Lines is consecutive lines of one source.
type Lines struct {
	Log job.Log
	// Head is the first lines of the source.
	Head string
	// Offset is the number of decoded bytes before them in the source.
	Offset int64
	// Text holds the lines with their LFs. Only a source's last line may lack one.
	Text []byte
	// Timer is nil if the times are the lines' stamps.
	Timer Timer
}

// Timer computes a time for each line of a text that stands at an offset of its source.
type Timer func(text []byte, offset int64) ([]linetime.Time, error)

// Packer turns one task's lines into a stream for an Update.
type Packer struct {
	stream streamWriter
	blocks *blockPacker
	times  []linetime.Time

	from     label
	calendar linetime.Calendar
	finder   *linetime.Finder
	end      int64
	time     linetime.Time // of the last line
}

// NewPacker returns a Packer that takes about room bytes, 2.5 MB at least, and
// three times its longest line.
func NewPacker(w io.Writer, room int) (_ *Packer, err error) {
	p := &Packer{stream: streamWriter{w: w}, end: -1}
	p.blocks, err = newBlockPacker(&p.stream, room)
	return p, err
}

// Add takes the next lines, and does not keep them.
func (p *Packer) Add(lines Lines) error {
	if lines.Log.Name != p.from.name || lines.Offset != p.end {
		p.turnTo(lines)
	}
	p.end = lines.Offset + int64(len(lines.Text))
	whole, tail := cutTail(lines.Text)
	if err := p.add(stretch{offset: lines.Offset, size: int64(len(whole))}, whole, lines.Timer); err != nil {
		return err
	}
	start := lines.Offset + int64(len(whole))
	return p.add(stretch{offset: start, size: p.end - start, tail: true}, tail, lines.Timer)
}

// turnTo prepares for lines that do not follow the last.
func (p *Packer) turnTo(lines Lines) {
	log := lines.Log
	p.from, p.time = label{log.Name, log.Number, lines.Timer != nil}, linetime.Inherited
	if lines.Offset == 0 {
		p.time = linetime.None
	}
	p.calendar = CalendarOf(log)
	style, date := linetime.Learn(cmp.Or(log.Head, lines.Head), p.calendar)
	// Further into a log, the date is a guess, which the Update checks.
	if log.LastYear != 0 || lines.Offset == 0 {
		date = linetime.Date{Year: log.LastYear, Day: log.LastDay}
	}
	p.finder = linetime.NewFinder(p.calendar, style, date)
}

// carry returns the time of a line from that of the line before and what was found
// in it. A line whose stamp cannot be read has none: it may be of any age.
func carry(before, found linetime.Time) linetime.Time {
	switch found {
	case linetime.None:
		return before
	case linetime.Unreadable:
		return linetime.None
	}
	return found
}

// findTimes returns what is found in each line of text, and tells s of it.
func (p *Packer) findTimes(s *stretch, text []byte) []linetime.Time {
	p.times = p.times[:0]
	for line := range bytes.Lines(text) {
		t := p.finder.Find(word.String(line))
		if p.times = append(p.times, t); t == linetime.Unreadable {
			s.unreadable++
		}
	}
	s.yearless, s.style = p.finder.TakeYearless(), p.finder.Style()
	return p.times
}

// computeTimes is findTimes with a Timer.
func (p *Packer) computeTimes(s *stretch, text []byte, timer Timer) ([]linetime.Time, error) {
	times, err := timer(text, s.offset)
	if err != nil {
		return nil, err
	}
	rest := times
	for line := range bytes.Lines(text) {
		t, moved := p.calendar.GiveYear(rest[0])
		switch {
		case t == linetime.Unreadable:
			// To an expression, the lines of a stack trace are as wrong as a stamp in another format.
			if s.unreadable++; line[0] != '{' && p.finder.Find(word.String(line)) == linetime.None {
				t = linetime.None
			}
		case moved:
			s.yearless.Last = linetime.DateOf(t.UTC())
			s.yearless.First = cmp.Or(s.yearless.First, s.yearless.Last)
		}
		rest[0], rest = t, rest[1:]
	}
	return times, nil
}

func (p *Packer) add(s stretch, raw []byte, timer Timer) (err error) {
	if s.size == 0 {
		return nil
	}
	text := withoutHoles(raw)
	var times []linetime.Time
	if timer == nil {
		times = p.findTimes(&s, text)
	} else if times, err = p.computeTimes(&s, text, timer); err != nil {
		return err
	}
	s.source, s.sum, s.head, s.lines, s.last = p.from.name, sum{}.with(raw), headOf(raw), int64(len(times)), linetime.None
	s.inherits = p.time == linetime.Inherited && len(times) > 0 && times[0] == linetime.None
	for _, t := range slices.Backward(times) {
		if s.last = t; t != linetime.None {
			break
		}
	}
	// A block inherits one time, and a tail can only be struck out as a block.
	if s.tail || s.inherits && !p.blocks.inheritsFor(p.from) {
		if err := p.blocks.endBlock(0); err != nil {
			return err
		}
	}
	if err := p.stream.stretch(s); err != nil {
		return err
	}
	for line := range bytes.Lines(text) {
		p.time, times = carry(p.time, times[0]), times[1:]
		if err := p.blocks.add(p.from, line, p.time); err != nil {
			return err
		}
	}
	if s.tail {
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

// inheritsFor reports whether the open block ends with lines of a source whose time is inherited.
func (p *blockPacker) inheritsFor(from label) bool {
	b := &p.open
	return b.lines > 0 && b.times[len(b.times)-1].time == linetime.Inherited && b.sources[len(b.sources)-1].label == from
}

func (p *blockPacker) add(from label, line []byte, t linetime.Time) error {
	b := &p.open
	// The lists after the text should fit in the same zstd block as it does.
	if len(b.text)+b.names+4*len(b.times)+len(line) >= blockSize || b.lines == mostLines {
		if err := p.endBlock(0); err != nil {
			return err
		}
	}
	b.add(from, line, t)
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
