package plan

import (
	"errors"
	"fmt"
	"strings"

	"mrx/internal/command"
	"mrx/internal/command/pairs"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// The names by which expressions read a command's lines: what stands before the
// first tab, and what stands after it.
const (
	KeyName   = "key"
	ValueName = "value"
)

// Piping is how a stage runs commands. Its result is lines, not columns.
//
// A map command reads the side's only value, a record. Without one, the side's
// key and values make the lines. A Sort stage cuts lines into pairs and orders those.
type Piping struct {
	job.Pipeline
	// Cut is for the lines that are sorted.
	Cut    job.Cut
	Layout pairs.Layout
	// Partition, if set, computes from the lines what is hashed to choose a part.
	Partition *Side
	// Verbatim says that the side's only value is a whole record, whose tabs stay tabs.
	Verbatim bool
}

// MapsByCommand reports whether each of the stage's map tasks starts a command.
func (s *Stage) MapsByCommand() bool { return s.Piping != nil && s.Piping.Map != nil }

// TaskPerPart reports whether every part is the work of one reduce task, also an empty one.
func (s *Stage) TaskPerPart() bool {
	return s.Piping != nil && (s.Piping.Reduce != nil || s.Piping.Hadoop != nil)
}

func nameNode(name string) *expr.Node {
	n := expr.FieldNode(column.Field{Kind: column.Name, Name: name})
	n.Text = name
	return n
}

func lineNode() *expr.Node { return expr.FieldNode(column.Field{Kind: column.Line}) }

func (b *builder) newLinesSide() *Side {
	side := b.newSide(&Input{layout: job.Layout{Format: job.TSV, Newline: '\n', LineEnd: "\n", Width: 2, Names: []string{KeyName, ValueName}}})
	side.Piped = true
	return side
}

// holdsLines reports whether the result so far is a command's whole lines.
func (b *builder) holdsLines() bool {
	return b.columns == nil && b.lines != nil && b.side.Input.source() == b.lines
}

// keepsLines reports whether such lines are in the output's format.
func (b *builder) keepsLines() bool {
	return b.Job.Writing.Format == "" && !b.Job.Writing.Parquet() || b.Job.Writing.Format == job.TSV
}

// pipe ends the open side with a stage that runs commands, and opens one that reads their lines.
func (b *builder) pipe(shape Shape, piping *Piping) {
	b.newStage(shape).Piping = piping
	b.side, b.columns, b.passThrough = b.newLinesSide(), nil, true
	b.side.From.Stage = len(b.Stages) - 1
	b.lines, b.label = b.side.Input, "the command's output"
}

func (b *builder) streaming(p job.Pipeline) {
	h, piping := p.Hadoop, &Piping{Pipeline: p}
	// Hadoop's reader gives a key and a value, which pass as they are.
	for range 2 {
		b.side.Spec.Outputs = append(b.side.Spec.Outputs, expr.Output{Expr: b.side.Input.store(column.Text)})
		b.side.Types = append(b.side.Types, column.Text)
	}
	if h.Reducers == 0 {
		b.pipe(Map, piping)
		return
	}
	piping.Layout.Wrapped = h.Comparator != nil || h.Aggregate
	if h.Reducers > 1 {
		piping.Layout.PartBytes = PartBytes
	}
	b.pipe(Sort, piping)
}

func shellCommand(text string, cut job.Cut) *job.Command {
	if text == "" {
		return nil
	}
	return &job.Command{Text: text, Args: command.Shell(text), Writes: cut}
}

func checkCommands(s step) error {
	switch {
	case s.MapCmd != "" && s.values != nil:
		return errors.New("--map and --map-cmd both make the values; put `then` between them")
	case s.ReduceCmd != "" && s.reduce != nil:
		return errors.New("--reduce and --reduce-cmd both reduce; put `then` between them")
	case s.CombineCmd != "" && s.sortValues != nil:
		return errors.New("--combine-cmd would lose the order of --sort-values; leave one out")
	case (s.CombineCmd != "" || s.ReduceCmd != "") && (s.PerKey != job.NoLimit || s.byAppearance):
		return errors.New("--per-key and --order input do not go with --combine-cmd or --reduce-cmd; put `then` between them")
	}
	return nil
}

// commands plans a step's commands, and returns what is left of it to do with their lines.
// last says that no step follows.
func (b *builder) commands(s step, last bool) step {
	if b.columns == nil && b.side.Input.source().joined != nil {
		// A joined row has no text of its own, until its columns are written out.
		b.setColumns(b.side.Input, b.side.Input.spread(false))
		b.pass(Map)
	}
	cut := job.Cut{Separator: "\t", Fields: max(1, len(s.key)), Keep: true}
	piping := &Piping{Cut: cut, Pipeline: job.Pipeline{
		Map: shellCommand(s.MapCmd, cut), Combine: shellCommand(s.CombineCmd, cut), Reduce: shellCommand(s.ReduceCmd, cut),
	}}
	sorts := piping.Combine != nil || piping.Reduce != nil
	if piping.Map != nil {
		record := recordNode()
		if b.columns != nil {
			record = lineNode()
		}
		b.side.Values = []int{b.side.addExpr(record)}
		// Expressions over the command's lines need a stage of their own.
		if !sorts || s.key != nil || s.sortValues != nil {
			b.pipe(Map, &Piping{Pipeline: job.Pipeline{Map: piping.Map}})
			piping.Map = nil
		}
	}
	if sorts {
		if s.reduce != nil && len(s.key) > 1 {
			failf("--combine-cmd with --reduce takes one --key; join several with concat")
		}
		if piping.Map == nil {
			b.makeLines(piping, s)
		}
		if last && piping.Reduce != nil && s.order == nil && b.keepsLines() {
			b.partitionLines(piping, s)
		}
		b.pipe(Sort, piping)
		s.key, s.values, s.columns, s.sortValues = nil, nil, nil, nil
	}
	if s.key == nil && (s.reduce != nil || s.sortValues != nil || s.PerKey != job.NoLimit) {
		s.key = []expr.Item{{Expr: nameNode(KeyName)}}
	}
	if s.reduce != nil {
		s.values = []expr.Item{{Expr: nameNode(ValueName)}}
	}
	return s
}

// makeLines has the open side compute the lines that a map command would write.
func (b *builder) makeLines(piping *Piping, s step) {
	side, values := b.side, s.values
	piping.Verbatim = values == nil
	if piping.Verbatim {
		values = []expr.Item{{Expr: lineNode()}}
	}
	side.Key = side.addAll(s.key, expr.AsIs)
	side.Values = side.addAll(values, expr.AsIs)
	side.Order = side.addAll(s.withAliases(side.Input, s.sortValues), expr.AsOrder)
	piping.Layout.Wrapped = len(side.Order) > 0
}

// partitionLines applies --partition-by before the reduce command, which then runs once for each part.
func (b *builder) partitionLines(piping *Piping, s step) {
	if b.query.partitionBy == nil || b.Job.Writing.Folders() {
		return
	}
	field := func(n int) *expr.Node { return expr.FieldNode(column.Field{Kind: column.Position, Position: n}) }
	b.setColumns(b.side.Input, s.key)
	keys := append(b.columns, resultColumn{name: KeyName, text: KeyName, node: field(1)})
	for i := range s.key {
		keys[i].node = field(i + 1)
	}
	items := rewriteAll(b.query.partitionBy, func(n *expr.Node) *expr.Node {
		if key := findColumn(keys, n); key != nil || !isField(n) {
			return key
		}
		if at := n.Field.Position; at <= 0 || at > piping.Cut.Fields {
			reject(n, "a key's lines must meet in one --reduce-cmd, so --partition-by can use only the key; write key or field(1)")
		}
		return n
	})
	piping.Partition, piping.Layout.PartBytes, b.partitioned = b.newLinesSide(), PartBytes, true
	piping.Partition.Part = piping.Partition.addAll(items, expr.AsIs)
	if must(piping.Partition.Compile()).Explodes() {
		failf("--partition-by must give each key one part")
	}
}

// checkLineFields refuses what a command's lines do not have.
func checkLineFields(in *Input) {
	for _, f := range in.Fields {
		missing := map[column.FieldKind]string{column.File: "file()", column.Offset: "offset()"}[f.Kind]
		if _, err := format.FindName(in.layout.Names, f.Name); f.Kind == column.Name && err != nil {
			missing = "column " + f.Name
		}
		if missing != "" {
			failf("a command's lines have no %s; they have key, value, field(N) and line()", missing)
		}
	}
}

// Explain describes a stage with commands.
func (p *Piping) Explain(s *Stage) string {
	var steps []string
	add := func(c *job.Command, format string) {
		if c != nil {
			steps = append(steps, fmt.Sprintf(format, c.Text))
		}
	}
	side := s.Sides[0]
	if side.Spec.Where != nil {
		steps = append(steps, "keep where "+side.Spec.Where.Text)
	}
	add(p.Map, "run `%s` on each split")
	if p.Partition != nil {
		steps = append(steps, "hash the key to a part")
	}
	if s.Shape == Sort {
		steps = append(steps, strings.TrimSpace("sort lines by the bytes of the key "+side.explain(side.Key)))
	}
	if len(side.Order) > 0 {
		steps = append(steps, "and by "+side.explain(side.Order))
	}
	add(p.Combine, "combine with `%s`")
	add(p.Reduce, "run `%s` on each part")
	if s.Limit != job.NoLimit {
		steps = append(steps, fmt.Sprint("keep the first ", s.Limit))
	}
	return strings.Join(steps, "; ")
}
