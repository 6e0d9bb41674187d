package mapstage

import (
	"cmp"
	"context"
	"io"

	"mrx/internal/base/word"
	"mrx/internal/command/pairs"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split"
	"mrx/split/hadooptext"
)

// hadoopInput is the source of a Hadoop Streaming job. Its batches have two
// columns, a key and a value. A mapper that sees only whole lines gets many in
// one value, which spares cutting them.
type hadoopInput struct {
	*job.Hadoop
	piece   split.Piece
	pairs   pairs.Batch
	columns column.Batch
	records int64
}

// inBlocks reports whether a value is many lines, with their ends.
func inBlocks(h *job.Hadoop) bool { return h.HideKey && h.Input == nil }

func (in *hadoopInput) read(ctx context.Context, t *Task, open split.Opener, visit visitor) (_ split.Extent, err error) {
	file := in.piece.File
	opened, err := open(ctx, in.piece)
	if err != nil {
		return split.Extent{}, err
	}
	defer opened.Close()
	defer func() { err = cmp.Or(file.Verify(opened), err) }()
	reader, err := hadooptext.NewReader(file.File, file.Uncut(opened), in.piece.Start, in.piece.End, t.Share, t.Done)
	if err != nil {
		return split.Extent{}, in.Blame(0, err)
	}
	defer reader.Close()
	in.columns.Columns = make([]column.Vector, 2)
	for err == nil {
		if err = in.next(reader); err == io.EOF { // a wrapped EOF is a failure
			in.records = reader.Records
			return split.Extent{Bytes: reader.Bytes}, nil
		} else if err != nil {
			return split.Extent{}, in.Blame(0, err)
		}
		err = visit(&in.columns, in)
	}
	return split.Extent{}, err
}

func (in *hadoopInput) next(reader *hadooptext.Reader) (err error) {
	if inBlocks(in.Hadoop) {
		var block []byte
		block, err = reader.Text()
		in.pairs.Resize(1)
		in.pairs.Values[0] = word.String(block)
	} else {
		err = reader.Pairs(&in.pairs, in.Input)
	}
	in.columns.Len, in.columns.Columns[0].Text, in.columns.Columns[1].Text = len(in.pairs.Keys), in.pairs.Keys, in.pairs.Values
	return err
}

func (in *hadoopInput) Raw(row int) string { return in.pairs.Values[row] }

func (in *hadoopInput) Blame(_ int, err error) error {
	return &split.Error{File: in.piece.File.Name, Err: err}
}

// addHadoopPairs passes on the rows of a hadoopInput.
func (p *piper) addHadoopPairs(rows *expr.Rows) error {
	batch := pairs.Batch{Keys: rows.Columns[0].Text, Values: rows.Columns[1].Text}
	h, mapper := p.piping.Hadoop, p.piping.Map
	switch {
	case inBlocks(h):
		_, err := p.stdin.WriteString(batch.Values[0])
		return err
	case mapper == nil:
		return p.put(&batch, nil, nil)
	}
	p.toMapper.Joint = mapper.Reads
	if h.HideKey {
		p.toMapper.KeyOnly, batch.Keys = true, batch.Values
	}
	return p.toMapper.Write(p.stdin, &batch)
}
