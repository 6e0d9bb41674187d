package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/value/gnusort"
	"mrx/spill"
	"mrx/split"
)

// keyedLines yields the lines of a text with their keys, a batch at a time. A
// batch is valid until the next.
func keyedLines(rules split.Rules, name string, text io.Reader, order *gnusort.Order, longest memory.Size) iter.Seq2[[]gnusort.Line, error] {
	return func(yield func([]gnusort.Line, error) bool) {
		errStopped := errors.New("stopped")
		var lines []gnusort.Line
		err := rules.ScanLines(name, text, longest, func(texts []string) error {
			for len(texts) > 0 {
				var err error
				if lines, err = order.Lines(lines[:0], texts, int(3*longest)); err != nil {
					return &split.Error{File: name, Err: err}
				}
				if !yield(lines, nil) {
					return errStopped
				}
				texts = texts[len(lines):]
			}
			return nil
		})
		if err != nil && err != errStopped {
			yield(nil, err)
		}
	}
}

const (
	// A block is handed from one goroutine to another, which costs less for a large one.
	leastLineBlock   = 64 << 10
	largestLineBlock = 512 << 10
	// shortLine is the room for a record that needs no accounting.
	shortLine = 4 << 10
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
	lower gnusort.Line

	free    *atomic.Int64 // bytes, shared by the inputs of a merge
	charged memory.Size
	inputs  int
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
func (r *lineRun) fill(ctx context.Context, batches iter.Seq2[[]gnusort.Line, error]) error {
	for lines, err := range batches {
		if err != nil {
			return err
		}
		for len(lines) > 0 {
			line := lines[0]
			leads := !r.started || r.order.Compare(r.leader, line) <= 0
			// A block that continues a record repeats its leader, so it must hold enough to be worth that.
			if len(r.block) >= r.blockSize && (leads || len(r.block) >= r.blockSize+r.keySize*9/8+len(r.leader.Text)) {
				if err := r.send(ctx); err != nil {
					return err
				}
			}
			if size := memory.Size(len(line.Key) + len(line.Text)); size > r.charged {
				if err := r.charge(size); err != nil {
					return err
				}
			}
			if !leads {
				r.follow(line)
				lines = lines[1:]
				continue
			}
			r.endRecord()
			lines = lines[r.appendSorted(lines):]
			r.startRecord(lines[0])
			lines = lines[1:]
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

// charge accounts for the longest line so far with its key: as it is read, and in the block.
func (r *lineRun) charge(size memory.Size) error {
	more := (size - r.charged) * 5 / 2
	r.charged = size
	if r.free.Add(-int64(more)) < 0 {
		return &memory.ShortError{What: "a merge of long lines", Need: size * memory.Size(r.inputs)}
	}
	return nil
}

// appendSorted appends, as records of one line each, the leading lines that are short
// and are followed by one that is no less. It returns how many: never all.
func (r *lineRun) appendSorted(lines []gnusort.Line) (n int) {
	use, reversed := r.order.LastResort()
	if use && reversed {
		return 0
	}
	block, lineEnd := slices.Grow(r.block, max(0, r.blockSize+shortLine-len(r.block))), r.order.LineEnd()
	for ; n+1 < len(lines) && len(block) < r.blockSize; n++ {
		line, next := &lines[n], &lines[n+1]
		if max(len(line.Key)+len(line.Text), len(next.Key)+len(next.Text)) > shortLine/2 || r.order.Compare(*line, *next) > 0 {
			break
		}
		keySize, size := len(line.Key), len(line.Key)+len(line.Text)
		record := block[len(block):][:spill.ShortHeader+size+1+spanSize]
		if keySize > 0 {
			copy(record[spill.ShortHeader:], line.Key)
		}
		copy(record[spill.ShortHeader+keySize:], line.Text)
		record[spill.ShortHeader+size] = lineEnd
		span{start: uint32(keySize), second: uint32(size + 1)}.put(record[spill.ShortHeader+size+1:])
		if use {
			keySize = size
		}
		spill.PutHeader(record, keySize, size+1+spanSize-keySize)
		block = block[:len(block)+len(record)]
	}
	r.block = block
	return n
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
		if endedLower && r.order.Compare(r.lower, line) == 0 {
			return
		}
		r.span.endsLower = true
		r.lower = gnusort.Line{Key: strings.Clone(line.Key), Text: strings.Clone(line.Text)}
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
	moved := word.String(r.block[r.record+size:])
	end := int(r.span.second) - 1
	r.leader = gnusort.Line{Key: moved[:len(r.leader.Key)], Text: moved[end-len(r.leader.Text) : end]}
}
