package logindex

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/logindex/linetime"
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
	blocks *blockWriter
	times  []linetime.Time

	from     label
	calendar linetime.Calendar
	finder   *linetime.Finder
	end      int64
	time     linetime.Time // of the last line

	// recordStart is nil unless the log's lines are joined into records. If it
	// is set, continued says of each line at hand whether it continues one.
	recordStart *pattern.Matcher
	continued   []bool
	unjoined    bool // see stretch
}

// NewPacker returns a Packer that takes about room bytes, 2.5 MB at least, and
// three times its longest line.
func NewPacker(w io.Writer, room int) (_ *Packer, err error) {
	p := &Packer{stream: streamWriter{w: w}, end: -1}
	p.blocks, err = newBlockWriter(&p.stream, room)
	return p, err
}

// Add takes the next lines, and does not keep them.
func (p *Packer) Add(lines Lines) error {
	if lines.Log.Name != p.from.name || lines.Offset != p.end {
		if err := p.turnTo(lines); err != nil {
			return err
		}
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
func (p *Packer) turnTo(lines Lines) error {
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
	p.recordStart, p.unjoined = nil, false
	if log.RecordStart == "" {
		return nil
	}
	start, err := pattern.Compile(log.RecordStart, pattern.TestOnly)
	if err != nil {
		return err
	}
	// A log of another kind among the inputs must not become one record.
	p.recordStart = start.Matcher()
	head := slices.Collect(strings.Lines(cmp.Or(log.Head, lines.Head)))
	if len(head) > 0 && !slices.ContainsFunc(head, p.startsRecord) && linetime.NewFinder(p.calendar, style, date).Find(head[0]).Known() {
		p.recordStart, p.unjoined = nil, true
	}
	return nil
}

func (p *Packer) startsRecord(line string) bool {
	return p.recordStart.Match(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
}

// joinRecords finds the lines that continue a record. They take its time, whatever they say.
func (p *Packer) joinRecords(text []byte, times []linetime.Time) {
	p.continued = p.continued[:0]
	for line := range bytes.Lines(text) {
		continued := !p.startsRecord(word.String(line))
		if continued {
			times[len(p.continued)] = linetime.None
		}
		p.continued = append(p.continued, continued)
	}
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
		p.times = append(p.times, t)
		if t == linetime.Unreadable {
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
			s.unreadable++
			if line[0] != '{' && p.finder.Find(word.String(line)) == linetime.None {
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
	if p.recordStart != nil {
		p.joinRecords(text, times)
	}
	s.unjoined = p.unjoined
	s.source, s.sum, s.head, s.lines, s.last = p.from.name, sum{}.with(raw), headOf(raw), int64(len(times)), linetime.None
	s.inherits = p.time == linetime.Inherited && len(times) > 0 && times[0] == linetime.None
	for _, t := range slices.Backward(times) {
		s.last = t
		if t != linetime.None {
			break
		}
	}
	// A block inherits one time, and a tail can only be replaced as a block.
	if s.tail || s.inherits && !p.blocks.inheritsFor(p.from) {
		if err := p.blocks.endBlock(0); err != nil {
			return err
		}
	}
	if err := p.stream.stretch(s); err != nil {
		return err
	}
	l, n := line{label: p.from}, 0
	for l.text = range bytes.Lines(text) {
		p.time = carry(p.time, times[n])
		l.time, l.continued = p.time, p.recordStart != nil && p.continued[n]
		if err := p.blocks.add(&l); err != nil {
			return err
		}
		n++
	}
	if s.tail {
		return p.blocks.endBlock(unnumberedTail)
	}
	return nil
}

// Close ends the stream and frees the Packer's memory. Call it after a failure too.
func (p *Packer) Close() error {
	blocks := p.blocks
	p.blocks = nil
	defer blocks.free()
	return blocks.endBlock(0)
}
