package agg

import "mrx/internal/value/decimal"

// Slider is a count, sum or mean over rows that come and go. As sums are exact,
// taking a row away leaves no trace of it. Each row is a state from Combiner.Singles.
type Slider struct {
	kind  kind
	count int64
	total decimal.Num
}

// NewSlider returns nil unless the reducer can take a row away again.
func (c Call) NewSlider() *Slider {
	if k := c.Def.kind; k != kindCount && k != kindSum && k != kindMean {
		return nil
	}
	return &Slider{kind: c.Def.kind}
}

// Reset takes all rows away.
func (s *Slider) Reset() { s.count = 0 }

// Add takes in the state at the front of row, and returns what follows it.
func (s *Slider) Add(row string) (rest string) {
	value, rest := s.cut(row)
	switch {
	case value.Missing():
		return rest
	case s.count == 0:
		s.total = value
	default:
		s.total = decimal.Add(s.total, value)
	}
	s.count++
	return rest
}

// Remove takes away a state that was added.
func (s *Slider) Remove(state string) {
	if value, _ := s.cut(state); !value.Missing() {
		s.total = decimal.Sub(s.total, value)
		s.count--
	}
}

// cut reads the value of one row, which is missing if the row does not count.
func (s *Slider) cut(row string) (value decimal.Num, rest string) {
	switch {
	case s.kind == kindMean:
		row = row[len(stateOfOne):]
	case s.kind == kindCount && row[0] == stateOfNone[0]:
		return decimal.Num{}, row[1:]
	case s.kind == kindCount:
		return decimal.Int(1), row[1:]
	}
	value, rest = decimal.Decode(row)
	return value.Settle(), rest
}

// Result is that of the rows that are held.
func (s *Slider) Result() decimal.Num {
	switch {
	case s.kind == kindCount:
		return decimal.Int(s.count)
	case s.count == 0:
		return decimal.Num{}
	case s.kind == kindMean:
		return decimal.Quo(s.total, decimal.Int(s.count))
	}
	return s.total
}
