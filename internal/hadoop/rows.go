package hadoop

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/output/encode"
	"mrx/spill"
	"mrx/split"
)

// mostMarks bounds the places at which one task's rows can be divided among the next stage's tasks.
const mostMarks = 64

// saveRows writes a task's result: a whole part of the output, or else the
// records of a run, one after another.
func (w *worker) saveRows(r *report, rows spill.Run, prefix string) error {
	r.HasRows = rows.Bytes > 0
	if !r.HasRows {
		return nil
	}
	return w.files.write(prefix+rowsSuffix, func(file io.Writer) error {
		if w.stage.Last {
			head, err := w.head()
			if err != nil {
				return err
			}
			r.Head = int64(len(head))
			if _, err := file.Write(head); err != nil {
				return err
			}
			return w.Store.Copy(file, rows)
		}
		var offset, nextMark int64
		return w.eachBlock(rows, func(block []byte) error {
			if offset >= nextMark {
				r.Marks, nextMark = append(r.Marks, offset), offset+rows.Bytes/mostMarks
			}
			offset += int64(len(block))
			_, err := file.Write(block)
			return err
		})
	})
}

// head is the output's preamble, as a part starts with it.
func (w *worker) head() ([]byte, error) {
	if w.Plan.Style.LaidOut() || w.Plan.Preamble == "" {
		return nil, nil
	}
	compressor, err := encode.NewCompressor(encode.Codec(w.Job.Writing.Compress))
	if err != nil {
		return nil, err
	}
	var head bytes.Buffer
	member := compressor.Start(&head)
	_, err = io.WriteString(member, w.Plan.Preamble)
	err = errors.Join(err, member.Close())
	return head.Bytes(), err
}

// loadRows makes one run of the records that start within the pieces.
func (w *worker) loadRows(ctx context.Context, pieces []split.Piece) (spill.Run, error) {
	run := w.Store.NewWriter(spill.ResultOptions(false, w.budget.Runs))
	for _, piece := range pieces {
		if err := w.loadPiece(ctx, run, piece); err != nil {
			run.Discard()
			return spill.Run{}, err
		}
	}
	return run.Close()
}

func (w *worker) loadPiece(ctx context.Context, run *spill.Writer, piece split.Piece) error {
	opened, err := openAt(ctx, piece.File.File, piece.Start)
	if err != nil {
		return err
	}
	defer opened.Close()
	in := bufio.NewReaderSize(opened, copyBuffer)
	var record []byte
	for at := piece.Start; at < piece.End; at += int64(len(record)) {
		front, err := in.Peek(int(min(spill.MaxHeader, piece.File.Size-at)))
		if err != nil {
			return err
		}
		var header [spill.MaxHeader]byte
		copy(header[:], front)
		_, _, size := spill.Bounds(header[:], 0)
		switch {
		case int64(size) > piece.File.Size-at:
			return fmt.Errorf("%s, byte %d: %w", piece.File.Name, at, spill.ErrDamaged)
		case memory.Size(size) > w.budget.Longest()+spill.MaxHeader:
			return &memory.ShortError{What: "a row that is used further", Need: memory.Size(size)}
		}
		record = slices.Grow(record[:0], size)[:size]
		if _, err := io.ReadFull(in, record); err != nil {
			return err
		}
		run.Append(record)
	}
	return run.Err()
}

func (w *worker) eachBlock(run spill.Run, visit func([]byte) error) error {
	reader, err := w.Store.Open(run.ID, spill.Range{})
	if err != nil {
		return err
	}
	for block, err := range spill.Blocks(reader, run) {
		if err == nil {
			err = visit(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) eachRecord(run spill.Run, visit func(key, value []byte) error) error {
	return w.eachBlock(run, func(block []byte) error {
		for at := 0; at < len(block); {
			key, value, end := spill.Bounds(block, at)
			if err := visit(block[key:value], block[value:end]); err != nil {
				return err
			}
			at = end
		}
		return nil
	})
}
