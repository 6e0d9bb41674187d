package logindex

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/columns"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage/zstd"
)

// blockReader reads one block after another into its own memory, and of each only what is asked for.
type blockReader struct {
	segment *segment
	entry   blockEntry
	isOpen  bool
	rows    columns.Reader
	stored  []byte
	long    *memory.Region // holds a long line, which so leaves no garbage

	// loose is the lines that are stored as text, once hasLoose is set.
	loose    []byte
	hasLoose bool

	// These tell of each line, once hasLabels is set.
	labels    []labelRun
	labelOf   []uint16
	times     []linetime.Time
	continued []byte
	encoded   []byte
	hasLabels bool

	// text is all the lines, and starts where each starts and the last ends, after readText.
	text, built []byte
	starts      []uint32
	// single is the line that readLine has last put together, and singles counts its calls.
	single  []byte
	singles int
}

// turnTo starts on a block of which only the labels are wanted.
func (b *blockReader) turnTo(s *segment, entry blockEntry) {
	b.release()
	b.segment, b.entry, b.hasLoose, b.hasLabels, b.starts = s, entry, false, false, b.starts[:0]
	b.isOpen, b.singles = false, 0
}

// open starts on a block. What is read of it is held until the next open, or release.
func (b *blockReader) open(s *segment, entry blockEntry) error {
	// An entry has the checksums of its block, so what has been decoded still holds.
	if b.isOpen && b.entry == entry && b.segment.path == s.path && b.rows.Err() == nil {
		b.segment, b.singles = s, 0
		return nil
	}
	b.turnTo(s, entry)
	b.isOpen = true
	if entry.isPlain() {
		return nil
	}
	return b.blame(b.rows.Open(b, int(entry.lines)))
}

// release gives back the memory of a long line.
func (b *blockReader) release() {
	if b.long != nil {
		b.long.Free()
		b.long, b.loose, b.text, b.hasLoose, b.starts = nil, nil, nil, false, b.starts[:0]
	}
}

// blame names the file whose contents make no sense.
func (b *blockReader) blame(err error) error {
	if errors.Is(err, columns.ErrMalformed) || errors.Is(err, errMalformed) {
		return b.segment.damaged(errMalformed)
	}
	return err
}

// Read implements columns.Source.
func (b *blockReader) Read(buffer []byte, s columns.Section) ([]byte, error) {
	return b.segment.read(buffer, b.entry.extentOf(s))
}

func (b *blockReader) readLoose() (err error) {
	if b.hasLoose {
		return nil
	}
	x, size, textSize := b.entry.extentOf(columns.Loose), int(b.entry.decoded), int(b.entry.bytes)
	switch {
	case b.entry.isVersion1():
		x = b.entry.extent
	case !b.entry.isPlain():
		size, textSize = b.rows.LooseSize, b.rows.LooseSize
	}
	if size == 0 {
		b.loose, b.hasLoose = b.loose[:0], true
		return nil
	}
	stored := &b.stored
	if b.entry.isLong() {
		both := int(x.size) + size + zstd.Slack
		if b.long, err = memory.NewRegion(both + 64); err != nil {
			return err
		}
		room := memory.Slice[byte](b.long, both)
		stored, b.loose = new(room[:0:x.size]), room[x.size:]
	}
	if *stored, err = b.segment.read(*stored, x); err != nil {
		return err
	}
	data, err := columns.Decompress(b.loose, *stored, size)
	if err != nil || len(data) != size || textSize == 0 || data[textSize-1] != '\n' {
		return b.blame(errMalformed)
	}
	lines := int(b.entry.lines)
	if !b.entry.isPlain() {
		lines -= b.rows.Rows
	}
	b.loose = data[:textSize]
	if bytes.Count(b.loose, []byte{'\n'}) != lines {
		return b.blame(errMalformed)
	}
	if b.entry.isVersion1() {
		b.encoded = append(b.encoded[:0], data[textSize:]...)
	}
	b.hasLoose = true
	return nil
}

func (b *blockReader) readLabels() (err error) {
	if b.hasLabels {
		return nil
	}
	if b.entry.isVersion1() {
		err = b.readLoose()
	} else if b.stored, err = b.Read(b.stored, labelSection); err == nil {
		b.encoded, err = columns.Decompress(b.encoded, b.stored, maxLabels)
	}
	if err == nil {
		err = b.parseLabels()
	}
	b.hasLabels = err == nil
	return b.blame(err)
}

func (b *blockReader) parseLabels() error {
	d, lines := decoderOf(b.encoded), int(b.entry.lines)
	b.labels, b.labelOf, b.times = b.labels[:0], slices.Grow(b.labelOf[:0], lines), slices.Grow(b.times[:0], lines)
	for range d.take(uint64(lines)) {
		var run labelRun
		d.string(&run.name)
		upTo(d, &run.lines, lines-len(b.labelOf))
		for range run.lines {
			b.labelOf = append(b.labelOf, uint16(len(b.labels)))
		}
		b.labels = append(b.labels, run)
	}
	unit, last := linetime.Time(d.take(1e9)), linetime.Time(0)
	for range d.take(uint64(lines)) {
		code, t := d.take(uint64(lines-len(b.times))<<2|inheritedTime), linetime.None
		switch code & 3 {
		case ownTime:
			var step linetime.Time
			d.time(&step)
			last += step
			t = last * unit
		case inheritedTime:
			t = b.entry.inherited
		}
		for range code >> 2 {
			b.times = append(b.times, t)
		}
	}
	b.continued = nil
	if !b.entry.isVersion1() {
		for i := range b.labels {
			mark := d.take(math.MaxUint64)
			b.labels[i].log, b.labels[i].computed = mark>>1, mark&1 != 0
		}
		b.continued, d.data = d.data, nil
	}
	d.require(len(b.labelOf) == lines && len(b.times) == lines)
	return d.end()
}

func (b *blockReader) label(line int) *label { return &b.labels[b.labelOf[line]].label }

func (b *blockReader) isContinued(line int) bool {
	return line/8 < len(b.continued) && b.continued[line/8]>>(line%8)&1 != 0
}

// readText puts all the lines together.
func (b *blockReader) readText() error {
	if len(b.starts) > 0 {
		return nil
	}
	if err := b.readLoose(); err != nil {
		return err
	}
	starts := append(b.starts, 0)
	if b.entry.isPlain() {
		for text := range bytes.Lines(b.loose) {
			starts = append(starts, starts[len(starts)-1]+uint32(len(text)))
		}
		b.text, b.starts = b.loose, starts
		return nil
	}
	order, err := b.rows.Order()
	if err != nil {
		return b.blame(err)
	}
	text, loose := slices.Grow(b.built[:0], int(b.entry.bytes)), b.loose
	for i := 0; i < len(order) && len(text) <= int(b.entry.bytes); i++ {
		if order[i] >= 0 {
			text = b.rows.AppendRow(text, int(order[i]))
		} else {
			size := bytes.IndexByte(loose, '\n') + 1
			text, loose = append(text, loose[:size]...), loose[size:]
		}
		starts = append(starts, uint32(len(text)))
	}
	if err := b.rows.Err(); err != nil {
		return b.blame(err)
	}
	if len(text) != int(b.entry.bytes) {
		return b.blame(errMalformed)
	}
	b.text, b.built, b.starts = text, text, starts
	return nil
}

// readLine needs the labels. It puts only that line together, until so many have been asked for that all pay.
func (b *blockReader) readLine(n int) (line, error) {
	const fewLines = 512
	b.singles++
	if len(b.starts) == 0 && !b.entry.isPlain() && b.singles <= fewLines {
		order, err := b.rows.Order()
		if err != nil {
			return line{}, b.blame(err)
		}
		if order[n] >= 0 {
			b.single = b.rows.AppendRow(b.single[:0], int(order[n]))
			return line{*b.label(n), b.single, b.times[n], b.isContinued(n)}, b.blame(b.rows.Err())
		}
	}
	if err := b.readText(); err != nil {
		return line{}, err
	}
	return b.line(n), nil
}

// readAll opens a block and reads all of it.
func (b *blockReader) readAll(s *segment, entry blockEntry) error {
	if err := b.open(s, entry); err != nil {
		return err
	}
	if err := b.readLabels(); err != nil {
		return err
	}
	return b.readText()
}

// line needs both the labels and the text.
func (b *blockReader) line(n int) line {
	return line{*b.label(n), b.text[b.starts[n]:b.starts[n+1]], b.times[n], b.isContinued(n)}
}
