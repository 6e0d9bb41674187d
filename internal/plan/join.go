package plan

import (
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// The sides of a join.
const (
	left, right = 0, 1
)

// Pairing is how a join makes its rows from the Values of its two sides. Each
// side's Key has what must be equal and then, for --as-of, a rank.
type Pairing struct {
	Index int // among the job's joins
	How   job.JoinKind
	AsOf  bool
	// Columns are those of the result.
	Columns []Place
	// Keys has the places, among the left and the right values, of each key
	// that a lone right row shows in the left's column.
	Keys [][2]int
}

// Place is one of the Values of a join's side.
type Place struct{ Side, Value int }

// Lookup is a join whose right side is a hash table in the map.
type Lookup struct {
	*Pairing
	Left *Side
	// Table is the stage whose result is the right side. Its Values start with its Key.
	Table int
	Right *Side
}

// A shuffled join's key ends with one of these, so that right rows come before the left ones that they match.
const (
	RightRow byte = iota
	LeftRow
	// An empty key matches nothing.
	LoneLeftRow
	LoneRightRow
)

// join pairs the open side's rows with those of a further input. With inOrder
// they keep their order; otherwise they may come in any.
func (b *builder) join(j *join, inOrder bool) {
	if b.Inputs[j.input].Table == 0 {
		b.shuffleJoin(j, inOrder)
		return
	}
	in := b.pair(j)
	leftSide, rightSide := in.joined.sides[left], in.joined.sides[right]
	// The table's rows hold their keys too, as no shuffle brings those.
	rightSide.Values = append(rightSide.Values, rightSide.Key...)
	b.addStage(Map, rightSide).IsTable = true
	b.side, b.columns, b.passThrough = b.newSide(in), nil, false
	b.side.Lookup = &Lookup{Pairing: in.joined.pairing, Left: leftSide, Table: len(b.Stages) - 1, Right: rightSide}
}

// MayBeTable reports whether a join can look its right side up, if that input fits in memory.
func (q *Query) MayBeTable(input int) bool {
	for _, s := range q.steps {
		// The right rows that no left one has matched are known only when all have met.
		if j := s.join; j != nil && j.input == input && j.how != job.Full {
			return findNode((*expr.Node).Explodes, nodesOf(j.on[right])...) == nil
		}
	}
	return false
}

// shuffleJoin sorts both sides by their keys, so it takes any size, and gives rows in key order.
func (b *builder) shuffleJoin(j *join, inOrder bool) {
	in := b.pair(j)
	sides := in.joined.sides
	for k := range j.on[left] {
		if l, r := sides[left].Key[k], sides[right].Key[k]; !sides[left].Types[l].Numeric() {
			sides[left].Spec.Outputs[l].Matched, sides[right].Spec.Outputs[r].Matched = true, true
		}
	}
	stage := b.newStage(Join)
	stage.Sides, stage.Pairing, stage.KeyTypes = sides[:], in.joined.pairing, stage.KeyTypes[:len(j.on[left])]
	b.open(in)
	b.columns, b.label = nil, "the joined rows"
	if !inOrder {
		return
	}
	// The sort is stable, so a row's partners keep their order. A lone right row has no left ordinal, and comes last.
	ordered := sides[:1]
	if j.how == job.Full {
		ordered = sides[:]
	}
	var ordinals []expr.Item
	for i, side := range ordered {
		in.joined.show(i, side.ordinal())
		ordinals = append(ordinals, expr.Item{Expr: in.store(column.Number)})
	}
	b.side.Order = b.side.addAll(ordinals, expr.AsOrder)
	b.pass(Sort)
	b.label = "the joined rows"
}

// pair gives the open side and the right input their keys, and returns the Input of their joined rows.
func (b *builder) pair(j *join) *Input {
	sides := [2]*Side{b.side, b.readInput(j.input)}
	j.checkSlips(sides[left].Input, sides[right].Input, b.Job.Reading.Union)
	for i, side := range sides {
		side.Input.checkKeys(j.on[i])
		side.Key = side.addAll(j.on[i], expr.AsIs)
	}
	matchKeyTypes(sides, j.on)
	for i, side := range sides {
		if j.asOf[i] != nil {
			side.Key = append(side.Key, side.add(expr.Output{Expr: j.asOf[i], Use: expr.AsRank}))
		}
	}
	b.admitJoin(sides)
	method := "partitioned"
	if b.Inputs[j.input].Table > 0 {
		method = "hash"
	}
	b.joins = append(b.joins, JoinStats{How: j.how, Method: method})
	joined := newJoined(sides, j)
	layout := job.Layout{Format: sides[left].Input.layout.Format, Names: joined.names, Paths: sides[left].Input.layout.Paths}
	return &Input{layout: layout, joined: joined}
}

// matchKeyTypes compares keys of different types, such as a table's and JSON's, as text.
func matchKeyTypes(sides [2]*Side, on [2][]expr.Item) {
	for k := range on[left] {
		if sides[left].Types[sides[left].Key[k]] == sides[right].Types[sides[right].Key[k]] {
			continue
		}
		for i, side := range sides {
			side.Key[k] = side.addExpr(asText(on[i][k].Expr))
		}
	}
}

// seesOrder reports whether the order in which rows reach a step can show in the output.
func (b *builder) seesOrder(index int) bool {
	for _, s := range b.query.steps[index:] {
		switch {
		case b.Job.KeepRejects || s.RunsCommands() || s.byAppearance || s.Sample > 0 || s.hasWindows():
			return true
		case s.reduce != nil:
			return findNode(reducerSeesOrder, nodesOf(s.reduce)...) != nil
		case s.Limit != job.NoLimit || s.PerKey != job.NoLimit:
			return true
		}
	}
	return true
}

func reducerSeesOrder(n *expr.Node) bool {
	def, isReducer := agg.Lookup(reducerName(n))
	return isReducer && def.SeesOrder()
}

// JoinStats is how one of a job's joins ran.
type JoinStats struct {
	How job.JoinKind `json:"how"`
	// Method is "hash" for a table in the map, and "partitioned" for a shuffle.
	Method         string `json:"method"`
	UnmatchedLeft  int64  `json:"unmatched_left"`
	UnmatchedRight int64  `json:"unmatched_right"`
}

// Joins returns an entry for each join, by its Pairing's Index, with no rows counted yet.
func (p *Plan) Joins() []JoinStats { return slices.Clone(p.joins) }
