package plan

import (
	"cmp"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// mostReducers is the limit of one stage: a reducer's number is one byte of a key.
const mostReducers = 250

// grouping plans the reducers of one step.
type grouping struct {
	step
	side     *Side
	finish   *Side
	keys     []resultColumn // over finish's input
	named    []resultColumn // the items of --reduce so far that have names
	reducers []Reducer
	results  []*expr.Node // of the reducers
}

func (b *builder) newGrouping(s step) *grouping {
	g := &grouping{step: s, side: b.side, finish: b.newSide(&Input{names: []string{}})}
	g.finish.Spec.Exact = true
	return g
}

func (b *builder) group(s step) {
	g := b.newGrouping(s)
	g.checkWhere()
	b.keyAndOrder(s)
	b.setColumns(g.side.Input, s.key)
	for i, at := range g.side.Key {
		b.columns[i].node = g.finish.Input.store(g.side.Types[at])
	}
	g.keys, b.Style.Keys = slices.Clone(b.columns), len(s.key)
	for _, item := range s.reduce {
		columns := g.columnsOf(item)
		b.columns = append(b.columns, columns...)
		if item.Name != "" {
			g.named = append(g.named, columns...)
		}
	}
	// A value that no reducer reads must still exist, and may turn a record into many.
	g.side.addAll(slices.DeleteFunc(slices.Clone(s.values), g.computes), expr.AsIs)
	if value := g.shardedBy(); value != nil && !s.byAppearance {
		b.shard(g, value)
	}
	results := itemsOf(b.columns)
	if s.byAppearance {
		results = append(results, expr.Item{Expr: g.earliest()})
	}
	g.finish.Values = g.finish.addAll(results, expr.AsIs)
	stage := b.newStage(Group)
	stage.Reducers, stage.Finish = g.reducers, g.finish
	b.openNamed(g.finish.Types)
	if s.byAppearance {
		b.sortBy(b.side.Input.store(column.Number))
	}
}

// earliest adds a reducer that gives the place in the input of a group's first row.
func (g *grouping) earliest() *expr.Node {
	least, _ := agg.Lookup("min")
	return g.add(agg.Call{Def: least}, []int{g.side.ordinal()})
}

// computes reports whether a value of --map is part of some output.
func (g *grouping) computes(value expr.Item) bool {
	return slices.ContainsFunc(g.side.Spec.Outputs, func(out expr.Output) bool {
		return findNode(func(n *expr.Node) bool { return n == value.Expr }, out.Expr) != nil
	})
}

// checkWhere refuses a --where that is meant for the groups, as SQL's HAVING is.
func (g *grouping) checkWhere() {
	in := g.side.Input
	if g.side.Spec.Where == nil || in.names == nil && (!in.layout.Format.Tabular() || in.layout.Names == nil) {
		return
	}
	for n := range expr.Parts(g.side.Spec.Where) {
		if n.Op == expr.OpName && !in.Has(n.Text) && slices.ContainsFunc(g.reduce, func(r expr.Item) bool { return r.Name == n.Text }) {
			reject(n, "--where sees the records, before --reduce makes %s; to filter the groups, write `then --where ...`", n.Text)
		}
	}
}

// findNode returns the first part of the roots that passes the test, or nil.
func findNode(test func(*expr.Node) bool, roots ...*expr.Node) *expr.Node {
	for part := range expr.Parts(roots...) {
		if test(part) {
			return part
		}
	}
	return nil
}

// columnsOf plans one item of --reduce. Bare reducers make a column for each
// value of --map.
func (g *grouping) columnsOf(item expr.Item) (columns []resultColumn) {
	values := g.values
	if values == nil {
		values = []expr.Item{{Expr: lineNode()}}
	}
	for _, value := range values {
		bare := false
		node := rewrite(item.Expr, func(n *expr.Node) *expr.Node {
			def, isReducer := agg.Lookup(reducerName(n))
			if !isReducer {
				return g.keyColumn(n)
			}
			args, param, err := splitArguments(n, def)
			failIf(err)
			if len(args) == len(def.Args)-1 && !def.Optional {
				args, bare = slices.Insert(args, 0, value), true
			}
			return g.call(n, agg.Call{Def: def, Param: param}, args)
		})
		c := resultColumn{name: cmp.Or(item.Name, item.Expr.Text), text: item.Expr.String(), node: node, unnamed: item.Name == ""}
		if !bare || len(values) == 1 {
			return []resultColumn{c}
		}
		c.name += "(" + cmp.Or(value.Name, g.side.Input.nameOf(value.Expr)) + ")"
		c.text = c.name
		columns = append(columns, c)
	}
	return columns
}

func reducerName(n *expr.Node) string {
	switch n.Op {
	case expr.OpCall:
		return n.Func
	case expr.OpName:
		return strings.ToLower(n.Field.Name)
	default:
		return ""
	}
}

// keyColumn resolves a part of a --reduce item that stands outside any reducer.
func (g *grouping) keyColumn(n *expr.Node) *expr.Node {
	if key := findColumn(g.keys, n); key != nil {
		return key
	}
	if earlier := findColumn(g.named, n); earlier != nil && n.Op == expr.OpName {
		return earlier
	}
	switch {
	case n.Op == expr.OpName && !g.side.Input.Has(n.Text):
		reject(n, "%s is no reducer or key, and a column goes inside a reducer, as in sum(%s)%s",
			hint.Value(n.Text), n.Text, hint.DidYouMean(n.Text, agg.Names()))
	case isField(n):
		reject(n, "a group has many values of %s: put it in a reducer, as in first(%[1]s), or in --key", n.Text)
	}
	return nil
}

// splitArguments takes the constant, if the reducer has one, off its arguments.
func splitArguments(n *expr.Node, def *agg.Def) (args []expr.Item, param decimal.Num, err error) {
	given := n.Args
	if def.Name == "count" && len(given) == 1 && given[0].Op == expr.OpCall && given[0].Func == "distinct" {
		return nil, param, n.Errorf("to count different values, write %s alone", given[0].Text)
	}
	if def.Param {
		if len(given) == 0 || given[len(given)-1].Op != expr.OpNumber {
			return nil, param, n.Errorf("%s ends with a constant: write %s", def.Name, def.Usage)
		}
		given, param = given[:len(given)-1], given[len(given)-1].Number
	}
	if len(given) > len(def.Args) || len(given) < len(def.Args)-1 || len(def.Args) > 1 && len(given) < len(def.Args) {
		return nil, param, n.Errorf("wrong number of arguments: write %s", def.Usage)
	}
	for _, arg := range given {
		args = append(args, expr.Item{Expr: arg})
	}
	return args, param, nil
}

// call plans a reducer, once however often it is written.
func (g *grouping) call(n *expr.Node, call agg.Call, args []expr.Item) *expr.Node {
	if len(n.Args) >= len(args) {
		g.side.Input.checkKeys(args)
		args = g.withAliases(g.side.Input, args)
	}
	for i, known := range g.reducers {
		if known.Def.Name == call.Def.Name && known.Param.String() == call.Param.String() &&
			slices.EqualFunc(known.Args, args, func(at int, arg expr.Item) bool { return g.side.Spec.Outputs[at].Expr.Equal(arg.Expr) }) {
			return g.results[i]
		}
	}
	indexes := make([]int, len(args))
	for i, arg := range args {
		indexes[i] = g.side.add(expr.Output{Expr: arg.Expr, Use: call.Def.Args[i]})
	}
	call.Sorted = call.Def.Ordered() && len(g.side.Order) > 0
	result := g.add(call, indexes)
	if len(g.reducers) > mostReducers {
		reject(n, "a stage can have at most %d reducers", mostReducers)
	}
	if err := g.reducers[len(g.reducers)-1].Check(); err != nil {
		reject(n, "%w", err)
	}
	return result
}

// add appends a reducer and returns a node that reads its result.
func (g *grouping) add(call agg.Call, args []int) *expr.Node {
	call.Types, call.Mark, call.Zone = g.side.typesOf(args), g.side.Spec.Mark, g.side.Spec.Calendar.Zone
	sender := slices.IndexFunc(g.reducers, func(r Reducer) bool {
		return r.CanShare(call) && g.side.Spec.Outputs[r.Args[0]].Expr.Equal(g.side.Spec.Outputs[args[0]].Expr)
	})
	if sender < 0 {
		sender = len(g.reducers)
	}
	call.Section = byte(sender + 1)
	g.reducers = append(g.reducers, Reducer{call, args})
	g.results = append(g.results, g.finish.Input.store(call.Type()))
	return g.results[len(g.results)-1]
}
