package agg

import (
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/sortkey"
)

// The sizes of a decimal.Num, and of a string with its tag.
const numSize, textSize = 24, 17

// keyMapper maps each value to its group key.
type keyMapper struct {
	encoder sortkey.Encoder
	rows    []int32
}

func newKeyMapper(c Call) keyMapper {
	return keyMapper{encoder: sortkey.Encoder{Mark: c.Mark, Zone: c.Zone}}
}

func (k *keyMapper) Map(args []*column.Vector) (keys, values []string, rows []int32) {
	return k.present(k.encoder.Group(args[0]), args[0])
}

// present drops, in place, the encodings of the rows of v that have no value.
func (k *keyMapper) present(encoded []string, v *column.Vector) (keys, values []string, rows []int32) {
	k.rows = rowsWithValues(k.rows, v)
	if len(k.rows) < len(encoded) {
		for i, row := range k.rows {
			encoded[i] = encoded[row]
		}
	}
	return nil, encoded[:len(k.rows)], k.rows
}

// rowsWithValues lists them in the storage of rows.
func rowsWithValues(rows []int32, v *column.Vector) []int32 {
	rows, n := column.Resize(rows, v.Len()), 0
	for row := range rows {
		rows[n] = int32(row)
		if !v.IsEmpty(row) {
			n++
		}
	}
	return rows[:n]
}

// numbers collects the results of a Streamer that gives numbers.
type numbers struct {
	resultType column.Type
	ended      []decimal.Num
	size       int
	vector     column.Vector
}

func (n *numbers) end(result decimal.Num) {
	n.ended, n.size = append(n.ended, result), n.size+numSize+result.Heap()
}

func (n *numbers) results() *column.Vector {
	n.vector = column.Vector{Type: n.resultType, Num: n.ended}
	n.ended, n.size = n.ended[:0], 0
	return &n.vector
}

func (n *numbers) heap() int { return n.size }

// distinct counts the different values.
type distinct struct {
	keyMapper
	numbers
	count int

	texts []string
	arena column.Arena
}

// Map spares text the encoding, since its values need no order.
func (d *distinct) Map(args []*column.Vector) (keys, values []string, rows []int32) {
	v := args[0]
	if v.Type.Numeric() {
		return d.keyMapper.Map(args)
	}
	d.texts = append(d.texts[:0], v.Text...)
	if v.Type == column.Mixed {
		d.arena.Reset()
		for row, text := range v.Text {
			d.texts[row] = d.arena.Keep(append(append(d.arena.Tail(len(text)+1), text...), byte(v.Tag(row))))
		}
	}
	return d.present(d.texts, v)
}

func (*distinct) take(w *workspace, pack string) { w.census.add(pack) }

func (d *distinct) reduce(w *workspace) error {
	d.count = 0
	err := w.census.finish(d)
	d.end(decimal.Int(int64(d.count)))
	return err
}

func (d *distinct) takeOne(string, uint64) { d.count++ }

func (d *distinct) takeAll(t *tally) { d.count += t.size() }

// mode finds the least of the most frequent keys.
type mode struct {
	keyMapper
	valueType column.Type

	best      []byte
	bestTimes uint64

	ended   texts // the groups' best keys
	decoder sortkey.Decoder
	vector  column.Vector
}

func (*mode) take(w *workspace, pack string) { w.census.add(pack) }

func (m *mode) reduce(w *workspace) error {
	m.best, m.bestTimes = sortkey.AppendAbsent(m.best[:0], m.valueType), 0
	err := w.census.finish(m)
	m.ended.buffer = append(m.ended.buffer, m.best...)
	m.ended.end(m.bestTimes > 0)
	return err
}

func (m *mode) takeOne(key string, times uint64) {
	if times > m.bestTimes || times == m.bestTimes && key < word.String(m.best) {
		m.best, m.bestTimes = append(m.best[:0], key...), times
	}
}

func (m *mode) takeAll(t *tally) {
	for key, times := range t.all {
		m.takeOne(key, times)
	}
}

func (m *mode) results() *column.Vector {
	keys := m.ended.take()
	m.vector = *m.decoder.Group(keys.Text, m.valueType)
	if !m.valueType.Numeric() && m.valueType != column.Mixed {
		m.vector.Tags = keys.Tags
	}
	return &m.vector
}

func (m *mode) heap() int { return len(m.best) + m.ended.heap() }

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
