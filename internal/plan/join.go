package plan

import (
	"fmt"
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

func (b *builder) join(j job.Join) (err error) {
	sides := [2]*Side{b.side, b.newSide(&Input{layout: b.Firsts[1]})}
	var on, columns [2][]expr.Item
	for i, flag := range [2]string{"--on", "--right-on"} {
		side := sides[i]
		if on[i], err = parseKeys(flag, j.On[i], expr.ParseList); err != nil {
			return err
		}
		if err := side.Input.checkKeys(on[i]); err != nil {
			return err
		}
		if side.Key, err = side.addAll(on[i], expr.AsIs); err != nil {
			return err
		}
	}
	outline := Plan{Firsts: b.Firsts, Stages: []*Stage{{Shape: Join, Sides: sides[:]}}}
	if b.Job.Writing.PartitionBy != nil {
		outline.Stages = append(outline.Stages, &Stage{Shape: Sort})
	}
	if err := outline.admit(sides[0].Input.spreadWidth() + sides[1].Input.spreadWidth()); err != nil {
		return err
	}
	for i, side := range sides {
		columns[i] = side.Input.spread(true)
		if side.Values, err = side.addAll(columns[i], expr.AsIs); err != nil {
			return err
		}
	}
	if len(on[0]) != len(on[1]) {
		return fmt.Errorf("--on has %d keys and --right-on has %d", len(on[0]), len(on[1]))
	}
	if err := matchKeyTypes(sides, on); err != nil {
		return err
	}

	for k := range on[0] {
		if left, right := sides[0].Key[k], sides[1].Key[k]; !sides[0].Types[left].Numeric() {
			sides[0].Spec.Outputs[left].Matched, sides[1].Spec.Outputs[right].Matched = true, true
		}
	}

	pairing := Pairing{How: j.How}
	var dropped []int
	for k := range on[0] {
		left, right := placeOf(on[0][k].Expr, columns[0]), placeOf(on[1][k].Expr, columns[1])
		if left != None && right != None {
			pairing.Keys = append(pairing.Keys, [2]int{left, right})
		}
		// The key stays on the right where the left columns cannot show it.
		if left != None || j.How != job.Full && len(columns[0]) > 0 {
			dropped = append(dropped, right)
		}
	}
	var types []column.Type
	taken := map[string]bool{}
	show := func(name string, place int, t column.Type) {
		taken[name] = true
		pairing.Shown, types = append(pairing.Shown, place), append(types, t)
		b.columns = append(b.columns, resultColumn{name: name})
	}
	b.columns = []resultColumn{}
	for i, c := range columns[0] {
		show(c.Name, i, sides[0].Types[sides[0].Values[i]])
	}
	for i, c := range columns[1] {
		if j.How == job.Anti || slices.Contains(dropped, i) {
			continue
		}
		for taken[c.Name] {
			c.Name += "_right"
		}
		show(c.Name, len(columns[0])+i, sides[1].Types[sides[1].Values[i]])
	}
	stage := b.newStage(Join)
	stage.Sides, stage.Pairing = sides[:], pairing
	b.openNamed(types)
	return nil
}

// matchKeyTypes compares keys of different types, such as a table's and JSON's, as text.
func matchKeyTypes(sides [2]*Side, on [2][]expr.Item) (err error) {
	for k := range on[0] {
		if sides[0].Types[sides[0].Key[k]] == sides[1].Types[sides[1].Key[k]] {
			continue
		}
		for i, side := range sides {
			asText := *on[i][k].Expr
			asText.Op, asText.Func, asText.Args = expr.OpCall, "concat", []*expr.Node{on[i][k].Expr, {Op: expr.OpString}}
			if side.Key[k], err = side.add(expr.Output{Expr: &asText}); err != nil {
				return err
			}
		}
	}
	return nil
}

// placeOf finds the column that a key is, or None if it is computed.
func placeOf(key *expr.Node, columns []expr.Item) int {
	if key.Op != expr.OpField && key.Op != expr.OpName {
		return None
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	if i, err := format.FindName(names, key.Field.Name); err == nil && key.Field.Kind == column.Name {
		return i
	}
	if p := key.Field.Position; p > 0 && p <= len(columns) {
		return p - 1
	}
	return None
}
