package agg

import (
	"time"

	"mrx/internal/value/column"
	"mrx/internal/value/sortkey"
)

// commaList joins each group's values with commas.
type commaList struct {
	texts   texts
	started bool
	zone    *time.Location
}

// next returns the buffer, ready for one more value.
func (j *commaList) next() []byte {
	if j.started {
		return append(j.texts.buffer, ',')
	}
	j.started = true
	return j.texts.buffer
}

func (j *commaList) end() {
	j.texts.end(j.started)
	j.started = false
}

func (j *commaList) results() *column.Vector { return j.texts.take() }

func (j *commaList) heap() int { return j.texts.heap() }

func (j *commaList) drain() string { return j.texts.cut() }

// list joins all values. Without an order its keys are empty, and the engine's
// stable sort leaves the values in input order.
type list struct {
	commaList
	sorted bool

	keys, values []string
	rows         []int32
	arena        column.Arena
}

func (l *list) Map(args []*column.Vector) (keys, values []string, rows []int32) {
	v := args[0]
	l.rows = rowsWithValues(l.rows, v)
	l.keys, l.values = column.Resize(l.keys, len(l.rows)), column.Resize(l.values, len(l.rows))
	clear(l.keys)
	l.arena.Reset()
	for i, row := range l.rows {
		if l.sorted {
			l.keys[i] = args[1].Text[row]
		}
		if v.Type.Numeric() {
			text, _ := v.AppendPrinted(l.arena.Tail(32), int(row), l.zone)
			l.values[i] = l.arena.Keep(text)
		} else {
			l.values[i] = v.Text[row]
		}
	}
	return l.keys, l.values, l.rows
}

func (l *list) add(_, value string, _ bool) { l.texts.buffer = append(l.next(), value...) }

// set joins the values that its different keys stand for.
type set struct {
	keyMapper
	commaList
	valueType column.Type
	decoder   sortkey.Decoder
}

func (s *set) add(key, _ string, same bool) {
	if !same || !s.started {
		s.texts.buffer, _ = s.decoder.Group([]string{key}, s.valueType).AppendPrinted(s.next(), 0, s.zone)
	}
}
