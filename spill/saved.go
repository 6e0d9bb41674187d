package spill

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"mrx/internal/storage/scratch"
)

// Saved describes a run in a file that outlives its store. It is a plain value, and has
// the run's index, so that another store can read the run where it lies.
type Saved struct {
	// Run has a random ID. That seeds the checksums, so no other run's blocks pass for its own.
	Run   Run
	Start int64
	// The marks of its index:
	Keys            []byte
	KeyEnds         []int
	Offsets, Before []int64
}

// End is where the run ends in its file.
func (s Saved) End() int64 { return s.Start + s.Run.Spilled }

// Save copies one of the store's runs to a file, from start on.
func (s *Store) Save(to io.WriterAt, start int64, run Run, sorted bool) (Saved, error) {
	return s.save(to, start, run, sorted, func(w *Writer) error {
		reader, err := s.open(run.ID, Range{})
		if err != nil {
			return err
		}
		return reader.saveTo(w)
	})
}

// SaveExported is Save for a run that another store exports.
func (s *Store) SaveExported(to io.WriterAt, start int64, run Run, sorted bool, from io.Reader) (Saved, error) {
	return s.save(to, start, run, sorted, func(w *Writer) error { return w.Import(from, run) })
}

func (s *Store) save(to io.WriterAt, start int64, run Run, sorted bool, fill func(*Writer) error) (Saved, error) {
	const beyondOwnIDs = 1 << 63
	// What was not worth compressing in memory is not here either.
	w := &Writer{store: s, Options: ResultOptions(!sorted && run.LongestBlock > RecordBlock, 0), incompressible: math.MaxInt}
	w.Sorted, w.own = sorted, make([]byte, 0, w.BlockSize)
	w.run = storedRun{Run: Run{ID: RunID(rand.Uint64() | beyondOwnIDs), Records: run.Records}, index: new(index)}
	w.run.file, w.run.start = &sharedFile{File: borrowedFile{WriterAt: to}}, start
	if err := fill(w); err != nil {
		return Saved{}, err
	}
	if w.end(); w.err != nil {
		return Saved{}, w.err
	}
	saved := Saved{Run: w.run.Run, Start: start, Keys: w.run.index.keys}
	for _, m := range w.run.index.marks {
		saved.KeyEnds, saved.Offsets, saved.Before = append(saved.KeyEnds, m.keyEnd), append(saved.Offsets, m.offset), append(saved.Before, m.before)
	}
	return saved, nil
}

// saveTo keeps each block as it is, so a small run can still be divided among the ranges.
func (r *storedReader) saveTo(w *Writer) error {
	for r.at.block < r.end.block && w.err == nil {
		block, err := r.Next(w.own[:cap(w.own)])
		if err != nil {
			return err
		}
		if w.Sorted {
			w.last = lastRecord(block)
		}
		w.seal(block, false)
	}
	if r.run.Spilled == 0 {
		return nil
	}
	data := bufio.NewReaderSize(io.NewSectionReader(r.run.file, r.run.start, r.run.Spilled), int(min(r.run.Spilled, writeSize)))
	for offset := int64(0); offset < r.run.Spilled && w.err == nil; {
		stored, err := w.importBlock(data, r.run.Run, offset)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("%w: the file ends early", ErrDamaged)
		}
		if err != nil {
			return fmt.Errorf("reading %w: %w", scratch.ErrSpace, err)
		}
		offset += blockHeader + int64(stored)
	}
	return nil
}

// Attach adds a saved run, which is read from its file and never changed there. It reports
// false if the store has it already. Two goroutines may not attach the same run at once.
func (s *Store) Attach(from io.ReaderAt, saved Saved) (Run, bool) {
	if _, err := s.open(saved.Run.ID, Range{}); err == nil {
		return Run{}, false
	}
	x := &index{keys: saved.Keys, marks: make([]mark, len(saved.KeyEnds))}
	for i, keyEnd := range saved.KeyEnds {
		x.marks[i] = mark{position{offset: saved.Offsets[i]}, saved.Before[i], keyEnd}
	}
	file := &sharedFile{File: borrowedFile{ReaderAt: from}, runs: 1}
	return s.finish(storedRun{Run: saved.Run, file: file, start: saved.Start, index: x}), true
}

// Verify reads the blocks that hold the keys of r.
func (s *Store) Verify(run Run, r Range) error {
	reader, err := s.Open(run.ID, r)
	if err != nil {
		return err
	}
	for _, err := range Blocks(reader, run) {
		if err != nil {
			return err
		}
	}
	return nil
}

// borrowedFile is a file that is not the store's to empty or close.
type borrowedFile struct {
	io.ReaderAt
	io.WriterAt
}

func (borrowedFile) Truncate(int64) error { return nil }
func (borrowedFile) Close() error         { return nil }
