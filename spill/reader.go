package spill

import (
	"fmt"
	"io"
	"iter"

	"mrx/internal/storage/scratch"
)

// Range is the keys from From up to, but without, To. An empty To has no end,
// so the zero Range is a whole run.
type Range struct {
	From, To string
}

// Reader gives the blocks of one run, wherever it lies.
type Reader interface {
	// Next returns the next block, which may be empty, or io.EOF. The block may lie in buffer, which
	// has room for the run's LongestBlock, and is valid until the next call.
	Next(buffer []byte) ([]byte, error)
}

// Blocks ranges over a reader's blocks with a buffer of its own.
func Blocks(r Reader, run Run) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var buffer []byte
		if run.NeedsBuffer() {
			buffer = make([]byte, run.LongestBlock)
		}
		for {
			block, err := r.Next(buffer)
			if err == io.EOF || !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// Open returns the blocks that hold the keys of r. The first and last of them
// may hold other keys too.
func (s *Store) Open(id RunID, r Range) (Reader, error) {
	reader, err := s.open(id, r)
	if err != nil {
		return nil, err
	}
	return reader, nil
}

func (s *Store) open(id RunID, r Range) (*storedReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.runs[id]
	if run == nil {
		return nil, missing(id)
	}
	from, to := run.span(r)
	if run.coder != nil {
		to.block = min(to.block+1, len(run.blocks)) // its marks lie within pages
	}
	return &storedReader{run: run, index: run.index, keys: r, at: from.atLeast(run.forgotten), end: to.position, size: to.before - from.before}, nil
}

func (run *storedRun) span(r Range) (from, to mark) {
	return run.index.span(r, mark{position: position{len(run.blocks), run.Spilled}, before: run.Bytes})
}

type storedReader struct {
	run     *storedRun
	index   *index // the run's, which the store may replace with a thinner one
	keys    Range
	at, end position
	began   bool
	size    int64  // raw bytes, at most
	next    header // of the block at at, if it came with the block before
	// For a run of words, those of the range, and how many have been read.
	words    Words
	expanded int
}

func (r *storedReader) Next(buffer []byte) ([]byte, error) {
	if r.run.coder != nil {
		return r.nextOfWords(buffer)
	}
	if r.at.block < r.end.block {
		block := r.run.blocks[r.at.block]
		r.at.block++
		switch {
		case r.run.ByReference:
			return r.run.mappedInput.gather(buffer, block, r.edge())
		case r.run.expandedSize(r.at.block-1) > 0:
			return unpackDelta(buffer, block), nil
		}
		return block, nil
	}
	if r.at.offset >= r.end.offset {
		return nil, io.EOF
	}
	offset := r.at.offset
	block, err := r.readBlock(buffer)
	if err != nil {
		return nil, fmt.Errorf("reading %w, run %d at byte %d: %w", scratch.ErrSpace, r.run.ID, offset, err)
	}
	return block, nil
}

// edge notes that a block is read. It returns the range if that is the
// first block or the last, since no other is worth trimming.
func (r *storedReader) edge() (keys Range) {
	if !r.began || r.at.block == r.end.block {
		keys = r.keys
	}
	r.began = true
	return keys
}

func (r *storedReader) readBlock(buffer []byte) ([]byte, error) {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	h, offset := r.next, r.at.offset
	if h.stored == 0 {
		head := p.room(blockHeader)
		if err := r.readAt(head, offset); err != nil {
			return nil, err
		}
		h = parseHeader(head)
	}
	r.next, r.at.offset = header{}, offset+blockHeader+int64(h.stored)
	if err := h.possible(r.run.Run); err != nil {
		return nil, err
	}

	raw := buffer[:h.raw]
	stored := raw[:h.stored]
	ahead := 0
	if h.codec != storedRaw {
		// One read brings the next header too.
		ahead = int(min(blockHeader, max(0, r.run.Spilled-r.at.offset)))
		stored = p.room(h.stored + ahead)
	}
	if err := r.readAt(stored, offset+blockHeader); err != nil {
		return nil, err
	}
	if ahead == blockHeader {
		r.next = parseHeader(stored[h.stored:])
	}
	return raw, p.verify(h, r.run.ID, offset, raw, stored[:h.stored])
}

func (r *storedReader) readAt(b []byte, offset int64) error {
	n, err := r.run.file.ReadAt(b, r.run.start+offset)
	switch {
	case n == len(b):
		return nil
	case err == io.EOF:
		return fmt.Errorf("%w: the file ends early", ErrDamaged)
	}
	return err
}

// Copy writes the bytes of a whole run to w.
func (s *Store) Copy(w io.Writer, run Run) error {
	reader, err := s.Open(run.ID, Range{})
	if err != nil {
		return err
	}
	for block, err := range Blocks(reader, run) {
		if err == nil {
			_, err = w.Write(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
