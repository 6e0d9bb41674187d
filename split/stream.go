package split

import (
	"context"
	"io"
	"os"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/base/pipe"
	"mrx/internal/job"
	"mrx/internal/storage/decoding"
	"mrx/internal/storage/scratch"
	"mrx/split/format"
	"mrx/split/parquet"
)

// stream is an input that is read from front to end, with its head decided.
type stream struct {
	readWindow
	file   File
	opened Bytes
	text   io.Closer
	pump   *pump // the source, if the stream is read promptly
	layout job.Layout
	empty  bool
	end    ending

	// Of Parquet: the file, its size, and its copy if it came through a pipe or an archive.
	parquet *parquet.File
	size    int64
	spool   *scratch.File
}

// openStream reads the head of a file within room bytes.
func (s *Source) openStream(ctx context.Context, file File, rules Rules, room memory.Size) (*stream, error) {
	opened, err := s.opener(ctx, Piece{File: file})
	if err != nil {
		return nil, err
	}
	if f, ok := opened.(*os.File); ok && file.Stream {
		pipe.Widen(f, 1<<20)
	}
	head := &stream{file: file, opened: opened}
	if err := s.readHead(head, rules, room); err != nil {
		head.close()
		return nil, &Error{File: file.Name, Err: err}
	}
	return head, nil
}

func (s *Source) readHead(head *stream, rules Rules, room memory.Size) error {
	file := head.file
	if stored, _ := rules.sniff(file, head.opened); stored == asParquet { // a fault shows again below
		return head.readFooter(byRanges(head.opened), file.Size, room)
	}
	if file.Stream && !s.LowLatency { // else decoding ahead could hold back what has come
		rules.decoders = s.budget.Threads
	}
	text, err := rules.decode(file, content(file, head.opened), room)
	if err != nil {
		return err
	}
	head.source, head.text = text, text
	if s.LowLatency && file.Stream && rules.Reading.Format != job.Parquet {
		head.pump = newPump(text, pumpBlocks)
		head.source, head.text = head.pump, head.pump
	}
	if head.pump == nil || !head.earlyLayout(rules) {
		head.layout, head.empty, err = rules.layout(file.Name, head, room/2)
	}
	if err == nil && head.layout.Format == job.Parquet && !head.empty {
		return s.spoolParquet(head, room)
	}
	return err
}

func (s *stream) close() {
	if s.text != nil {
		s.text.Close()
	}
	if s.spool != nil {
		s.spool.Close()
	}
	s.opened.Close()
	s.parquet = nil
}

// fill reads until buffer is full, starting with what the head left.
func (s *stream) fill(buffer []byte) (n int) {
	n = copy(buffer, s.buffer)
	s.buffer = s.buffer[n:]
	if s.pump != nil {
		return s.fillPromptly(buffer, n)
	}
	var read int
	if s.err == nil {
		read, s.err = decoding.Fill(s.source, buffer[n:])
	}
	return n + read
}

// fillChunk fills buffer after its first n bytes, and returns its data, of which the
// first whole bytes are known to be whole records. A cutter may have to look at every
// byte, so it follows the reading while those are in the processor's cache.
func (s *stream) fillChunk(buffer []byte, n int, cutter format.Cutter) (data []byte, whole int) {
	for s.pump == nil {
		end := n + max(cutStep, n-whole)
		if end >= len(buffer) {
			break
		}
		n += s.fill(buffer[n:end])
		if n < end {
			return buffer[:n], whole
		}
		whole += cutter.Whole(buffer[whole:n])
	}
	return buffer[:n+s.fill(buffer[n:])], whole
}

// cut yields the stream in chunks of at most size bytes, or of one long record.
func (s *stream) cut(ctx context.Context, buffers *ring, rules Rules, size int, yield func(Piece) bool) error {
	cutter, err := format.NewCutter(s.layout, rules.Reading)
	if err != nil {
		return &Error{File: s.file.Name, Err: err}
	}
	offset := max(s.layout.Start, s.file.Skip)
	if offset > int64(len(s.buffer)) {
		s.skipTo(offset)
	} else {
		s.buffer = s.buffer[offset:]
	}
	var carried []byte
	// Small chunks at first set every thread to work, and show results, early.
	step := min(size, firstChunk)
	started, reading := time.Now(), time.Duration(0)
	for continues := false; ; {
		buffer, err := buffers.take(ctx, len(carried))
		if err != nil {
			return err
		}
		data := buffer.data[:min(len(carried)+max(step, len(carried)), len(buffer.data))]
		before := time.Now()
		data, whole := s.fillChunk(data, copy(data, carried), cutter)
		reading += time.Since(before)
		drained := len(s.buffer) == 0 && s.err != nil
		chunk := &Chunk{Data: data, Layout: s.layout, Last: drained && s.err == io.EOF, release: func() { buffers.give(buffer) }}
		if chunk.Last {
			if s.end, err = rules.ending(s.file, s.opened, s.layout, data); err != nil {
				chunk.release()
				return &Error{File: s.file.Name, Err: err}
			}
			chunk.Last = s.end != growing
		}
		if !chunk.Last {
			chunk.Data = data[:whole+cutter.Whole(data[whole:])]
		}
		s.layout = format.LayoutAfter(s.layout, chunk.Data)
		carried = append(carried[:0], data[len(chunk.Data):]...)
		// The first chunk goes out even if empty: it checks the header.
		if len(chunk.Data) == 0 && continues {
			chunk.release()
		} else if !yield(Piece{File: s.file, Start: offset, End: offset + int64(len(chunk.Data)), Continues: continues, Chunk: chunk}) {
			return nil
		}
		offset, continues = offset+int64(len(chunk.Data)), true
		tasksLag := time.Since(started) > reading*3/2
		if step < usualChunk || tasksLag || int64(step) < offset/streamPerChunk {
			step = min(2*step, size)
		}
		switch {
		case s.end != notReached:
			return nil
		case drained:
			return &Error{File: s.file.Name, Err: s.err}
		case len(carried) >= buffers.longest():
			s.start = offset + int64(len(carried))
			return &Error{File: s.file.Name, Line: 1, Err: tooLong(s, offset, carried, s.layout)}
		}
	}
}
