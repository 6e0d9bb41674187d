package checkpoint

import (
	"context"
	"encoding/binary"
	"encoding/gob"
	"io"
	"os"
	"slices"

	"mrx/cluster/worker"
	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

// A piece's file holds a task's runs, and behind them its record:
//
//	| runs | record, as gob | where the record starts u64 | CRC-32C u32 |
//
// The checksum covers the piece's name and the record, which has that of the runs.
const trailerSize = 12

// record is what a task reported.
type record struct {
	Result task.Result
	Sum    uint32
}

// A Piece is the place of one map task's result, which may be there or not.
type Piece struct {
	checkpoint *Checkpoint
	task       *task.Spec
	name       name
}

// Piece returns the place for a task that maps a split.
func (c *Checkpoint) Piece(t *task.Spec) Piece { return Piece{c, t, c.nameOf(t)} }

// Settled reports whether the result of an attempt that starts now may be kept.
func (p Piece) Settled() bool {
	c := p.checkpoint
	return c.tables[sideOf{p.task.Stage, p.task.Side}].settled &&
		!slices.ContainsFunc(p.task.Split.Pieces, func(piece split.Piece) bool { return !c.settled(piece.File) })
}

// withinLimits reports whether a result came to the end of its split without meeting
// the task's limits. Only such a one is the same under all limits that it does not meet.
func (p Piece) withinLimits(r *task.Result) bool {
	return r.Failure == nil && r.Skipped <= p.task.Allowed && (p.task.Limit == job.NoLimit || r.Rows < p.task.Limit)
}

// Keep stores the result of an attempt that started when the piece was Settled, if
// another could use it. export writes its runs and then its rejects.
func (p Piece) Keep(ctx context.Context, result task.Result, export func(io.Writer) error) error {
	if !p.withinLimits(&result) {
		return nil
	}
	result.Runs = slices.Clone(result.Runs)
	for i := range result.Runs {
		result.Runs[i].Samples = nil // they come with the index that restoring builds
	}
	return p.checkpoint.write(ctx, p.name, func(w *pieceWriter) error {
		sum := task.NewKeptSum()
		if err := export(io.MultiWriter(w, sum)); err != nil {
			return err
		}
		start, r := w.size, record{result, sum.Sum32()}
		sum.Reset()
		sum.Write(p.name[:])
		if err := gob.NewEncoder(io.MultiWriter(w, sum)).Encode(r); err != nil {
			return err
		}
		_, err := w.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(start)), sum.Sum32()))
		return err
	})
}

// Restore has a worker take the kept runs as its own, in place of the attempt. Unless
// the result is Resumed, nothing is kept that serves. An error is a lost attempt.
func (p Piece) Restore(ctx context.Context, w worker.Worker, a worker.Attempt) (worker.Result, error) {
	file, err := os.Open(p.checkpoint.pathOf(p.name))
	if err != nil {
		return worker.Result{}, nil
	}
	defer file.Close()
	r, size, ok := p.readRecord(file)
	if !ok || !p.serves(&r.Result, w) {
		return worker.Result{}, nil
	}
	// A peer does not find such a file, so it asks for the bytes.
	a.Split = split.Split{Pieces: []split.Piece{{File: split.File{File: storage.File{Name: p.name.String(), Size: size}}, End: size}}}
	a.Open = func(context.Context, split.Piece) (split.Bytes, error) { return lent{file}, nil }
	a.Kept = &task.Kept{Runs: r.Result.Runs, Rejects: r.Result.Rejects, Sum: r.Sum}
	restored, err := w.Run(ctx, a)
	if err != nil || restored.Failure != nil {
		return worker.Result{}, err
	}
	r.Result.Runs, r.Result.Rejects = restored.Runs, restored.Rejects
	r.Result.Resumed, r.Result.Extent.Fetched = true, 0
	restored.Result = r.Result
	p.checkpoint.noteServed(p.name)
	return restored, nil
}

// serves reports whether an attempt on w could come to this result.
func (p Piece) serves(r *task.Result, w worker.Worker) bool {
	first := p.task.Split.Pieces[0]
	if first.Continues && !first.Guessed && r.Extent.Start != first.Start {
		return false // it comes from a wrong guess
	}
	// A record that needs more than the usual share is left to the map, which knows how to get that.
	longest := max(int(w.Budget().Share().Longest), spill.OutputBlock)
	return p.withinLimits(r) && !slices.ContainsFunc(r.Runs, func(run spill.Run) bool { return run.LongestBlock > longest })
}

// readRecord returns the record and where it starts, if it is as it was written.
func (p Piece) readRecord(file *os.File) (r record, start int64, ok bool) {
	end, err := file.Seek(-trailerSize, io.SeekEnd)
	var trailer [trailerSize]byte
	if err == nil {
		_, err = file.ReadAt(trailer[:], end)
	}
	if start = int64(binary.LittleEndian.Uint64(trailer[:])); err != nil || start < 0 || start > end {
		return r, 0, false
	}
	sum := task.NewKeptSum()
	sum.Write(p.name[:])
	if _, err := io.Copy(sum, io.NewSectionReader(file, start, end-start)); err != nil || sum.Sum32() != binary.LittleEndian.Uint32(trailer[8:]) {
		return r, 0, false
	}
	err = gob.NewDecoder(io.NewSectionReader(file, start, end-start)).Decode(&r)
	return r, start, err == nil
}

// lent is a file that its reader does not close.
type lent struct{ io.ReaderAt }

func (lent) Close() error { return nil }
