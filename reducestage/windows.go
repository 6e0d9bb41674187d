package reducestage

import (
	"mrx/internal/lang/agg"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/rowcode"
)

// window fills its vector with a value for each row of a batch. It sees every
// row of its groups, in order.
type window interface {
	compute(b *windowBatch) error
}

// addWindow starts a window, and returns the vector that will hold its values.
func (w *windower) addWindow(planned *plan.Window) *column.Vector {
	v := &column.Vector{Type: planned.Type}
	out := encodedColumn{vector: v, missing: string(rowcode.AppendMissing(nil, v.Type))}
	var next window
	switch planned.Kind {
	case plan.Total:
		return &w.totals.vectors[planned.Total]
	case plan.RowNumber:
		next = &position{v, &w.batch.numbers}
	case plan.Rank:
		next = &position{v, &w.batch.ranks}
	case plan.Lag:
		next = &lag{out, planned.Rows, w.newDeque()}
	case plan.Lead:
		l := &lead{out, planned.Rows, w.newDeque()}
		next, w.leads, w.delay = l, append(w.leads, l), max(w.delay, planned.Rows)
	case plan.Running, plan.Moving:
		if slider := planned.Reducer.NewSlider(); slider != nil {
			next = &slidingSum{planned, v, slider, w.newDeque()}
		} else {
			next = newFrame(w, planned, out)
		}
	}
	w.windows = append(w.windows, next)
	return v
}

// encodedColumn gathers a batch's values as package rowcode writes them.
type encodedColumn struct {
	vector  *column.Vector
	missing string
	values  []string
}

func (c *encodedColumn) decode() {
	rowcode.Decode(c.values, c.vector)
	c.values = c.values[:0]
}

// cut divides a row after the value at its front.
func (c *encodedColumn) cut(row string) (value, rest string) {
	rest = rowcode.Skip(row, c.vector.Type)
	return row[:len(row)-len(rest)], rest
}

// addOldest moves a value here from the front of a queue.
func (c *encodedColumn) addOldest(from *deque, arena *column.Arena) error {
	value, err := from.popFront()
	c.values = append(c.values, arena.Copy(value))
	return err
}

// position is row_number or rank.
type position struct {
	vector *column.Vector
	from   *[]int64
}

func (p *position) compute(*windowBatch) error {
	p.vector.Num = column.Resize(p.vector.Num, len(*p.from))
	for row, n := range *p.from {
		p.vector.Num[row] = decimal.Int(n)
	}
	return nil
}

type lag struct {
	encodedColumn
	rows   int64
	behind *deque // the values of the last so many rows
}

func (l *lag) compute(b *windowBatch) (err error) {
	for row, number := range b.numbers {
		if number == 1 {
			l.behind.clear()
		}
		if number <= l.rows {
			l.values = append(l.values, l.missing)
		} else if err := l.addOldest(l.behind, &b.arena); err != nil {
			return err
		}
		var value string
		value, b.rows[row] = l.cut(b.rows[row])
		if err := l.behind.push(value); err != nil {
			return err
		}
	}
	l.decode()
	return nil
}

type lead struct {
	encodedColumn
	rows  int64
	ahead *deque // a value for each waiting row whose lead has arrived
}

// arrive takes the argument off the front of a group's row of this number.
func (l *lead) arrive(row string, number int64) (rest string, err error) {
	value, rest := l.cut(row)
	if number > l.rows {
		err = l.ahead.push(value)
	}
	return rest, err
}

// take gives the oldest waiting row its value.
func (l *lead) take(arena *column.Arena) error {
	if l.ahead.count > 0 {
		return l.addOldest(l.ahead, arena)
	}
	l.values = append(l.values, l.missing)
	return nil
}

func (l *lead) compute(*windowBatch) error {
	l.decode()
	return nil
}

// slidingSum is a running or moving count, sum or mean.
type slidingSum struct {
	*plan.Window
	vector *column.Vector
	slider *agg.Slider
	inside *deque // the rows of a moving one
}

func (s *slidingSum) compute(b *windowBatch) error {
	s.vector.Num = column.Resize(s.vector.Num, len(b.rows))
	for i, row := range b.rows {
		if b.numbers[i] == 1 {
			s.slider.Reset()
			s.inside.clear()
		}
		b.rows[i] = s.slider.Add(row)
		if s.Kind == plan.Moving {
			if err := s.slide(row[:len(row)-len(b.rows[i])]); err != nil {
				return err
			}
		}
		s.vector.Num[i] = s.slider.Result()
	}
	return nil
}

// slide notes the newest row, and takes away the one that has left the window.
func (s *slidingSum) slide(newest string) error {
	if s.inside.count == s.Rows {
		oldest, err := s.inside.popFront()
		if err != nil {
			return err
		}
		s.slider.Remove(oldest)
	}
	return s.inside.push(newest)
}
