package agg

import (
	"encoding/binary"

	"mrx/internal/base/memory"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const sumSize = 24

// totals is an exact sum for each group.
type totals struct {
	sums   []decimal.Sum
	excess []*decimal.WideSum // what does not fit in sums, up to the last group that has any
	heap   int
}

func newTotals(r *memory.Region, capacity int) totals {
	return totals{sums: memory.Slice[decimal.Sum](r, capacity)}
}

// wide returns the group's excess, if it has any.
func (t *totals) wide(group uint32) *decimal.WideSum {
	if int(group) < len(t.excess) {
		return t.excess[group]
	}
	return nil
}

// keepProduct adds a * b to the group's excess.
func (t *totals) keepProduct(group uint32, a, b decimal.Num) {
	wide := t.widen(group)
	t.heap -= wide.Heap()
	wide.AddProduct(a, b)
	t.heap += wide.Heap()
}

func (t *totals) keepExcess(group uint32, n decimal.Num) {
	wide := t.widen(group)
	t.heap -= wide.Heap()
	wide.Add(n)
	t.heap += wide.Heap()
}

func (t *totals) widen(group uint32) *decimal.WideSum {
	if t.wide(group) == nil {
		t.heap -= 8 * cap(t.excess)
		t.excess = append(t.excess, make([]*decimal.WideSum, max(0, int(group)+1-len(t.excess)))...)
		t.excess[group] = new(decimal.WideSum)
		t.heap += 8*cap(t.excess) + t.excess[group].Heap()
	}
	return t.excess[group]
}

// addProducts adds the product of each pair of values, unless one is missing.
func (t *totals) addProducts(groups []uint32, a, b []decimal.Num) {
	for i := 0; i < len(groups); i++ {
		if t.excess == nil {
			i += decimal.AddProductRun(t.sums, groups[i:], a[i:], b[i:])
		} else {
			i += decimal.AddWideProductRun(t.excess, groups[i:], a[i:], b[i:])
		}
		if i == len(groups) || a[i].Missing() || b[i].Missing() {
			continue
		}
		// Once a group has an excess, few of its products would fit.
		if group := groups[i]; t.wide(group) != nil || !t.sums[group].AddProduct(a[i], b[i]) {
			t.keepProduct(group, a[i], b[i])
		}
	}
}

func (t *totals) add(groups []uint32, values []decimal.Num) {
	decimal.AddEach(t.sums, groups, values, t.keepExcess)
}

// merge adds the encoded total of count numbers.
func (t *totals) merge(group uint32, encoded string, count uint64) (rest string) {
	excess, rest := t.sums[group].AddEncoded(encoded, count)
	if !excess.Missing() {
		t.keepExcess(group, excess)
	}
	return rest
}

func (t *totals) total(group uint32) decimal.Num {
	if t.wide(group) != nil {
		return decimal.Add(t.sums[group].Total(), t.excess[group].Total())
	}
	return t.sums[group].Total()
}

func (t *totals) appendTotal(dst []byte, group uint32) []byte {
	if t.wide(group) != nil {
		return t.total(group).AppendEncoded(dst)
	}
	return t.sums[group].AppendEncoded(dst)
}

func (t *totals) reset(n int) {
	clear(t.sums[:n])
	t.excess, t.heap = nil, 0
}

// appendOneCount appends the count of a group of n alone.
func appendOneCount(dst []byte, n decimal.Num) []byte {
	if n.Missing() {
		return append(dst, 0)
	}
	return append(dst, 1)
}

// summer is sum and mean. Its state is the total, after a uvarint count for a mean.
type summer struct {
	scratch
	totals
	mean       bool
	resultType column.Type
}

func (s *summer) Add(groups []uint32, args []*column.Vector) { s.add(groups, args[0].Num) }

func (s *summer) States(groups []uint32) []string {
	return s.encode(len(groups), func(dst []byte, i int) []byte {
		if s.mean {
			dst = binary.AppendUvarint(dst, s.sums[groups[i]].Count())
		}
		return s.appendTotal(dst, groups[i])
	})
}

func (s *summer) Singles(args []*column.Vector, n int) []string {
	values := args[0].Num
	if s.mean {
		return s.encode(n, func(dst []byte, row int) []byte { return values[row].AppendEncoded(appendOneCount(dst, values[row])) })
	}
	s.states = column.Resize(s.states, n)
	s.buffer = decimal.EncodeAll(s.buffer[:0], s.states, values)
	return s.states
}

func (s *summer) Merge(groups []uint32, states []string) {
	for i := 0; i < len(groups); i++ {
		if !s.mean {
			i += decimal.AddEncodedRun(s.sums, groups[i:], states[i:])
			if i == len(groups) {
				return
			}
		}
		count, state := uint64(1), states[i]
		if s.mean {
			count, state = uvarint(state)
		}
		states[i] = s.merge(groups[i], state, count)
	}
}

func (s *summer) Results(n int) (*column.Vector, []column.Fault) {
	v := s.startResults(s.resultType, n)
	for group := range v.Num {
		result := s.total(uint32(group))
		if s.mean {
			result = decimal.Quo(result, decimal.Int(int64(s.sums[group].Count())))
		}
		v.Num[group] = result
	}
	return v, nil
}

func (s *summer) Reset(n int) { s.reset(n) }

func (s *summer) Heap() int { return s.heap }
