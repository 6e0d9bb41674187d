package agg

import (
	"mrx/internal/value/decimal"
)

// quantile selects the two numbers that its result lies between.
type quantile struct {
	keyMapper
	numbers
	p decimal.Num
}

func (*quantile) take(w *workspace, pack string) { w.bag.add(pack) }

func (q *quantile) reduce(w *workspace) error {
	var weight decimal.Num // of above
	below, above, err := w.selector.find(&w.bag, func(count uint64) uint64 {
		position := decimal.Mul(decimal.Int(int64(count-1)), q.p)
		whole := position.Floor()
		rank, _ := whole.Int64()
		weight = decimal.Sub(position, whole)
		return uint64(rank)
	})
	if err == nil && weight.Sign() != 0 {
		if above.Missing() {
			next := w.selector.rank + 1
			above, _, err = w.selector.find(&w.bag, func(uint64) uint64 { return next })
		}
		below = decimal.Add(below, decimal.Mul(weight, decimal.Sub(above, below)))
	}
	q.end(below)
	return err
}
