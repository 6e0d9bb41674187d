package plan

import (
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/decimal"
)

// shardedBy returns the argument of a step's one distinct, if the step has no key and
// otherwise only counts. Its one group would keep all but one core idle.
func (g *grouping) shardedBy() (value *expr.Node) {
	for _, r := range g.reducers {
		switch {
		case r.Def.Name == "count":
		case r.Def.Name == "distinct" && value == nil && len(g.key) == 0:
			value = g.side.Spec.Outputs[r.Args[0]].Expr
		default:
			return nil
		}
	}
	return value
}

// shard ends the open side with a stage that runs g's reducers on each shard of
// a value. It leaves g with reducers that add up their results.
func (b *builder) shard(g *grouping, value *expr.Node) {
	g.side.Key = []int{g.side.addExpr(callNode(expr.Shard, value))}
	stage := b.newStage(Group)
	stage.Reducers, stage.Finish = g.reducers, b.newSide(&Input{names: []string{}})
	stage.Finish.Input.store(stage.KeyTypes[0])
	in := &Input{layout: g.side.Input.layout}
	for _, r := range g.reducers {
		stage.Finish.addValue(stage.Finish.Input.store(r.Type()))
		in.names = append(in.names, "each shard's "+r.Def.Name)
	}
	b.open(in)
	sum, _ := agg.Lookup("sum")
	g.side, g.reducers = b.side, nil
	for i, typ := range stage.Finish.Types {
		at := g.side.add(expr.Output{Expr: in.store(typ), Use: sum.Args[0]})
		g.reducers = append(g.reducers, Reducer{agg.Call{Def: sum, Types: g.side.typesOf([]int{at}), Section: byte(i + 1)}, []int{at}})
		// Without records there are no shards, and their sum is missing.
		*g.results[i] = *callNode("coalesce", new(*g.results[i]), &expr.Node{Op: expr.OpNumber, Number: decimal.Int(0)})
	}
}
