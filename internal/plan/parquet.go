package plan

import (
	"slices"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/output/parquet"
	"mrx/internal/value/column"
	parquetinput "mrx/split/parquet"
)

// planParquet describes the result to its Parquet encoders, if it has such.
func (b *builder) planParquet() {
	if !b.Job.Writing.Parquet() {
		return
	}
	if b.Style.Format != job.Parquet {
		failf("a Parquet file holds columns, and this sort reads lines as they are; " +
			"name the columns to order by with --by, or add --to parquet for one column of lines")
	}
	last := b.lastStage()
	options := parquet.Options{
		Mark: b.Job.Mark, Missing: b.spec.Missing, Calendar: b.spec.Calendar,
		Memory: memory.Size(b.Job.Writing.EncoderMemory), Files: max(1, b.Job.Writing.Parts),
	}
	if b.Job.Writing.Folders() {
		options.Files = parquet.MostFiles(options.Memory)
	}
	names := b.Style.Names
	for i, name := range names {
		if !utf8.ValidString(name) {
			failf("the column name %s is not UTF-8, as Parquet needs; name the input's encoding, as in --encoding windows-1252", hint.Value(name))
		}
		if name == "" {
			names[i] = positionName(i + 1)
		}
	}
	for i, name := range b.Style.DistinctNames() {
		t := b.typeRead(last, i)
		if !parquet.Kept(t) || t.Kind == job.KindString || t.Kind == job.KindEnum || t.Kind == job.KindJSON {
			b.requireUnicodeOf(last.sourceOf(i))
		}
		if parquet.StoresAsWord(t) && b.spec.Missing == nil {
			last.passUnspelled(i)
		}
		options.Columns = append(options.Columns, parquet.Column{Name: name, Type: t})
	}
	options.Order = b.orderOf(last)
	if carried := slices.IndexFunc(options.Order, func(key parquet.SortKey) bool { return key.Column >= len(names) }); carried != None {
		options.Order = options.Order[:carried]
	}
	b.Parquet, b.Preamble, b.Extension = parquet.NewTable(options), "", ".parquet"
}

// passUnspelled has a column of decimals that a stage only passes on stay numbers, and not become text.
func (s *Stage) passUnspelled(at int) {
	side := s.Sides[0]
	if s.Shape != Map && s.Shape != Sort || s.Windows != nil || s.Piping != nil || s.Folders != nil || side.Lookup != nil || side.From.Input == None {
		return
	}
	output := side.Values[at]
	from, passed := side.columnOf(side.Spec.Outputs[output].Expr)
	if passed && side.Input.Types[from] == column.Decimal && !slices.Contains(side.Key, output) && !slices.Contains(side.Part, output) {
		side.Spec.Outputs[output].Use, side.Types[output] = expr.AsNumber, column.Number
	}
}

// typeRead returns the type that a column of a stage's result had in a Parquet input, if it is one passed on as it was.
func (b *builder) typeRead(s *Stage, at int) job.ColumnType {
	side, output := s.passedFrom(at)
	if side == nil && s.Shape == Group && s.Piping == nil && s.Windows == nil {
		return b.typeSelected(s, at)
	}
	t := b.typeOfOutput(side, output)
	if s.Shape != Join {
		return t
	}
	// A lone right row shows its key in the left's column.
	place := s.Pairing.Columns[at]
	for _, key := range s.Pairing.Keys {
		if other := s.Sides[right]; place == (Place{left, key[left]}) && !t.Equal(b.typeOfOutput(other, other.Values[key[right]])) {
			return job.ColumnType{}
		}
	}
	return t
}

// typeSelected is typeRead for a reducer, such as max, whose result is one of a column's numbers or times.
// Text is left out, as max reads a number from it.
func (b *builder) typeSelected(s *Stage, at int) job.ColumnType {
	side := s.Sides[0]
	from, passed := s.Finish.columnOf(s.Finish.Spec.Outputs[s.Finish.Values[at]].Expr)
	if !passed || from < len(side.Key) {
		return job.ColumnType{}
	}
	reducer := s.Reducers[from-len(side.Key)]
	if !reducer.Def.Selects() {
		return job.ColumnType{}
	}
	switch t := b.typeOfOutput(side, reducer.Args[0]); t.Kind {
	case job.KindInteger, job.KindDecimal, job.KindFloat, job.KindTimestamp:
		return t
	default:
		return job.ColumnType{}
	}
}

// passedFrom is sourceOf, but for what a Group has computed.
func (s *Stage) passedFrom(at int) (*Side, int) {
	side, output := s.sourceOf(at)
	if s.Shape == Group && (side != s.Sides[0] || !slices.Contains(side.Key, output)) {
		return nil, 0
	}
	return side, output
}

func (b *builder) typeOfOutput(side *Side, output int) (t job.ColumnType) {
	if side == nil || side.Piped {
		return t
	}
	at, passed := side.columnOf(side.Spec.Outputs[output].Expr)
	switch in := side.Input; {
	case !passed:
	case side.Lookup != nil:
		place := side.Lookup.Columns[at]
		from := [2]*Side{side.Lookup.Left, side.Lookup.Right}[place.Side]
		t = b.typeOfOutput(from, from.Values[place.Value])
	case in.Fields[at].Kind == column.Line:
	case side.From.Stage != None:
		t = b.typeRead(b.Stages[side.From.Stage], at)
	case in.layout.Format == job.Parquet && (in.Fields[at].Kind == column.Name || in.Fields[at].Kind == column.Position):
		t, _ = parquetinput.TypeOf(in.layout.Names, in.layout.Schema, in.Fields[at]) // a folder's column has none
	}
	return t
}

// orderOf returns the columns by which a stage's result is likely to be ordered. The encoders check that on the rows.
func (b *builder) orderOf(s *Stage) (order []parquet.SortKey) {
	side := s.Sides[0]
	if s.Shape == Join || s.Piping != nil || s.Lines != nil || side.Piped {
		return nil
	}
	keys := slices.Concat(side.Key, side.Order)
	var outputs []expr.Output
	for _, key := range keys {
		outputs = append(outputs, side.Spec.Outputs[key])
	}
	if len(keys) == 0 && s.Shape != Group && side.From.Stage != None {
		for _, key := range b.orderOf(b.Stages[side.From.Stage]) {
			outputs = append(outputs, expr.Output{Expr: expr.InputNode(key.Column, column.Text), Desc: key.Desc})
		}
	}
	for _, key := range outputs {
		at := s.resultShowing(key.Expr)
		if at == None {
			break
		}
		order = append(order, parquet.SortKey{Column: at, Desc: key.Desc})
	}
	return order
}

// resultWidth is the number of columns in the result of a stage with one side.
func (s *Stage) resultWidth() int {
	if s.Shape == Group {
		return len(s.Finish.Values)
	}
	return len(s.Sides[0].Values) + len(s.Windows)
}

// resultShowing returns the column of a stage's result that is its map's key, or the x of a key such as text(x); or None.
func (s *Stage) resultShowing(key *expr.Node) int {
	keyColumn, keyPassed := s.Sides[0].columnOf(key)
	for at := range s.resultWidth() {
		side, output := s.passedFrom(at)
		if side == nil {
			continue
		}
		n := side.Spec.Outputs[output].Expr
		if from, passed := side.columnOf(n); n == key || passed && keyPassed && from == keyColumn {
			return at
		}
	}
	if key.Op == expr.OpCall && len(key.Args) == 1 {
		return s.resultShowing(key.Args[0])
	}
	return None
}
