package agg

import (
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// correlation is corr. Its state is a spread of each argument and the total of
// their products, all over the rows that have both values.
type correlation struct {
	scratch
	x, y     spread
	products summer
	args     [3]column.Vector
	joiner   column.Concatenator
}

// pairs returns the arguments of x and y, and room for that of products.
func (c *correlation) pairs(args []*column.Vector, n int) [3][]*column.Vector {
	for i := range c.args {
		c.args[i].Num = column.Resize(c.args[i].Num, n)
	}
	for row := range n {
		x, y := args[0].Num[row].Settle(), args[1].Num[row].Settle()
		if x.Missing() || y.Missing() {
			x, y = decimal.Num{}, decimal.Num{}
		}
		c.args[0].Num[row], c.args[1].Num[row] = x, y
	}
	return [3][]*column.Vector{{&c.args[0]}, {&c.args[1]}, {&c.args[2]}}
}

func (c *correlation) parts() [3]Combiner { return [3]Combiner{&c.x, &c.y, &c.products} }

func (c *correlation) Add(groups []uint32, args []*column.Vector) {
	pairs := c.pairs(args, len(groups))
	c.x.Add(groups, pairs[0])
	c.y.Add(groups, pairs[1])
	c.products.addProducts(groups, c.args[0].Num, c.args[1].Num)
}

func (c *correlation) States(groups []uint32) []string {
	return c.joiner.Join([][]string{c.x.States(groups), c.y.States(groups), c.products.States(groups)}, len(groups))
}

func (c *correlation) Singles(args []*column.Vector, n int) []string {
	pairs := c.pairs(args, n)
	for row := range n {
		c.args[2].Num[row] = decimal.Mul(c.args[0].Num[row], c.args[1].Num[row])
	}
	return c.joiner.Join([][]string{c.x.Singles(pairs[0], n), c.y.Singles(pairs[1], n), c.products.Singles(pairs[2], n)}, n)
}

func (c *correlation) Merge(groups []uint32, states []string) {
	for _, part := range c.parts() {
		part.Merge(groups, states)
	}
}

// Results rounds once: the square of a coefficient is an exact ratio.
func (c *correlation) Results(n int) (*column.Vector, []column.Fault) {
	v := c.startResults(column.Number, n)
	for group := range uint32(n) {
		count := decimal.Int(int64(c.x.values.sums[group].Count()))
		both := decimal.Sub(decimal.Mul(count, c.products.total(group)), decimal.Mul(c.x.values.total(group), c.y.values.total(group)))
		v.Num[group] = decimal.Sqrt(decimal.Quo(decimal.Mul(both, both), decimal.Mul(c.x.scatter(group), c.y.scatter(group))))
		if both.Sign() < 0 {
			v.Num[group] = v.Num[group].Neg()
		}
	}
	return v, nil
}

func (c *correlation) Reset(n int) {
	for _, part := range c.parts() {
		part.Reset(n)
	}
}

func (c *correlation) Heap() int { return c.x.Heap() + c.y.Heap() + c.products.Heap() }
