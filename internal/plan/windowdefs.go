package plan

import (
	"slices"
	"strings"

	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// WindowKind is a window function.
type WindowKind uint8

// The window functions. A stage's Windows are in this order.
const (
	Lead WindowKind = iota
	Lag
	RowNumber
	Rank
	Running
	Moving
	Total
)

// WindowFunction describes a window function.
type WindowFunction struct {
	Name, Usage, Help string
	kind              WindowKind
	fewest, most      int // arguments
}

var windowFunctions = [...]WindowFunction{
	{"lag", "lag(x[, n])", "x of the row n before, 1 by default; else missing", Lag, 1, 2},
	{"lead", "lead(x[, n])", "x of the row n after, 1 by default; else missing", Lead, 1, 2},
	{"row_number", "row_number()", "the row's place in its group, from 1", RowNumber, 0, 0},
	{"rank", "rank()", "the same, but rows that tie in --sort-values share a rank, and leave a gap", Rank, 0, 0},
	{"running", "running(R)", "a reducer over the rows up to this one: running(sum(x))", Running, 1, 1},
	{"moving", "moving(R, n)", "a reducer over this row and the n - 1 before it: moving(mean(x), 7)", Moving, 2, 2},
	{"total", "total(R)", "a reducer over the whole group: x / total(sum(x))", Total, 1, 1},
}

// WindowFunctions lists them in the order in which help shows them.
func WindowFunctions() []WindowFunction { return slices.Clone(windowFunctions[:]) }

func lookupWindow(n *expr.Node) (*WindowFunction, bool) {
	for i := range windowFunctions {
		if n.Op == expr.OpCall && windowFunctions[i].Name == n.Func {
			return &windowFunctions[i], true
		}
	}
	return nil, false
}

func (f *WindowFunction) takesReducer() bool { return f.kind >= Running }

// findWindow returns the first window in the roots, or nil.
func findWindow(roots ...*expr.Node) *expr.Node {
	return findNode(func(n *expr.Node) bool {
		_, isWindow := lookupWindow(n)
		return isWindow
	}, roots...)
}

func withoutWindows(items []expr.Item) []expr.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item expr.Item) bool { return findWindow(item.Expr) != nil })
}

// callNames are the calls that the planner takes apart, and no compiler sees.
func callNames() []string {
	names := agg.Names()
	for _, f := range windowFunctions {
		names = append(names, f.Name)
	}
	return names
}

// checkWindow looks at how n is written, if it is a window. It turns a bare
// reducer, as in total(count), into a call, so that nothing takes it for a column.
func checkWindow(flag string, n *expr.Node) error {
	f, isWindow := lookupWindow(n)
	switch {
	case !isWindow:
		return nil
	// These three can name a column of the result by its text.
	case flag != "--map" && flag != "--order" && flag != "--partition-by":
		return misplacedWindow(flag, n)
	case len(n.Args) < f.fewest || len(n.Args) > f.most:
		return n.Errorf("wrong number of arguments: write %s", f.Usage)
	}
	if len(n.Args) == 2 {
		least := int64(0)
		if f.kind == Moving {
			least = 1
		}
		if rows, whole := n.Args[1].Number.Int64(); n.Args[1].Op != expr.OpNumber || !whole || rows < least {
			return n.Args[1].Errorf("n in %s is a count of rows, such as 7", f.Usage)
		}
	}
	if !f.takesReducer() {
		return nil
	}
	r := n.Args[0]
	if _, isReducer := agg.Lookup(reducerName(r)); isReducer {
		r.Op, r.Func, r.Field = expr.OpCall, reducerName(r), column.Field{}
		return nil
	}
	if findNode(isReducerCall, r) != nil {
		return r.Errorf("%s takes one reducer; compute outside it, as in total(sum(x)) / total(count)", f.Name)
	}
	return r.Errorf("%s takes a reducer, as in %s", f.Name, strings.Replace(f.Usage, "R", "sum("+r.Text+")", 1))
}

func misplacedWindow(flag string, n *expr.Node) error {
	switch flag {
	case "--order", "--partition-by":
		return n.Errorf("%s is a window, which stands in --map; write --map '*, w = %s' %s w", n.Func, n.Text, flag)
	case "--reduce":
		return n.Errorf("%s is a window, which stands in --map; give it a stage of its own: --map '*, w = ...' then --reduce ... "+
			"to reduce it, or --reduce ... then --map '*, w = ...' to compute it over the groups", n.Func)
	case "--by":
		return n.Errorf("%s is a window, which stands in --map; write mrx run --map '*, w = %s' --order w", n.Func, n.Text)
	}
	return n.Errorf("%s is a window, which stands in --map; name it there, and use the name in a further stage: --map '*, w = %s' then %s ...", n.Func, n.Text, flag)
}

func isReducerCall(n *expr.Node) bool {
	_, isReducer := agg.Lookup(n.Func)
	return isReducer && n.Op == expr.OpCall
}

// checkWindows refuses what a step's --map cannot hold.
func checkWindows(s step) error {
	values := nodesOf(s.values)
	inWindow := map[*expr.Node]bool{}
	for n := range expr.Parts(values...) {
		if f, isWindow := lookupWindow(n); isWindow && f.takesReducer() && len(n.Args) > 0 {
			inWindow[n.Args[0]] = true
		}
		switch {
		case !isReducerCall(n) || inWindow[n]:
		case len(n.Args) > 1 && (n.Func == "min" || n.Func == "max"):
			return n.Errorf("%s is a reducer; of several values in one row, take least(a, b) or greatest(a, b)", n.Func)
		default:
			return n.Errorf("%s is a reducer: it belongs in --reduce, which makes one row of each group; to have its result on every row, write total(%s)", n.Func, n.Text)
		}
	}
	switch n := findWindow(values...); {
	case n == nil:
	case s.reduce != nil:
		return n.Errorf("%s is a window, which keeps the rows that --reduce would merge; name it, and put `then` before --reduce", n.Func)
	case s.RunsCommands():
		return n.Errorf("%s is a window, which does not go with a command; put `then` between them", n.Func)
	}
	return nil
}
