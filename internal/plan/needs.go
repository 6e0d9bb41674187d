package plan

import (
	"cmp"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// Inputs lists the job's inputs, with how each is read and what the job needs of it.
func (q *Query) Inputs() []job.Input {
	j := q.Job
	w := &needsWalk{inputs: []job.Input{{Reading: j.Reading}}}
	whole := true // the result is whole records
	switch {
	case q.join != nil:
		w.join(q.join, j.Reading)
	case q.time != nil:
		w.read(nil, q.time)
	}
	w.readKeys(nil, q.by)
	for i, s := range q.steps {
		if !whole {
			w.closed = true
		}
		whole = w.step(s) && whole
		if i == len(q.steps)-1 && s.values != nil && s.reduce == nil && !s.RunsCommands() {
			w.readBesideResult(slices.Concat(s.values, s.rename), q.partitionBy)
		}
	}
	if whole {
		w.readKeys(nil, q.partitionBy)
	}
	own := &w.inputs[0].Needs
	own.PlainSort = j.Sort != nil && q.by == nil
	own.Sorts, own.Describes = j.Sort != nil, j.Describe
	own.AllFields = own.AllFields || j.Describe || whole && j.Index == nil && cmp.Or(j.Writing.Format, j.Writing.Named, job.TSV) != job.TSV
	for i := range w.inputs {
		w.inputs[i].Needs.Mark, w.inputs[i].Needs.LogStart = j.Mark, j.Year != 0
	}
	return w.inputs
}

// needsWalk notes the fields that expressions read, for as long as they read the inputs.
type needsWalk struct {
	inputs []job.Input
	// closed says that a step has made columns of its own, which are all that later ones see.
	closed bool
	// joined are the inputs whose columns stand side by side. A name may be any of theirs.
	joined []int
	noted  map[notedName]bool
}

type notedName struct {
	input    int
	name     string
	optional bool
}

func (w *needsWalk) note(input int, name string, optional bool) {
	if w.noted == nil {
		w.noted = map[notedName]bool{}
	}
	if key := (notedName{input, name, optional}); name != "" && !w.noted[key] {
		w.noted[key] = true
		if needs := &w.inputs[input].Needs; optional {
			needs.Optional = append(needs.Optional, name)
		} else {
			needs.Names = append(needs.Names, name)
		}
	}
}

// step reports whether whole records pass it.
func (w *needsWalk) step(s step) bool {
	if s.join != nil {
		// The right side's format is found for itself.
		var reading job.Reading
		if !slices.ContainsFunc(s.join.on[1], func(key expr.Item) bool { return key.Expr.Field.Kind == column.Name }) {
			reading.Header = w.inputs[0].Reading.Header
		}
		w.join(s.join, reading)
	}
	if s.where != nil {
		w.read(nil, s.where)
	}
	w.read(nil, nodesOf(s.counters)...)
	if s.MapCmd != "" {
		return false
	}
	w.readKeys(nil, s.key)
	w.readValues(s.values)
	aliases := slices.Concat(s.key, withoutWindows(s.values))
	w.readKeys(aliases, s.sortValues)
	if s.RunsCommands() {
		return false
	}
	for n := range expr.Parts(nodesOf(s.reduce)...) {
		if def, isReducer := agg.Lookup(reducerName(n)); isReducer {
			args, _, _ := splitArguments(n, def) // a mistake is reported when the step is planned
			w.readKeys(aliases, args)
			w.noteNumeric(def, n, s.values)
		}
	}
	reshaped := slices.Concat(s.drop, s.rename)
	switch {
	case s.reduce != nil:
	case slices.ContainsFunc(s.values, isStar):
		w.readBesideResult(s.values, slices.Concat(s.order, reshaped))
	case s.values != nil:
		w.readBesideResult(s.values, s.order)
	default:
		w.readKeys(nil, slices.Concat(s.order, reshaped))
		if len(reshaped) > 0 {
			w.readAll()
		}
	}
	return s.reduce == nil && s.values == nil && len(reshaped) == 0
}

// readAll notes that whole records are turned into columns.
func (w *needsWalk) readAll() {
	if !w.closed {
		w.inputs[0].Needs.AllFields = true
	}
}

// readValues takes the items of --map. The name of an earlier one is a column only if the input has it.
func (w *needsWalk) readValues(values []expr.Item) {
	var earlier []string
	for _, item := range values {
		if isStar(item) {
			w.readAll()
			continue
		}
		var used []expr.Item
		for n := range expr.Parts(item.Expr) {
			if def, isReducer := agg.Lookup(n.Func); isReducer && len(n.Args) > 0 {
				w.noteNumeric(def, n, nil)
			}
			if slices.ContainsFunc(earlier, func(name string) bool { _, starts := cutPath(n.Field.Name, name); return starts }) {
				used = append(used, expr.Item{Name: n.Field.Name})
				w.noteOptional(n.Field.Name)
			}
		}
		w.readKeys(used, []expr.Item{item})
		if item.Name != "" {
			earlier = append(earlier, item.Name)
		}
	}
}

func (w *needsWalk) noteOptional(name string) {
	if !w.closed {
		w.note(0, name, true)
	}
}

func (w *needsWalk) join(j *join, reading job.Reading) {
	var sides [2][]expr.Item
	for i, on := range j.on {
		sides[i] = on
		if j.asOf[i] != nil {
			sides[i] = append(slices.Clip(on), expr.Item{Expr: j.asOf[i]})
		}
	}
	w.readKeys(nil, sides[0])
	right := &needsWalk{inputs: []job.Input{{Reading: reading, Needs: job.Needs{AllFields: true}}}}
	right.readKeys(nil, sides[1])
	w.inputs = append(w.inputs, right.inputs[0])
	if w.closed {
		return
	}
	if w.joined == nil {
		w.joined, w.inputs[0].Needs.AllFields = []int{0}, true
	}
	w.joined = append(w.joined, j.input)
}

// noteNumeric notes the positions that a reducer reads as numbers: among its own arguments, or else the values of --map.
func (w *needsWalk) noteNumeric(def *agg.Def, n *expr.Node, values []expr.Item) {
	args, _, _ := splitArguments(n, def)
	uses := def.Args
	if len(args) == 0 {
		args, uses = values, slices.Repeat(uses[:1], len(values))
	}
	for i, arg := range args {
		needs, at := &w.inputs[0].Needs, arg.Expr.Field.Position
		if numeric := uses[i] == expr.AsNumber || uses[i] == expr.AsAveraged || uses[i] == expr.AsExtreme; numeric && at > 0 && !w.closed && w.joined == nil {
			needs.Numeric = append(needs.Numeric, at)
		}
	}
}

// readBesideResult takes items over a result, which may also name columns of the input.
func (w *needsWalk) readBesideResult(result, items []expr.Item) {
	for n := range expr.Parts(nodesOf(items)...) {
		isResult := func(c expr.Item) bool {
			return strings.EqualFold(cmp.Or(c.Name, c.Expr.Field.Name, c.Expr.Text), n.Field.Name)
		}
		if n.Field.Kind == column.Name && !slices.ContainsFunc(result, isResult) {
			w.read(nil, n)
		}
	}
}

// readKeys is read for items that would be slips if they were the quoted names of columns.
func (w *needsWalk) readKeys(aliases, items []expr.Item) {
	w.read(aliases, nodesOf(items)...)
	for _, item := range items {
		if item.Name == "" {
			w.suspect(item.Expr)
		}
	}
}

// suspect has the input read by its names if it has one that a constant spells.
func (w *needsWalk) suspect(n *expr.Node) {
	for _, constant := range constantsOf(n) {
		if constant.Op == expr.OpString {
			w.noteOptional(constant.Value)
		}
	}
}

func (w *needsWalk) read(aliases []expr.Item, roots ...*expr.Node) {
	if w.closed {
		return
	}
	for n := range expr.Parts(roots...) {
		if wantsColumn(n) {
			w.suspect(n)
		}
		f, own := n.Field, &w.inputs[0].Needs
		switch {
		case f.Kind != column.Name:
			if w.joined == nil {
				own.MaxPosition = max(own.MaxPosition, f.Position, -f.Position)
			}
		case slices.ContainsFunc(aliases, func(alias expr.Item) bool { return alias.Name == f.Name }):
		case w.joined == nil:
			w.note(0, f.Name, n.Op == expr.OpName && expr.IsRecordPart(f.Name))
		default:
			for _, input := range w.joined {
				w.note(input, f.Name, true)
			}
		}
	}
}
