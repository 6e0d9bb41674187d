package hadoop

import (
	"bytes"
	"context"
	"io"
	"math"

	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/task"
	"mrx/split"
)

const (
	// A probe maps a short stretch of the input, and keeps a few of its keys.
	probeSize = 128 << 10
	probeKeys = 64
	// There are some probes for each range, within bounds.
	rangeProbes  = 4
	fewestProbes = 16
	mostProbes   = 512
	// longestCut keeps the list of ranges, which every task reads, small.
	longestCut = 1 << 10
)

// sample maps evenly spaced stretches of the tasks, for cutting count ranges.
// Faults are left for the tasks to report: a poor sample costs only balance.
func (w *worker) sample(ctx context.Context, tasks []mapTask, count int) (samples []task.Sample) {
	step := totalSize(tasks)/int64(max(fewestProbes, min(count*rangeProbes, mostProbes))) + 1
	var next int64 // from the start of the piece
	for _, t := range tasks {
		t.Allowed, t.Limit = math.MaxInt64, job.NoLimit
		for _, piece := range t.Split.Pieces {
			size := piece.End - piece.Start
			if next < size && ctx.Err() == nil {
				samples = append(samples, w.samplePiece(ctx, t, piece, next, step)...)
			}
			next = ((next-size)%step + step) % step
		}
	}
	return samples
}

// samplePiece probes a piece at each step from first on.
func (w *worker) samplePiece(ctx context.Context, t mapTask, piece split.Piece, first, step int64) (samples []task.Sample) {
	// Rows and archives can only be read from their front, which then stands for all the steps.
	steps := (piece.End - piece.Start - first + step - 1) / step
	if t.Kind == task.MapRows {
		piece.End = min(piece.End, piece.Start+probeSize)
		return w.probe(ctx, t, piece, t.Copies.open, steps*step)
	}
	if text, packed := w.unpackFront(ctx, t, piece); packed {
		piece.File.Member = storage.Member{}
		if w.Inputs[w.inputOf(t)].Reading.Encoding != "" {
			text = append([]byte("\ufeff"), text...) // so that it is not decoded again
		}
		// The rest is there to finish the last record.
		piece.File.Size, piece.End = int64(len(text)), int64(min(len(text), probeSize))
		return w.probe(ctx, t, piece, func(context.Context, split.Piece) (split.Bytes, error) {
			return split.Sequential(func(offset int64) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text[offset:])), nil }), nil
		}, steps*step)
	}
	for start := piece.Start + first; start < piece.End; start += step {
		stretch := split.Piece{File: piece.File, Start: start, End: min(start+min(step, probeSize), piece.End), Continues: start > 0, Guessed: start > 0, Sample: true}
		samples = append(samples, w.probe(ctx, t, stretch, t.Copies.open, step)...)
	}
	return samples
}

// unpackFront returns the first text of a file, if it is an archive or encoded.
func (w *worker) unpackFront(ctx context.Context, t mapTask, piece split.Piece) (text []byte, packed bool) {
	opened, err := t.Copies.open(ctx, piece)
	if err != nil {
		return nil, true
	}
	defer opened.Close()
	rules := split.RulesOf(&w.Inputs[w.inputOf(t)])
	return rules.Front(piece.File, opened, 2*probeSize, w.budget.Tasks/4)
}

// probe maps a piece that stands for so many bytes of input.
func (w *worker) probe(ctx context.Context, t mapTask, piece split.Piece, open split.Opener, standsFor int64) (samples []task.Sample) {
	t.Split.Pieces = []split.Piece{piece}
	result, _ := w.mapSplit(ctx, t, open)
	defer w.Runner.Release(append(result.Rejects, result.Runs...))
	scale := float64(standsFor) / float64(max(1, piece.End-piece.Start))
	for _, run := range result.Runs {
		stride, seen := run.Records/probeKeys+1, int64(0)
		_ = w.eachRecord(run, func(key, _ []byte) error {
			seen++
			if seen%stride == (int64(t.Index)+piece.Start)%stride {
				at := task.Cut{Key: string(key[:min(len(key), longestCut)]), Task: t.Index}
				samples = append(samples, task.Sample{Cut: at, Bytes: 1 + int64(scale*float64(run.Bytes*stride)/float64(run.Records))})
			}
			return nil
		})
	}
	return samples
}

func totalSize(tasks []mapTask) (size int64) {
	for _, t := range tasks {
		size += t.Split.Size()
	}
	return size
}
