package mapstage

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/command/pairs"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/spill"
)

// pairSorter makes sorted runs of pairs.
type pairSorter struct {
	*mapper
	buffer  *buffer
	encoder *pairs.Encoder

	// For --partition-by:
	program *expr.Program
	fields  column.Batch
	hashed  *groupKeys
	parts   []string
	arena   column.Arena
}

func newPairSorter(m *mapper) (s *pairSorter, err error) {
	s = &pairSorter{mapper: m}
	piping := m.Stage.Piping
	if s.encoder, err = pairs.NewEncoder(piping.Layout, piping.Hadoop); err != nil {
		return nil, err
	}
	if side := piping.Partition; side != nil {
		if s.program, err = side.Compile(); err != nil {
			return nil, err
		}
		s.hashed, s.fields.Columns = newGroupKeys(side, side.Part), make([]column.Vector, len(side.Input.Fields))
	}
	s.buffer, err = newBuffer(m.Task, m.Share.Buffer())
	return s, err
}

// add takes the pairs that were cut from lines. within orders those of one key.
func (s *pairSorter) add(batch *pairs.Batch, lines []string, within [][]string) error {
	switch {
	case s.program != nil:
		if err := s.hashParts(lines); err != nil {
			return err
		}
	case s.encoder.PartBytes > 0:
		s.parts = s.encoder.HadoopParts(batch.Keys)
	}
	return s.store(batch, within)
}

func (s *pairSorter) store(batch *pairs.Batch, within [][]string) error {
	pieces, inKey := s.encoder.Encode(batch, s.parts, within)
	return s.buffer.add(len(batch.Keys), pieces, inKey)
}

func (s *pairSorter) hashParts(lines []string) error {
	cutFields(&s.fields, s.Stage.Piping.Partition.Input, lines)
	s.arena.Reset()
	s.parts = s.parts[:0]
	found, err := s.program.Run(&s.fields, int(2*s.Share.Longest), func(rows *expr.Rows) error {
		s.parts = s.hashed.appendParts(s.parts, rows, s.Plan.Job.Writing.Parts, &s.arena)
		return nil
	})
	if err == nil && len(found.Faults) > 0 {
		return found.Faults[0].Err
	}
	return err
}

// cutFields fills a batch with the fields of a command's lines.
func cutFields(batch *column.Batch, in *plan.Input, lines []string) {
	batch.Len = len(lines)
	for i, field := range in.Fields {
		v := &batch.Columns[i]
		v.Text = column.Resize(v.Text, len(lines))
		skip, whole := field.Position-1, field.Kind == column.Line
		if field.Kind == column.Name && strings.EqualFold(strings.TrimSpace(field.Name), plan.ValueName) {
			skip, whole = 1, true
		}
		for row, line := range lines {
			if field.Kind != column.Record {
				line = strings.TrimSuffix(line[:len(line)-1], "\r")
				if field.Position < 0 {
					var exists bool
					if skip, exists = field.Place(strings.Count(line, "\t") + 1); !exists {
						line = ""
					}
				}
				for n := 0; n < skip && line != ""; n++ {
					_, line, _ = strings.Cut(line, "\t")
				}
				if !whole {
					line, _, _ = strings.Cut(line, "\t")
				}
			}
			v.Text[row] = line
		}
	}
}

// combine replaces runs by what the combine command makes of each part of each.
// That is sorted again, since the command may write in any order.
func (p *piper) combine(runs []spill.Run) (_ []spill.Run, err error) {
	s := p.sorter
	if s.buffer, err = newBuffer(p.Task, p.Share.Buffer()); err != nil {
		return runs, err
	}
	for _, run := range runs {
		if err == nil {
			err = p.combineRun(run)
		}
		p.Store.Release(run.ID)
	}
	combined, finishErr := s.buffer.finish(err != nil, nil)
	return combined, cmp.Or(err, finishErr)
}

func (p *piper) combineRun(run spill.Run) error {
	reader, err := p.Store.Open(run.ID, spill.Range{})
	if err != nil {
		return err
	}
	call := p.call
	call.Command, call.Role = p.piping.Combine, "the combine command"
	cursor := partCursor{reader: reader, buffer: make([]byte, run.LongestBlock), layout: p.piping.Layout, joiner: pairs.Joiner{Joint: call.Reads}}
	for err = cursor.fill(); err == nil && len(cursor.block) > 0; {
		part := strings.Clone(cursor.part())
		feed := func(stdin *bufio.Writer) error { return cursor.writePart(stdin, part) }
		err = p.Workspace.Run(p.ctx, call, feed, func(lines []string) error {
			p.batch.Cut(lines, call.Writes)
			p.sorter.parts = repeat(p.sorter.parts, part, len(lines))
			return p.sorter.store(&p.batch, nil)
		})
	}
	return err
}

// partCursor reads a run of pairs one part at a time.
type partCursor struct {
	reader spill.Reader
	buffer []byte
	block  []byte // what is left of it; empty at the run's end
	layout pairs.Layout
	batch  pairs.Batch
	joiner pairs.Joiner
}

func (c *partCursor) fill() (err error) {
	if len(c.block) == 0 {
		if c.block, err = c.reader.Next(c.buffer); err == io.EOF { // a wrapped EOF is a failure
			return nil
		}
	}
	return err
}

func (c *partCursor) part() string {
	key, _, _ := spill.Bounds(c.block, 0)
	return word.String(c.block[key : key+c.layout.PartBytes])
}

func (c *partCursor) writePart(w *bufio.Writer, part string) error {
	for len(c.block) > 0 && c.part() == part {
		for c.batch.Resize(0); len(c.block) > 0 && c.part() == part; {
			start, valueAt, end := spill.Bounds(c.block, 0)
			key, value := c.layout.Pair(word.String(c.block[start:end]), valueAt-start)
			c.batch.Keys, c.batch.Values, c.block = append(c.batch.Keys, key), append(c.batch.Values, value), c.block[end:]
		}
		if err := c.joiner.Write(w, &c.batch); err != nil {
			return err
		}
		if err := c.fill(); err != nil {
			return err
		}
	}
	return nil
}
