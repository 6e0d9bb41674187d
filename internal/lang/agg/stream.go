package agg

import (
	"encoding/binary"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/sortkey"
)

// The sizes of a decimal.Num, and of a string with its tag.
const numSize, textSize = 24, 17

// AppendTimes appends the value of a record that stands for n rows with its key.
func AppendTimes(dst []byte, n uint64) []byte {
	if n == 1 {
		return dst
	}
	return binary.AppendUvarint(dst, n)
}

func times(value string) int64 {
	if value == "" {
		return 1
	}
	n, _ := uvarint(value)
	return int64(n)
}

// keyer maps each value to its group key.
type keyer struct {
	encoder sortkey.Encoder
	rows    []int32
}

func newKeyer(c Call) keyer { return keyer{encoder: sortkey.Encoder{Mark: c.Mark, Zone: c.Zone}} }

func (k *keyer) Map(args []*column.Vector) (keys, values []string, rows []int32) {
	keys, k.rows = k.encoder.Group(args[0]), rowsWithValues(k.rows, args[0])
	if len(k.rows) < len(keys) {
		for i, row := range k.rows {
			keys[i] = keys[row]
		}
	}
	return keys[:len(k.rows)], nil, k.rows
}

// rowsWithValues lists them in the storage of rows.
func rowsWithValues(rows []int32, v *column.Vector) []int32 {
	rows, n := column.Resize(rows, v.Len()), 0
	for row := range rows {
		rows[n] = int32(row)
		if hasValue(v, row) {
			n++
		}
	}
	return rows[:n]
}

// numbers collects the results of a Streamer that gives numbers.
type numbers struct {
	ended   []decimal.Num
	heap    int
	results column.Vector
}

func (n *numbers) end(result decimal.Num) {
	n.ended, n.heap = append(n.ended, result), n.heap+numSize+result.Heap()
}

func (n *numbers) Results() *column.Vector {
	n.results = column.Vector{Type: column.Number, Num: n.ended}
	n.ended, n.heap = n.ended[:0], 0
	return &n.results
}

func (n *numbers) Heap() int { return n.heap }

func (n *numbers) Drain() string { return "" }

// quantile knows the count of its numbers beforehand, so it keeps only the two
// that its result lies between.
type quantile struct {
	keyer
	numbers
	p decimal.Num

	ahead        int64       // how many numbers are still to come before below
	weight       decimal.Num // of above
	below, above decimal.Num
}

func (q *quantile) Begin(c Combiner, group uint32) {
	count := int64(c.(*counter).counts[group])
	position := decimal.Mul(decimal.Int(count-1), q.p)
	whole := position.Floor()
	q.ahead, _ = whole.Int64()
	q.weight, q.below, q.above = decimal.Sub(position, whole), decimal.Num{}, decimal.Num{}
}

func (q *quantile) Add(key, value string, _ bool) {
	before := q.ahead
	q.ahead -= times(value)
	if before >= 0 && q.ahead < 0 {
		q.below, _ = sortkey.DecodeNumber(key)
	}
	if before >= -1 && q.ahead < -1 {
		q.above, _ = sortkey.DecodeNumber(key)
	}
}

func (q *quantile) End() {
	if q.weight.Sign() == 0 {
		q.end(q.below)
	} else {
		q.end(decimal.Add(q.below, decimal.Mul(q.weight, decimal.Sub(q.above, q.below))))
	}
}

// distinct counts the changes of key.
type distinct struct {
	keyer
	numbers
	count int64
}

func (d *distinct) Begin(Combiner, uint32) { d.count = 0 }

func (d *distinct) Add(_, _ string, same bool) {
	if !same || d.count == 0 {
		d.count++
	}
}

func (d *distinct) End() { d.end(decimal.Int(d.count)) }

// mode finds the first of the longest runs of one key.
type mode struct {
	keyer
	valueType column.Type

	current, best       []byte
	currentRun, bestRun int64

	ended   texts // the groups' best keys
	decoder sortkey.Decoder
	results column.Vector
}

func (m *mode) Begin(Combiner, uint32) { m.currentRun, m.bestRun, m.best = 0, 0, m.best[:0] }

func (m *mode) Add(key, value string, same bool) {
	if !same || m.currentRun == 0 {
		m.endRun()
		m.current = append(m.current[:0], key...)
	}
	m.currentRun += times(value)
}

func (m *mode) endRun() {
	if m.currentRun > m.bestRun {
		m.best, m.current, m.bestRun = m.current, m.best, m.currentRun
	}
	m.currentRun = 0
}

func (m *mode) End() {
	m.endRun()
	if m.bestRun == 0 {
		m.best = sortkey.AppendAbsent(m.best, m.valueType)
	}
	m.ended.buffer = append(m.ended.buffer, m.best...)
	m.ended.end(m.bestRun > 0)
}

func (m *mode) Results() *column.Vector {
	keys := m.ended.take()
	m.results = *m.decoder.Group(keys.Text, m.valueType)
	if !m.valueType.Numeric() && m.valueType != column.Mixed {
		m.results.Tags = keys.Tags
	}
	return &m.results
}

func (m *mode) Heap() int { return len(m.current) + len(m.best) + m.ended.heap() }

func (m *mode) Drain() string { return "" }

// texts collects one text for each group.
type texts struct {
	buffer []byte // the texts of the ended groups, and then the current one's
	ends   []int
	vector column.Vector
	tags   []column.Tag
}

// end finishes the current text, which is Absent unless present.
func (t *texts) end(present bool) {
	tag := column.Absent
	if present {
		tag = column.String
	}
	t.ends, t.tags = append(t.ends, len(t.buffer)), append(t.tags, tag)
}

// cut removes the current text so far, and returns it until the buffer is next written.
func (t *texts) cut() string {
	start := 0
	if len(t.ends) > 0 {
		start = t.ends[len(t.ends)-1]
	}
	text := word.String(t.buffer[start:])
	t.buffer = t.buffer[:start]
	return text
}

// take removes the ended texts, and returns them until the buffer is next written.
func (t *texts) take() *column.Vector {
	t.vector = column.Vector{Type: column.Text, Text: column.Resize(t.vector.Text, len(t.ends)), Tags: t.tags}
	start := 0
	for i, end := range t.ends {
		t.vector.Text[i], start = word.String(t.buffer[start:end]), end
	}
	t.buffer, t.ends, t.tags = t.buffer[:0], t.ends[:0], t.tags[:0]
	return &t.vector
}

func (t *texts) heap() int { return len(t.buffer) + (8+textSize)*len(t.ends) }
