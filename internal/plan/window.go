package plan

import (
	"cmp"
	"fmt"
	"slices"

	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// Window is a column that a Sort stage computes from the rows of a group. The
// stage's Values fill the other columns of its result, in order.
//
// A row's record holds the argument of each window, in the order of the stage's
// Windows, and then the Values. The argument of running and moving is the
// reducer's state for that row alone. If there are totals, they are the stage's
// Reducers: a key is then followed by a section, and rows come last, in RowSection.
type Window struct {
	Kind   WindowKind
	Text   string // as written
	Column int    // its place in the result
	Type   column.Type

	Rows    int64   // the n of lag, lead and moving
	Arg     int     // the output that lag or lead reads
	Reducer Reducer // of running, moving and total
	Total   int     // the place of total's among the stage's Reducers
}

// RowSection follows those of all reducers.
const RowSection byte = 0xff

// windowing plans the windows of one step. The map computes what it can, and
// the side after the sort finishes the expressions over the windows.
type windowing struct {
	side           *Side
	next           *Input // the stage's result
	windows        []Window
	totals, frames *grouping
	stored         map[storedKey]*expr.Node
}

// storedKey tells expressions apart. A joined column is spelled as field(N) is.
type storedKey struct {
	text string
	kind column.FieldKind
}

// windows plans a step whose --map has some.
func (b *builder) windows(s step) {
	side := b.side
	b.keyAndOrder(s)
	w := &windowing{
		side: side, next: &Input{layout: side.Input.layout, from: side}, stored: map[storedKey]*expr.Node{},
		totals: b.newGrouping(step{}), frames: b.newGrouping(step{}),
	}
	w.next.layout.Names = side.Input.knownNames()
	s.columns = slices.Clone(s.columns)
	// Mostly the stage's own columns are the result, and no further pass is needed.
	finished := s.star == nil && s.order == nil && !s.byAppearance
	for i := range s.columns {
		node := w.item(s.columns[i].node)
		s.columns[i].node, finished = node, finished && node.Op == expr.OpInput && node.Index == i
	}
	var appearance *expr.Node
	if s.byAppearance {
		appearance = w.add(w.total(Window{Kind: Total, Text: "--order input"}, w.totals.earliest()))
	}
	// A row meets its leads first, while it waits for the rows that they come from.
	slices.SortStableFunc(w.windows, func(a, b Window) int { return cmp.Compare(a.Kind, b.Kind) })
	stage := b.newStage(Sort)
	stage.Windows, stage.Reducers, stage.PerKey = w.windows, w.totals.reducers, s.PerKey
	if finished {
		b.columns, b.Style.Keys = s.columns, 0
		b.openNamed(w.next.Types)
		return
	}
	b.open(w.next)
	b.passThrough = false
	b.project(s)
	if appearance != nil {
		b.sortBy(appearance)
	}
}

// item returns an item of --map as an expression over the stage's result.
func (w *windowing) item(n *expr.Node) *expr.Node {
	if findWindow(n) == nil {
		return w.store(n, w.carry)
	}
	return w.divide(n, true)
}

// divide is item for a part of an expression. always says that every row
// computes that part, so that the map may, where a fault has its line number.
func (w *windowing) divide(n *expr.Node, always bool) *expr.Node {
	if _, isWindow := lookupWindow(n); isWindow {
		return w.store(n, w.window)
	}
	if findWindow(n) == nil {
		switch {
		case n.Explodes(), isField(n):
			return w.store(n, w.carry)
		case n.IsConstant() && findNode((*expr.Node).Explodes, n) == nil:
			return n
		case always && w.survivesSort(n):
			return w.store(n, w.carry)
		}
	}
	divided, branches := *n, slices.Contains([]string{"if", "coalesce", "and", "or"}, n.Func)
	divided.Args = make([]*expr.Node, len(n.Args))
	for i, arg := range n.Args {
		divided.Args[i] = w.divide(arg, always && (i == 0 || !branches))
	}
	return &divided
}

// survivesSort reports whether n means the same after the sort. A condition does
// not: it becomes the text true or false.
func (w *windowing) survivesSort(n *expr.Node) bool {
	var types []column.Type
	err := attempt(func() { types = w.side.check(expr.Output{Expr: n}) })
	return err == nil && types[0] != column.Mixed
}

// store makes n a column of the stage's result, once however often it is written.
func (w *windowing) store(n *expr.Node, plan func(*expr.Node) *expr.Node) *expr.Node {
	key := storedKey{n.String(), n.Field.Kind}
	if w.stored[key] == nil {
		w.stored[key] = plan(n)
	}
	// It keeps n's text and place, for messages.
	stored := *n
	stored.Op, stored.Func, stored.Args, stored.Field = expr.OpInput, "", nil, column.Field{}
	stored.Index, stored.Type = w.stored[key].Index, w.stored[key].Type
	return &stored
}

func (w *windowing) carry(n *expr.Node) *expr.Node { return w.next.store(w.side.addValue(n)) }

func (w *windowing) add(window Window) *expr.Node {
	window.Column = len(w.next.Types)
	w.windows = append(w.windows, window)
	return w.next.store(window.Type)
}

// window plans a call that checkWindow has passed.
func (w *windowing) window(n *expr.Node) *expr.Node {
	if inner := findWindow(n.Args...); inner != nil {
		reject(inner, "a window cannot read another; name this one, and use it in a further stage: "+
			"--map '*, d = x - lag(x)' then --key ... --map '*, running(sum(d))'")
	}
	def, _ := lookupWindow(n)
	window := Window{Kind: def.kind, Text: n.Text, Type: column.Number, Rows: 1}
	if len(n.Args) == 2 {
		window.Rows, _ = n.Args[1].Number.Int64()
	}
	switch def.kind {
	case RowNumber:
	case Rank:
		if len(w.side.Order) == 0 {
			reject(n, "rank() needs something to rank by, as in --sort-values 'x desc'; a row's place in the input is row_number()")
		}
	case Lag, Lead:
		if window.Rows == 0 {
			return w.carry(n.Args[0])
		}
		w.side.Input.checkConstants(n.Args[0])
		window.Arg = w.side.addExpr(n.Args[0])
		window.Type = w.side.Types[window.Arg]
	case Total:
		window = w.total(window, w.totals.windowReducer(n.Args[0]))
	case Running, Moving:
		result := w.frames.windowReducer(n.Args[0])
		window.Reducer, window.Type = w.frames.reducers[result.Index], result.Type
		window.Reducer.Sorted = false // its rows come in order
		if window.Reducer.NewStreamer() != nil {
			reject(n.Args[0], "%s needs all of a group's values at once, so %s cannot take it; for the whole group, write total(%s)",
				window.Reducer.Def.Name, def.Name, n.Args[0].Text)
		}
	}
	return w.add(window)
}

// total completes a window whose value is the result of one of the totals.
func (w *windowing) total(window Window, result *expr.Node) Window {
	window.Total, window.Reducer, window.Type = result.Index, w.totals.reducers[result.Index], result.Type
	return window
}

// windowReducer plans the R of a window. The Index of its result is its place among the reducers.
func (g *grouping) windowReducer(n *expr.Node) *expr.Node {
	def, _ := agg.Lookup(n.Func)
	args, param, err := splitArguments(n, def)
	failIf(err)
	if len(args) < len(def.Args) && !def.Optional {
		reject(n, "in a window, %s needs its argument: write %s", def.Name, def.Usage)
	}
	return g.call(n, agg.Call{Def: def, Param: param}, args)
}

// valueAt returns the place among the Values of a column of the result, or None for a window.
func (s *Stage) valueAt(column int) int {
	at := column
	for _, w := range s.Windows {
		if w.Column == column {
			return None
		}
		if w.Column < column {
			at--
		}
	}
	return at
}

func (w *Window) explain() string {
	if w.Kind == Total {
		return fmt.Sprintf("%s, reduced ahead of the group's rows", w.Text)
	}
	return w.Text + ", as the rows pass"
}
