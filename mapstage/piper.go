package mapstage

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"mrx/internal/command"
	"mrx/internal/command/pairs"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/output/encode"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/internal/value/column"
	"mrx/spill"
	"mrx/split"
)

// piper is the sink of a stage with commands. It feeds the rows to the map
// command and passes on what that writes, or else makes such lines itself.
type piper struct {
	*mapper
	ctx    context.Context
	piping *plan.Piping
	// call has what the task's commands share.
	call   command.Call
	report command.Report
	stdin  *bufio.Writer

	// Lines go to one of these.
	passer *passer
	sorter *pairSorter

	batch    pairs.Batch
	joiner   pairs.Joiner
	toMapper pairs.Joiner // of a Hadoop Streaming job
	encoder  *encode.Encoder
	columns  []*column.Vector
	arena    column.Arena
	lines    []string
	within   [][]string
}

func newPiper(ctx context.Context, m *mapper) (p *piper, err error) {
	p = &piper{mapper: m, ctx: ctx, piping: m.Stage.Piping}
	p.call = command.Call{Input: m.input, Env: m.env, Hadoop: p.piping.Hadoop, Longest: m.Share.Longest, Report: &p.report}
	if p.piping.Hadoop != nil {
		p.joiner.Joint = p.piping.Hadoop.Output
	}
	shown := len(m.side.Key)
	if !p.piping.Verbatim {
		shown += len(m.side.Values)
	}
	p.encoder = encode.NewEncoder(encode.Style{Format: job.TSV, Names: make([]string, shown)})
	if m.Stage.Shape == plan.Map {
		p.passer = newPasser(m)
	} else {
		p.sorter, err = newPairSorter(m)
	}
	return p, err
}

// describe names a split in messages.
func describe(s split.Split) string {
	first := s.Pieces[0]
	name := first.Input().Name
	if name == storage.Stdin {
		name = "standard input"
	}
	switch {
	case len(s.Pieces) > 1:
		return fmt.Sprintf("the files from %s to %s", name, s.Pieces[len(s.Pieces)-1].File.Name)
	case first.Excerpt != nil:
		return "lines of " + name
	case first.Start == 0 && (first.End == first.File.Size || first.Chunk != nil && first.Chunk.Last):
		return name
	}
	return fmt.Sprintf("bytes %d to %d of %s", first.Start, first.End, name)
}

// around calls read, which gives the task's input to p, while the map command runs.
func (p *piper) around(read func() error) error {
	if p.piping.Map == nil {
		return read()
	}
	call := p.call
	call.Command, call.Role = p.piping.Map, "the map command"
	return p.Workspace.Run(p.ctx, call, func(stdin *bufio.Writer) error {
		p.stdin = stdin
		return read()
	}, func(lines []string) error {
		if p.piping.Hadoop == nil && p.passer != nil {
			return p.passer.addLines(lines)
		}
		p.batch.Cut(lines, call.Writes)
		return p.put(&p.batch, lines, nil)
	})
}

// put passes on the pairs that were cut from lines.
func (p *piper) put(batch *pairs.Batch, lines []string, within [][]string) error {
	if p.passer != nil {
		return p.passer.addLines(p.joiner.Lines(batch))
	}
	return p.sorter.add(batch, lines, within)
}

func (p *piper) add(rows *expr.Rows) error {
	if p.piping.Hadoop != nil {
		return p.addHadoopPairs(rows)
	}
	if p.piping.Map != nil {
		return p.feed(rows.Columns[p.side.Values[0]].Text)
	}
	p.within = appendOrder(p.within[:0], rows, p.side)
	lines := p.makeLines(rows)
	p.batch.Cut(lines, p.piping.Cut)
	return p.put(&p.batch, lines, p.within)
}

// feed writes records as they were read, but those of a table with an LF alone.
func (p *piper) feed(records []string) (err error) {
	table := p.side.From.Input == 0 && p.Plan.Inputs[0].First.Format.Delimited()
	for _, record := range records {
		if strings.HasSuffix(record, "\n") && (!table || !strings.HasSuffix(record, "\r\n")) {
			_, err = p.stdin.WriteString(record)
			continue
		}
		_, _ = p.stdin.WriteString(strings.TrimSuffix(strings.TrimSuffix(record, "\n"), "\r")) // its error sticks
		err = p.stdin.WriteByte('\n')
	}
	return err
}

// makeLines writes each row as its keys and its values, with tabs between them.
func (p *piper) makeLines(rows *expr.Rows) []string {
	p.arena.Reset()
	p.lines, p.columns = column.Resize(p.lines, rows.Len), pick(p.columns[:0], rows, p.side.Key)
	if !p.piping.Verbatim {
		p.columns = pick(p.columns, rows, p.side.Values)
	}
	for row := range p.lines {
		line := p.arena.Tail(64)
		if len(p.columns) > 0 {
			line = p.encoder.AppendRows(line, p.columns, row, row+1)
		}
		if p.piping.Verbatim {
			if len(line) > 0 {
				line[len(line)-1] = '\t'
			}
			line = append(append(line, strings.ReplaceAll(rows.Columns[p.side.Values[0]].Text[row], "\n", `\n`)...), '\n')
		}
		p.lines[row] = p.arena.Keep(line)
	}
	return p.lines
}

func (p *piper) finish(failed bool) (runs []spill.Run, err error) {
	if p.passer != nil {
		runs, err = p.passer.finish(failed)
	} else if runs, err = p.sorter.buffer.finish(failed, nil); err == nil && !failed && p.piping.Combine != nil {
		runs, err = p.combine(runs)
	}
	p.result.Counters, p.result.Log = p.report.Counters, p.report.Log
	return runs, err
}
