package expr

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// relation is the outcomes of a three-way comparison that make it true.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
)

func (r relation) admits(order int) bool { return r>>(uint(order+1)&3)&1 != 0 }

func (r relation) orders() bool { return r != equal && r != less|greater }

func (r relation) mirrored() relation { return r&equal | r&less<<2 | r&greater>>2 }

func comparison(r relation) builder {
	return func(c *compiler, k call) *term {
		a, b, r := k.args[0], k.args[1], r
		if a.constant {
			a, b, r = b, a, r.mirrored()
		}
		if b.isString() {
			a = c.besidePeriods(a, r, b.node.Value)
		} else {
			a, b = c.unspelled(a), c.unspelled(b)
		}
		if a.Type == column.Time && b.Type == column.Number && b.constant {
			c.checkSeconds(b.node)
		}
		either := func(typ column.Type) bool { return a.Type == typ || b.Type == typ }
		switch {
		case either(column.Natural) && r.orders():
			panic(k.Errorf("natural(x) is for keys and orders, and cannot be compared with %s", k.Func))
		case b.isString() && b.node.Value == "":
			return c.compareBytes(r, c.text(a), b)
		case either(column.Number):
			return c.compareValues(r, k, c.comparable(a), c.comparable(b))
		case either(truth):
			return c.compareNumbers(r, c.bit(a), c.bit(b), false)
		case either(column.Time):
			return c.compareValues(r, k, c.time(a, nil), c.time(b, nil))
		case either(column.Bytes) || either(column.Natural):
			return c.compareBytes(r, a, b)
		case b.constant:
			return c.compareWithString(r, a, b)
		}
		return c.compareFields(r, a, b)
	}
}

// compareValues is compareNumbers, but two fields differ also where just one is missing.
func (c *compiler) compareValues(r relation, k call, a, b *term) *term {
	return c.compareNumbers(r, a, b, r == less|greater && !k.Args[0].IsConstant() && !k.Args[1].IsConstant())
}

// compareNumbers is false where both numbers are missing, and is ifOneMissing where one is.
func (c *compiler) compareNumbers(r relation, a, b *term, ifOneMissing bool) *term {
	if b.constant && !b.node.Number.Missing() && !b.node.Number.Infinite() {
		return c.compareWithNumber(r, a, b.node.Number)
	}
	t := c.derive(truth, &a, &b)
	t.run = func(s *selection) {
		out, left, right := t.truths(), a.Num, b.Num
		for _, row := range s.rows {
			if x, y := left[row], right[row]; x.Missing() || y.Missing() {
				out[row] = ifOneMissing && x.Missing() != y.Missing()
			} else {
				out[row] = r.admits(decimal.Cmp(x, y))
			}
		}
	}
	return t
}

// coefRange is the coefficients, at one scale, that stand in a relation to a limit:
// those from first up to span more, or if outside is set, all others.
type coefRange struct {
	first, span    uint64
	outside, known bool
}

func newCoefRange(r relation, limit decimal.Num) coefRange {
	floor, known := limit.Floor().Int64()
	if !known { // the limit lies beyond every coefficient
		return coefRange{span: math.MaxUint64, outside: !r.admits(-limit.Sign()), known: true}
	}
	known = math.MinInt64 < floor && floor < math.MaxInt64
	lastLess := floor - int64(word.OneIf(decimal.Cmp(limit.Floor(), limit) == 0))
	outside := r&less != 0
	if outside {
		r ^= less | equal | greater
	}
	first, last := lastLess+1, int64(math.MaxInt64)
	switch r {
	case greater:
		first = floor + 1
	case equal:
		last = floor
	}
	if first > last { // no coefficient is equal
		return coefRange{span: math.MaxUint64, outside: !outside, known: known}
	}
	return coefRange{uint64(first), uint64(last - first), outside, known}
}

func (c *compiler) compareWithNumber(r relation, a *term, limit decimal.Num) *term {
	// The limit is brought to each usual scale once, not on every row.
	var ranges [24]coefRange
	for scale := 0; scale < len(ranges) && !limit.Missing() && !limit.Infinite(); scale++ {
		ranges[scale] = newCoefRange(r, decimal.Mul(limit, decimal.New(1, -scale)))
	}
	t := c.derive(truth, &a)
	t.run = func(s *selection) {
		for out, rows := t.truths(), s.rows; ; rows = rows[1:] {
			if rows = rows[withinRanges(out, a.Num, rows, &ranges):]; len(rows) == 0 {
				return
			}
			n := a.Num[rows[0]]
			out[rows[0]] = !n.Missing() && r.admits(decimal.Cmp(n, limit))
		}
	}
	return t
}

// withinRanges judges rows until it meets one for which no range is known, and returns how many.
//
//go:noinline
func withinRanges(out []bool, in []decimal.Num, rows []int32, ranges *[24]coefRange) int {
	in = in[:len(out)]
	for i, row := range rows {
		x, scale, small := in[row].Small()
		if !small || uint(scale) >= uint(len(ranges)) || !ranges[scale].known {
			return i
		}
		within := &ranges[scale]
		out[row] = (uint64(x)-within.first <= within.span) != within.outside
	}
	return len(rows)
}

func (c *compiler) compareBytes(r relation, a, b *term) *term {
	a = c.beside(a, b)
	if b.constant && !r.orders() {
		return c.equalsString(a, b.node.Value, r == equal)
	}
	t := c.derive(truth, &a, &b)
	t.run = func(s *selection) {
		out, left, right := t.truths(), a.Text, b.Text
		for _, row := range s.rows {
			out[row] = r.admits(strings.Compare(left[row], right[row]))
		}
	}
	return t
}

// compareWithString compares text with a quoted string: as times if that is one, and else by bytes.
func (c *compiler) compareWithString(r relation, a, b *term) *term {
	if limit, ok := c.quotedTime(b.node, r); ok {
		return c.compareWithTime(r, a, limit)
	}
	if !r.orders() || !decimal.IsQuantity(b.node.Value) && !decimal.IsCurrency(decimal.Unit(b.node.Value)) {
		return c.compareBytes(r, a, b)
	}
	t := c.derive(truth, &a)
	t.run = func(s *selection) {
		out, limit := t.truths(), b.node.Value
		for _, row := range s.rows {
			out[row] = r.admits(strings.Compare(a.Text[row], limit))
			if err := checkQuantities(r, a.Text[row], limit, a.readingMark()); err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

// checkQuantities fails if two texts are quantities whose bytes compare otherwise than their values.
func checkQuantities(r relation, a, b string, mark decimal.Mark) error {
	var values [2]decimal.Num
	for i, text := range [...]string{a, b} {
		values[i], _ = decimal.Parse(text, mark)
		if values[i].Missing() {
			values[i], _ = decimal.ParseQuantity(text, mark)
		}
		if values[i].Missing() {
			return checkAmounts(r, a, b, mark)
		}
	}
	if r.admits(decimal.Cmp(values[0], values[1])) == r.admits(strings.Compare(a, b)) {
		return nil
	}
	return fmt.Errorf("%s and %s do not order by their bytes; compare quantity(x) on both sides, or text(x) for the bytes", hint.Value(a), hint.Value(b))
}

// checkAmounts is checkQuantities for two amounts in one currency.
func checkAmounts(r relation, a, b string, mark decimal.Mark) error {
	unit := decimal.Unit(a)
	if !decimal.IsCurrency(unit) || decimal.Unit(b) != unit {
		return nil
	}
	x, _ := decimal.Parse(strings.Replace(a, unit, "", 1), mark)
	y, _ := decimal.Parse(strings.Replace(b, unit, "", 1), mark)
	if !x.Missing() && !y.Missing() && r.admits(decimal.Cmp(x, y)) == r.admits(strings.Compare(a, b)) {
		return nil
	}
	return fmt.Errorf(`%s and %s do not order by their bytes; compare replace(x, %s, "") on both sides, or text(x) for the bytes`,
		hint.Value(a), hint.Value(b), hint.Value(unit))
}

func unorderedDate(text string) error {
	return fmt.Errorf("%s is a date that does not order by its bytes; compare time(x), or text(x) for the bytes", hint.Value(text))
}

// compareFields compares by value where both sides are numbers or dates, else by bytes.
func (c *compiler) compareFields(r relation, a, b *term) *term {
	left, right := c.parsed(a), c.parsed(b)
	t := c.derive(truth, &a, &b, &left, &right)
	t.run = func(s *selection) {
		out := t.truths()
		for _, row := range s.rows {
			if x, y := left.Num[row], right.Num[row]; !x.Missing() && !y.Missing() {
				out[row] = r.admits(decimal.Cmp(x, y))
				continue
			}
			var err error
			if out[row], err = compareText(r, a, b, row, c.calendar(t.frame)); err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

// compareText compares two fields that are not both numbers.
func compareText(r relation, a, b *term, row int32, cal timestamp.Calendar) (bool, error) {
	left, right := a.Text[row], b.Text[row]
	if timestamp.IsPlainDate(left) && timestamp.IsPlainDate(right) && a.frame.state.markers == nil {
		return r.admits(strings.Compare(left, right)), nil
	}
	var values [2]decimal.Num
	missing := 0
	var doubt error
	for i, side := range [...]*term{a, b} {
		var status decimal.Status
		switch values[i], status = side.parse(row); {
		case status == decimal.Missing:
			missing++
		case status == decimal.NotNumber:
			values[i] = decimal.ParseInfinity(side.Text[row])
		case status != decimal.OK && !decimal.IsLongID(side.Text[row]):
			doubt = cmp.Or(doubt, decimal.Explain(side.Text[row], status))
		}
	}
	numbers := word.OneIf(!values[0].Missing()) + word.OneIf(!values[1].Missing())
	switch {
	// Two texts such as 1,5 can be equal as they stand; beside a number, the value matters.
	case doubt != nil && (r.orders() || numbers == 1):
		return false, doubt
	case numbers == 2:
		return r.admits(decimal.Cmp(values[0], values[1])), nil
	case missing == 1 && (numbers == 1 || !r.orders() || timestamp.LooksLikeDate(left) || timestamp.LooksLikeDate(right)):
		return r == less|greater, nil
	case missing == 2 && r.orders():
		return false, nil
	}
	if order, ok := compareTimes(left, right, cal); ok {
		return r.admits(order), nil
	}
	return r.admits(strings.Compare(left, right)), checkBytes(r, left, right, a.readingMark())
}

// checkBytes fails if it misleads to compare two texts by their bytes.
func checkBytes(r relation, a, b string, mark decimal.Mark) error {
	switch {
	case !r.orders():
		return mixedEncodings(a, b)
	case timestamp.Doubtful(a):
		return unorderedDate(a)
	case timestamp.Doubtful(b):
		return unorderedDate(b)
	}
	return cmp.Or(mixedEncodings(a, b), checkQuantities(r, a, b, mark))
}

func (c *compiler) equalsString(x *term, value string, want bool) *term {
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, in := t.truths(), x.Text
		for _, row := range s.rows {
			out[row] = (in[row] == value) == want
		}
	}
	return t
}
