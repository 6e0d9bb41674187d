package parquet

import (
	"io"
	"slices"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
)

// mostRows is the size of a row group whose values take next to no memory.
const mostRows = 1 << 20

// keptSlack lets the buffers of small groups be used again, though they have grown by doubling.
const keptSlack = 512 << 10

// Encoder drafts one task's rows. It is for one goroutine.
type Encoder struct {
	table   *Table
	out     io.Writer
	buffers []buffer // by leaf
	rows    int

	converter converter
	pages     pageWriter
	order     orderCheck

	texts   []string
	nums    []decimal.Num
	words   []byte
	arena   column.Arena
	members []jsonscan.Member
}

// NewEncoder returns an Encoder that writes to out. Drafts may be concatenated.
func (t *Table) NewEncoder(out io.Writer) *Encoder {
	e := t.take()
	e.out = out
	return e
}

// Close ends the row group, and the life of the Encoder.
func (e *Encoder) Close() error {
	if err := e.Flush(); err != nil {
		return err
	}
	e.out = nil
	e.table.giveBack(e)
	return nil
}

// Write takes the rows from from up to to.
func (e *Encoder) Write(columns []*column.Vector, from, to int) error {
	limit := e.table.groupSize()
	const valueCost = 64
	step := max(1, limit/8/valueCost/max(1, len(e.buffers)))
	if e.rows == 0 {
		// A search for equal values that finds none must end before its index fills the group.
		for i := range e.buffers {
			e.buffers[i].trial = min(firstTrial, max(leastTrial, 4*step))
		}
	}
	for from < to {
		end, _ := column.Fitting(columns, from, min(to, from+step), limit/16)
		for i, root := range e.table.roots {
			v := columns[i].Slice(from, end)
			if err := e.addColumn(root, &v); err != nil {
				return err
			}
			e.arena.Reset()
		}
		e.rows, from = e.rows+end-from, end
		size := 0
		for i := range e.buffers {
			size += e.buffers[i].size()
		}
		if size >= limit || e.rows >= mostRows {
			if err := e.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Encoder) addColumn(n *node, v *column.Vector) error {
	b := &e.buffers[n.first]
	switch {
	case n.children != nil:
		for row, text := range v.Text {
			if err := e.shred(n, text, v.Tag(row), 0); err != nil {
				return err
			}
		}
	case takesWords(n.typ, v):
		return e.addWords(b, n, v)
	case v.Type.Numeric():
		e.addNumbers(b, v)
	case v.Type == column.Mixed:
		e.addTagged(b, n.typ, v)
	default:
		b.mark = e.table.Mark
		if v.Type == column.Pointed {
			b.mark = decimal.Point
		}
		if v.Type == column.Bytes && slices.ContainsFunc(v.Text, func(s string) bool { return s != "" }) {
			b.not = onlyString
		}
		b.add(v.Text, true)
	}
	return nil
}

func (e *Encoder) addNumbers(b *buffer, v *column.Vector) {
	b.form = numbers
	if v.Type == column.Time {
		b.form = times
	}
	e.texts = column.Resize(e.texts, len(v.Num))
	for row, n := range v.Num {
		e.texts[row] = ""
		if !n.Missing() {
			e.texts[row] = e.arena.Keep(n.Settle().AppendEncoded(e.arena.Tail(16)))
		}
	}
	b.add(e.texts, true)
}

// addTagged takes values as JSON has them, in which the empty string is not null and "42" is no number.
func (e *Encoder) addTagged(b *buffer, typ job.ColumnType, v *column.Vector) {
	b.mark = decimal.Point
	for row := 0; row < len(v.Text) && !Kept(typ) && b.not&quoted == 0; row++ {
		if v.Tag(row) == column.String && !e.table.Missing.Has(v.Text[row]) {
			b.not |= quoted
		}
	}
	values := v.Text
	if typ.Kind == job.KindJSON {
		e.texts = column.Resize(e.texts, len(values))
		for row, text := range values {
			e.texts[row] = e.source(text, v.Tag(row))
		}
		values = e.texts
	}
	start := 0
	for row, tag := range v.Tags {
		if tag == column.Absent || typ.Kind != job.KindJSON && isNull(values[row], tag) {
			b.add(values[start:row], false)
			b.addNull()
			start = row + 1
		}
	}
	b.add(values[start:], false)
}

func isNull(text string, tag column.Tag) bool {
	return tag == column.Absent || tag == column.Literal && text == "null"
}

// source is a value as JSON spells it.
func (e *Encoder) source(text string, tag column.Tag) string {
	if tag != column.String {
		return text
	}
	return e.arena.Keep(jsonscan.AppendString(e.arena.Tail(len(text)+2), text))
}

// Flush ends the row group, if it has rows.
func (e *Encoder) Flush() error {
	if e.rows == 0 {
		return nil
	}
	t := e.table
	g := group{Rows: e.rows, Chunks: make([]draftChunk, len(t.leaves))}
	e.pages.start(e.out)
	e.order.start(t.keys, e.rows)
	capacity := 0
	for _, i := range t.sequence {
		b := &e.buffers[i]
		if err := e.draft(&g.Chunks[i], t.leaves[i], b); err != nil {
			return err
		}
		g.Largest = max(g.Largest, b.textSize+8*len(b.codes))
		capacity += b.capacity()
		b.reset()
	}
	if capacity > t.groupSize()*3/2+keptSlack {
		clear(e.buffers) // the columns that were large need not be so again
	}
	g.Sorted, g.Length, e.rows = e.order.holds, e.pages.written, 0
	return g.write(e.out)
}

func (e *Encoder) draft(d *draftChunk, leaf *node, b *buffer) (err error) {
	c := &e.converter
	c.table = e.table
	var respelled bool
	d.Survey, d.Padded, respelled = c.survey(b, leaf.typ)
	d.Comma = b.mark == decimal.Comma
	typ := d.Survey.choose(leaf.typ)
	values, err := c.convert(b, leaf, typ)
	if err != nil {
		return err
	}
	e.order.check(values)
	if d.Values, err = e.pages.writeChunk(leaf, values, untried); err != nil || !respelled || typ.Kind == job.KindString {
		return err
	}
	if values, err = c.convert(b, leaf, stringType); err != nil {
		return err
	}
	text, err := e.pages.writeChunk(leaf, values, storing)
	d.Text = &text
	return err
}
