package agg

import (
	"fmt"

	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// seen is the set of the kinds of value that a group has compared.
type seen uint8

const (
	seenNumber seen = 1 << iota
	seenDate
	seenBoth = seenNumber | seenDate
)

// seenIn is the kind of a value that was computed AsExtreme.
func seenIn(v *column.Vector, row int) seen {
	if expr.IsDate(v, row) {
		return seenDate
	}
	return seenNumber
}

// errBoth names no value: which two would meet depends on how the input was cut.
func errBoth(reducer string) error {
	return fmt.Errorf("%s cannot compare the numbers of a group with its dates; "+
		"read them all with time(x), or their bytes with text(x)", reducer)
}

// extreme is min and max of numbers, times and ISO dates. Its state is the
// encoded number. Otherwise it is a missing number, what was seen, and for a
// date its time and its text. A value that bound cannot hold is kept as its state.
type extreme struct {
	scratch
	bounds     []bound
	sign       int64 // 1 for max, -1 for min
	name       string
	resultType column.Type

	boxes []slot
	store store
	state []byte
	arena column.Arena
}

// candidate is a value on its way into or out of a bound.
type candidate struct {
	seen  seen
	value decimal.Num
	text  string // of a date
}

func newExtreme(c Call, bounds []bound) *extreme {
	e := &extreme{bounds: bounds, sign: 1, name: c.Def.Name, resultType: c.Type()}
	if c.Def.kind == kindMin {
		e.sign = -1
	}
	return e
}

func candidateIn(v *column.Vector, row int) candidate {
	switch {
	case v.Num[row].Missing():
		return candidate{}
	case seenIn(v, row) == seenDate:
		return candidate{seenDate, v.Num[row], v.Text[row]}
	}
	return candidate{seen: seenNumber, value: v.Num[row].Settle()}
}

func (c candidate) appendState(dst []byte) []byte {
	if c.seen == seenNumber {
		return c.value.AppendEncoded(dst)
	}
	dst = append(decimal.Num{}.AppendEncoded(dst), byte(c.seen))
	if c.seen == seenDate {
		dst = appendSized(c.value.AppendEncoded(dst), c.text)
	}
	return dst
}

func cutCandidate(state string) (c candidate, rest string) {
	c.value, rest = decimal.Decode(state)
	if !c.value.Missing() {
		c.seen = seenNumber
		return c, rest
	}
	c.seen, rest = seen(rest[0]), rest[1:]
	if c.seen == seenDate {
		c.value, rest = decimal.Decode(rest)
		c.text, rest = cutSized(rest)
	}
	return c, rest
}

func (e *extreme) Add(groups []uint32, args []*column.Vector) {
	v := args[0]
	onlyNumbers := v.Type.Numeric() || len(v.Tags) == 0
	row := 0
	if onlyNumbers && len(groups) > 0 {
		_, scale, _ := v.Num[0].Small()
		row = raiseFours(e.bounds, groups, v.Num[:len(groups)], e.sign, scale)
	}
	for ; row < len(groups); row++ {
		if onlyNumbers {
			row += raiseRun(e.bounds, groups[row:], v.Num[row:], e.sign)
		} else if v.Type == column.Mixed {
			row += worseDates(e.bounds, groups[row:], v.Num[row:], v.Tags[row:], e.sign)
		}
		if row == len(groups) {
			return
		}
		e.offer(&e.bounds[groups[row]], candidateIn(v, row))
	}
}

func (e *extreme) offer(b *bound, c candidate) {
	if c.seen == 0 {
		return
	}
	if at, ok := microseconds(c.value); ok && c.seen == seenDate && b.form == dated {
		if at*e.sign > b.coef {
			e.keep(b, c)
		}
		return
	}
	best := e.load(b)
	switch {
	case best.seen|c.seen == seenBoth:
		e.keep(b, candidate{seen: seenBoth})
	case best.seen == 0 || decimal.Cmp(c.value, best.value) == int(e.sign):
		e.keep(b, c)
	case b.form > empty:
		// At the finer scale, if it fits, later values like this one need no offer.
		if _, scale, ok := c.value.Small(); ok {
			if places := uint(scale + 1 - int(b.form)); places < uint(len(rescale)) && max(b.coef, -b.coef) <= rescale[places].limit {
				b.coef, b.form = b.coef*rescale[places].factor, int32(scale+1)
			}
		}
	}
}

// number is the value of a bound that is neither empty nor boxed.
func (e *extreme) number(b *bound) decimal.Num { return decimal.New(b.coef*e.sign, int(b.form-1)) }

func (e *extreme) load(b *bound) candidate {
	switch b.form {
	case empty:
		return candidate{}
	case boxed, dated:
		c, _ := cutCandidate(word.String(e.store.get(&e.boxes[b.box-1])))
		return c
	}
	return candidate{seen: seenNumber, value: e.number(b)}
}

func (e *extreme) keep(b *bound, c candidate) {
	if coef, scale, ok := c.value.Small(); ok && c.seen == seenNumber {
		b.coef, b.form = coef*e.sign, int32(scale+1)
		return
	}
	if b.box == 0 {
		e.boxes = append(e.boxes, slot{})
		b.box = uint32(len(e.boxes))
	}
	b.form, e.state = boxed, c.appendState(e.state[:0])
	e.store.set(&e.boxes[b.box-1], word.String(e.state))
	if at, ok := microseconds(c.value); ok && c.seen == seenDate {
		b.coef, b.form = at*e.sign, dated
	}
}

func (e *extreme) States(groups []uint32) []string {
	return e.encode(len(groups), func(dst []byte, i int) []byte {
		b := &e.bounds[groups[i]]
		if b.form > empty {
			return e.number(b).AppendEncoded(dst)
		}
		return e.load(b).appendState(dst)
	})
}

func (e *extreme) Singles(args []*column.Vector, n int) []string {
	v := args[0]
	return e.encode(n, func(dst []byte, row int) []byte {
		if _, _, ok := v.Num[row].Small(); ok && len(v.Tags) == 0 {
			return v.Num[row].AppendEncoded(dst)
		}
		return candidateIn(v, row).appendState(dst)
	})
}

func (e *extreme) Merge(groups []uint32, states []string) {
	for i, group := range groups {
		b := &e.bounds[group]
		value, rest := decimal.Decode(states[i])
		if coef, scale, ok := value.Small(); !ok || !b.raise(coef*e.sign, scale) {
			var c candidate
			c, rest = cutCandidate(states[i])
			e.offer(b, c)
		}
		states[i] = rest
	}
}

func (e *extreme) Results(n int) (*column.Vector, []column.Fault) {
	v := e.startResults(e.resultType, n)
	if e.resultType.Numeric() {
		for group := range v.Num {
			v.Num[group] = e.load(&e.bounds[group]).value
		}
		return v, nil
	}
	e.arena.Reset()
	for group := range v.Text {
		text, tag := "", column.Absent
		switch c := e.load(&e.bounds[group]); c.seen {
		case seenNumber:
			text, tag = e.arena.Keep(c.value.Append(e.arena.Tail(32))), column.TagOfNumber(c.value)
		case seenDate:
			text, tag = c.text, column.String
		case seenBoth:
			e.faults = append(e.faults, column.Fault{Row: group, Err: errBoth(e.name)})
		}
		v.Text[group], v.Tags[group] = text, tag
	}
	return v, e.faults
}

func (e *extreme) Reset(n int) {
	clear(e.bounds[:n])
	e.boxes = nil
	e.store.reset()
}

func (e *extreme) Heap() int { return e.store.size + slotSize*cap(e.boxes) }
