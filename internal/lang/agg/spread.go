package agg

import (
	"encoding/binary"

	"mrx/internal/base/memory"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// spread is variance and stddev. Its state is a uvarint count, the total and
// the total of squares. As those are exact, their difference loses nothing.
type spread struct {
	scratch
	values, squares totals
	root            bool
}

func newSpread(r *memory.Region, capacity int, root bool) spread {
	return spread{values: newTotals(r, capacity), squares: newTotals(r, capacity), root: root}
}

func (s *spread) Add(groups []uint32, args []*column.Vector) {
	s.values.add(groups, args[0].Num)
	s.squares.addProducts(groups, args[0].Num, args[0].Num)
}

func (s *spread) States(groups []uint32) []string {
	return s.encode(len(groups), func(dst []byte, i int) []byte {
		dst = binary.AppendUvarint(dst, s.values.sums[groups[i]].Count())
		return s.squares.appendTotal(s.values.appendTotal(dst, groups[i]), groups[i])
	})
}

func (s *spread) Singles(args []*column.Vector, n int) []string {
	return s.encode(n, func(dst []byte, row int) []byte {
		value := args[0].Num[row].Settle()
		dst = value.AppendEncoded(appendOneCount(dst, value))
		var square decimal.Sum
		if !value.Missing() && square.AddProduct(value, value) {
			return square.AppendEncoded(dst)
		}
		return decimal.Mul(value, value).AppendEncoded(dst)
	})
}

func (s *spread) Merge(groups []uint32, states []string) {
	for i, group := range groups {
		count, state := uvarint(states[i])
		states[i] = s.squares.merge(group, s.values.merge(group, state, count), count)
	}
}

func (s *spread) Results(n int) (*column.Vector, []column.Fault) {
	v := s.startResults(column.Number, n)
	for group := range uint32(n) {
		v.Num[group] = s.variance(group)
		if s.root {
			v.Num[group] = decimal.Sqrt(v.Num[group])
		}
	}
	return v, nil
}

// scatter is nΣx² - (Σx)².
func (s *spread) scatter(group uint32) decimal.Num {
	n, total := decimal.Int(int64(s.values.sums[group].Count())), s.values.total(group)
	return decimal.Sub(decimal.Mul(n, s.squares.total(group)), decimal.Mul(total, total))
}

// variance is missing for fewer than two values.
func (s *spread) variance(group uint32) decimal.Num {
	n := int64(s.values.sums[group].Count())
	return decimal.Quo(s.scatter(group), decimal.Mul(decimal.Int(n), decimal.Int(n-1)))
}

func (s *spread) Reset(n int) {
	s.values.reset(n)
	s.squares.reset(n)
}

func (s *spread) Heap() int { return s.values.heap + s.squares.heap }
