package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/sortkey"
	"mrx/spill"
	"mrx/split"
)

// lineBatch is lines with their keys, which an order may not have.
type lineBatch struct{ keys, texts []string }

func (b lineBatch) line(i int) gnusort.Line {
	if b.keys == nil {
		return gnusort.Line{Text: b.texts[i]}
	}
	return gnusort.Line{Key: b.keys[i], Text: b.texts[i]}
}

// keptLine is a copy of a line, which outlasts its batch.
type keptLine struct {
	gnusort.Line
	buffer []byte
}

func (k *keptLine) keep(line gnusort.Line) {
	k.buffer = append(append(slices.Grow(k.buffer[:0], len(line.Key)+len(line.Text)), line.Key...), line.Text...)
	k.Key, k.Text = word.String(k.buffer[:len(line.Key)]), word.String(k.buffer[len(line.Key):])
}

// keyedLines yields the lines of a text a batch at a time. A batch is valid until the next.
func keyedLines(rules split.Rules, name string, text io.Reader, order *gnusort.Order, longest memory.Size) iter.Seq2[lineBatch, error] {
	return func(yield func(lineBatch, error) bool) {
		errStopped := errors.New("stopped")
		err := rules.ScanLines(name, text, longest, func(texts []string) error {
			for len(texts) > 0 {
				batch := lineBatch{texts: texts}
				if order.HasKeys() {
					keys, err := order.Keys(texts, int(3*longest))
					if err != nil {
						return &split.Error{File: name, Err: err}
					}
					batch = lineBatch{keys, texts[:len(keys)]}
				}
				if !yield(batch, nil) {
					return errStopped
				}
				texts = texts[len(batch.texts):]
			}
			return nil
		})
		if err != nil && err != errStopped {
			yield(lineBatch{}, err)
		}
	}
}

const (
	// Blocks are large, since each is handed from one goroutine to another.
	leastLineBlock   = 64 << 10
	largestLineBlock = 512 << 10
	// shortLine is the room for a record that needs no accounting.
	shortLine = 4 << 10
	// linesAtOnce is the most lines that are copied together.
	linesAtOnce = 128
)

// A lineRun presents one input of sort -m to package merge as a sorted run.
// A goroutine of its own reads the input and makes the keys.
//
// The input itself need not be sorted. But once a line has been the least of all
// inputs' next lines, so is every line after it that is less. So a record
// of the run is a line that is no less than any before it, the leader, with those
// that follow it up to the next such line. Its key is the leader's, and its value
// ends with the text to write and a span. Where the key ends with the leader's own
// text, the text to write starts inside the key.
type lineRun struct {
	order  *gnusort.Order
	unique bool
	// full hands each block to the merge. It is unbuffered, so when the merge takes
	// one block, it is done with the other. err is set before full is closed.
	full chan []byte
	err  error

	blockSize    int
	block, other []byte
	// The latest record: where it starts in block, and views of its leader there.
	record, keySize int
	span            span
	leader          gnusort.Line
	started         bool
	// lower is the latest line under -u, if that is less than its leader.
	lower keptLine
	// Room for reverse:
	encoded  []byte
	reversed [linesAtOnce]string

	free    *atomic.Int64 // bytes, shared by the inputs of a merge
	longest int           // line with its key, so far
}

// A span ends a record, and tells where in it the text to write lies.
type span struct {
	start  uint32 // of the text
	second uint32 // of the text without the leader, which -u drops if it repeats a line
	// endsLower says that the last line is less than the leader. Only -u sets it.
	endsLower bool
}

const spanSize = 9

func spanOf(record string) span {
	b := word.Bytes(record[len(record)-spanSize:])
	return span{binary.LittleEndian.Uint32(b), binary.LittleEndian.Uint32(b[4:]), b[8] != 0}
}

func (s span) put(b []byte) {
	binary.LittleEndian.PutUint64(b, uint64(s.start)|uint64(s.second)<<32)
	b[8] = 0
	if s.endsLower {
		b[8] = 1
	}
}

// Next returns the next block of records.
func (r *lineRun) Next([]byte) ([]byte, error) {
	if block, ok := <-r.full; ok {
		return block, nil
	}
	return nil, cmp.Or(r.err, io.EOF)
}

// fill turns the lines into blocks, until they end or ctx does.
func (r *lineRun) fill(ctx context.Context, batches iter.Seq2[lineBatch, error]) error {
	for lines, err := range batches {
		if err != nil {
			return err
		}
		for i := 0; i < len(lines.texts); i++ {
			line := lines.line(i)
			leads := !r.started || r.order.Compare(r.leader, line) <= 0
			// A block that continues a record repeats its leader, so it must hold enough to be worth that.
			if len(r.block) >= r.blockSize && (leads || len(r.block) >= r.blockSize+int(r.span.second)*9/8) {
				if err := r.send(ctx); err != nil {
					return err
				}
			}
			if !r.makeRoom(line, leads) {
				return &memory.ShortError{What: "beside those of the other inputs, a line", Need: memory.Size(max(len(line.Key), len(line.Text)))}
			}
			if !leads {
				r.follow(line)
				continue
			}
			r.endRecord()
			i += r.appendSorted(lines, i, r.countSorted(lines, i))
			r.startRecord(lines.line(i))
		}
	}
	if len(r.block) == 0 {
		return nil
	}
	return r.send(ctx)
}

// send hands the block to the merge, and starts on the other.
func (r *lineRun) send(ctx context.Context) error {
	r.endRecord()
	select {
	case r.full <- r.block:
		r.block, r.other = r.other[:0], r.block
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// makeRoom grows the block for a line, if the merge has the memory for both. append would
// grow it too far, and leave the leader to keep the outgrown copy alive.
func (r *lineRun) makeRoom(line gnusort.Line, leads bool) bool {
	size := len(line.Key) + len(line.Text)
	need := len(r.block) + len(line.Text) + shortLine
	switch _, reversed := r.order.LastResort(); {
	case leads && reversed:
		need += size
	case leads:
		need += len(line.Key)
	case len(r.block) == 0:
		need += int(r.span.second)
	}
	if size <= r.longest && need <= cap(r.block) {
		return true
	}
	// The reader holds the longest line and its key, in buffers with room to spare.
	more := max(0, size-r.longest) * 3 / 2
	r.longest = max(r.longest, size)
	room := cap(r.block)
	if need > room {
		room = max(need+need/16, r.blockSize) + 2*shortLine
	}
	if r.free.Add(-int64(more+room-cap(r.block))) < 0 {
		return false
	}
	if outgrown := cap(r.block); room > outgrown {
		r.block = append(make([]byte, 0, room), r.block...)
		if len(r.block) > 0 {
			r.findLeader(r.record + spill.ShortHeader)
		}
		if outgrown > 2*largestLineBlock {
			debug.FreeOSMemory() // no later block would fit in its place
		}
	}
	return true
}

// findLeader points the leader at the latest record, whose key has moved to start.
func (r *lineRun) findLeader(start int) {
	moved, end := word.String(r.block[start:]), int(r.span.second)-1
	r.leader = gnusort.Line{Key: moved[:len(r.leader.Key)], Text: moved[end-len(r.leader.Text) : end]}
}

// countSorted counts the lines from the given one on that are short, and are followed by a short one that is no less.
func (r *lineRun) countSorted(lines lineBatch, from int) (n int) {
	line := lines.line(from)
	for ; n < min(linesAtOnce, len(lines.texts)-from-1); n++ {
		next := lines.line(from + n + 1)
		if max(len(line.Key)+len(line.Text), len(next.Key)+len(next.Text)) > shortLine/4 || r.order.Compare(line, next) > 0 {
			break
		}
		line = next
	}
	return n
}

// appendSorted appends up to n such lines as records of one line each, and returns how many fit in the block.
func (r *lineRun) appendSorted(lines lineBatch, from, n int) int {
	if n == 0 {
		return 0
	}
	texts := lines.texts[from : from+n]
	var room [3][]string
	pieces := room[:0]
	if lines.keys != nil {
		pieces = append(pieces, lines.keys[from:from+n])
	}
	use, reversed := r.order.LastResort()
	if use && reversed {
		pieces = append(pieces, r.reverse(texts))
	}
	pieces = append(pieces, texts)
	// Each gap has room for a header, and for the end of the record before.
	const tail = 1 + spanSize
	var ends [linesAtOnce]uint32
	at, lineEnd := len(r.block), r.order.LineEnd()
	block := slices.Grow(r.block, max(0, r.blockSize+shortLine-at))[:r.blockSize+shortLine]
	n = simd.Concat(block[:r.blockSize], at-tail, tail+spill.ShortHeader, pieces, 0, ends[:n])
	for i, end := range ends[:n] {
		size := int(end) - at - spill.ShortHeader
		text := size - len(texts[i])
		keySize := text
		if use && !reversed {
			keySize = size
		}
		spill.PutHeader(block[at:], keySize, size+tail-keySize)
		block[end] = lineEnd
		span{start: uint32(text), second: uint32(size + 1)}.put(block[end+1:])
		at = int(end) + tail
	}
	r.block = block[:at]
	return n
}

// reverse returns what follows each line's key in gnusort's AppendWholeKey, under -r.
func (r *lineRun) reverse(texts []string) []string {
	var ends [linesAtOnce]int
	encoded := r.encoded[:0]
	for i, text := range texts {
		encoded = sortkey.AppendBytes(encoded, text)
		ends[i] = len(encoded)
	}
	sortkey.Invert(encoded)
	r.encoded = encoded
	start := 0
	for i, end := range ends[:len(texts)] {
		r.reversed[i], start = word.String(encoded[start:end]), end
	}
	return r.reversed[:len(texts)]
}

// startRecord appends a leader.
func (r *lineRun) startRecord(line gnusort.Line) {
	r.record, r.started = len(r.block), true
	block := append(r.block, 0, 0, 0, 0) // for a short header
	start := len(block)
	block = r.order.AppendWholeKey(block, line)
	r.keySize = len(block) - start
	if use, reversed := r.order.LastResort(); !use || reversed {
		block = append(block, line.Text...)
	}
	text := len(block) - len(line.Text)
	r.leader = gnusort.Line{Key: word.String(block[start : start+len(line.Key)]), Text: word.String(block[text:])}
	r.block = append(block, r.order.LineEnd())
	r.span = span{start: uint32(text - start), second: uint32(len(r.block) - start)}
}

// follow appends a line that is less than the leader.
func (r *lineRun) follow(line gnusort.Line) {
	endedLower := r.span.endsLower
	if len(r.block) == 0 {
		r.startRecord(r.leader)
		r.span.start, r.span.endsLower = r.span.second, endedLower
	}
	if r.unique {
		if endedLower && r.order.Compare(r.lower.Line, line) == 0 {
			return
		}
		r.span.endsLower = true
		r.lower.keep(line)
	}
	r.block = append(append(r.block, line.Text...), r.order.LineEnd())
}

// endRecord completes the latest record, if the block has one.
func (r *lineRun) endRecord() {
	if len(r.block) == 0 {
		return
	}
	r.block = append(r.block, make([]byte, spanSize)...)
	r.span.put(r.block[len(r.block)-spanSize:])
	var header [spill.MaxHeader]byte
	start := r.record + spill.ShortHeader
	size := spill.PutHeader(header[:], r.keySize, len(r.block)-start-r.keySize)
	if size == spill.ShortHeader {
		*(*[spill.ShortHeader]byte)(r.block[r.record:]) = [spill.ShortHeader]byte(header[:])
		return
	}
	// A long header moves the record, and with it the leader.
	r.block = slices.Replace(r.block, r.record, start, header[:size]...)
	r.findLeader(r.record + size)
}
