package mapstage

import (
	"cmp"
	"context"
	"io"
	"os"

	"mrx/internal/command/pairs"
	"mrx/internal/hadoop/streaming"
	"mrx/split"
)

// mapHadoopSplit maps a piece by Hadoop's rules, which need no format and no expression.
func (t *Task) mapHadoopSplit(ctx context.Context, s split.Split, open split.Opener) (Result, error) {
	piece := s.Pieces[0]
	m := &mapper{Task: t, side: t.Stage.Sides[0], input: describe(s)}
	m.env = streaming.MapEnv(t.Stage.Piping.Hadoop, t.Index, piece.File.Name, piece.Start, piece.End-piece.Start)
	opened, err := open(ctx, piece)
	if err != nil {
		return Result{}, err
	}
	defer opened.Close()
	reader, err := streaming.NewReader(piece.File.File, piece.File.Uncut(opened), piece.Start, piece.End, t.Share, t.Done)
	if err != nil {
		return Result{}, &split.Error{File: piece.File.Name, Err: err}
	}
	defer reader.Close()
	p, err := newPiper(ctx, m)
	if err != nil {
		return Result{}, err
	}
	m.sink = p
	err = p.around(func() error { return p.readHadoop(reader, piece.File.Name) })
	if local, isLocal := opened.(*os.File); isLocal {
		err = cmp.Or(piece.File.Check(local), err)
	}
	m.result.Records, m.result.Extent.Bytes = reader.Records, reader.Bytes
	return m.finish(err)
}

func (p *piper) readHadoop(reader *streaming.Reader, name string) error {
	var batch pairs.Batch
	var joiner pairs.Joiner
	h, mapper := p.piping.Hadoop, p.piping.Map
	if mapper != nil {
		joiner.Joint = mapper.Reads
	}
	for p.ctx.Err() == nil {
		var text []byte
		var readErr, err error
		if h.HideKey && h.Input == nil {
			text, readErr = reader.Text()
		} else {
			readErr = reader.Pairs(&batch, h.Input)
		}
		switch {
		case readErr == io.EOF: // a wrapped EOF is a failure
			return nil
		case readErr != nil:
			return &split.Error{File: name, Err: readErr}
		case text != nil:
			_, err = p.stdin.Write(text)
		case mapper == nil:
			err = p.put(&batch, nil, nil)
		case h.HideKey:
			joiner.KeyOnly = true
			err = joiner.Write(p.stdin, &pairs.Batch{Keys: batch.Values, Values: batch.Values})
		default:
			err = joiner.Write(p.stdin, &batch)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(p.ctx)
}
