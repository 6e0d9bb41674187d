package encode

import (
	"bufio"
	"bytes"
	"io"

	"github.com/mattn/go-runewidth"

	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

const (
	// The columns are measured on sampleRows rows, or as many as sampleBytes hold.
	sampleRows  = 1000
	sampleBytes = 512 << 10
	// A cell of more than longestAligned bytes does not widen its column.
	longestAligned = 1024
	columnGap      = 2
)

// tableColumn is what the sample says about one column.
type tableColumn struct {
	width int
	// numbers and text say what stands below the first row, which may be a header.
	numbers, text bool
}

// tableWriter reads what a Table Encoder writes: cells free of control
// characters, each ended by a tab or LF.
type tableWriter struct {
	out *bufio.Writer
	// ruler is not the library's default one, which depends on the locale.
	ruler runewidth.Condition

	sample   []byte
	measured bool
	rows     int // in sample
	columns  []tableColumn

	cell     []byte // the current cell, as far as it has not been written
	overlong bool   // the current cell is passed on as it comes
	index    int    // its column
	owed     int    // blanks to write if more text follows on the line
}

// NewTableWriter returns a writer that aligns the rows of a Table Encoder,
// however they are cut into writes. The first rows settle each column's width,
// and whether it holds numbers, which stand on the right. Close writes what is
// held back and leaves w open.
func NewTableWriter(w io.Writer) io.WriteCloser {
	return &tableWriter{out: bufio.NewWriterSize(w, 32<<10), ruler: runewidth.Condition{StrictEmojiNeutral: true}}
}

func (t *tableWriter) Write(p []byte) (int, error) {
	rest := p
	if !t.measured {
		n := min(len(p), sampleBytes-len(t.sample))
		t.sample, rest = append(t.sample, p[:n]...), p[n:]
		t.rows += bytes.Count(p[:n], []byte{'\n'})
		if t.rows < sampleRows && len(rest) == 0 {
			return len(p), nil
		}
		t.measure()
	}
	t.align(rest)
	// A bufio.Writer keeps its first error, and gives it even for an empty write.
	if _, err := t.out.Write(nil); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (t *tableWriter) Close() error {
	if !t.measured {
		t.measure()
	}
	t.endCell()
	return t.out.Flush()
}

// measure settles the columns and writes the sample.
func (t *tableWriter) measure() {
	row := 0
	for line := range bytes.Lines(t.sample) {
		line, whole := bytes.CutSuffix(line, []byte{'\n'})
		if !whole || row == sampleRows {
			break
		}
		for i, cell := range bytes.Split(line, []byte{'\t'}) {
			if i == len(t.columns) {
				t.columns = append(t.columns, tableColumn{})
			}
			t.measureCell(&t.columns[i], word.String(cell), row)
		}
		row++
	}
	t.align(t.sample)
	t.sample, t.measured = nil, true
}

func (t *tableWriter) measureCell(c *tableColumn, cell string, row int) {
	if len(cell) > longestAligned {
		return
	}
	c.width = max(c.width, t.ruler.StringWidth(cell))
	if row == 0 || c.text {
		return
	}
	switch _, status := decimal.Parse(cell, decimal.Unknown); status {
	case decimal.Missing:
	case decimal.NotNumber:
		c.text = true
	default:
		c.numbers = true
	}
}

func (t *tableWriter) align(p []byte) {
	for {
		end := bytes.IndexAny(p, "\t\n")
		if end < 0 {
			t.extendCell(p)
			return
		}
		t.extendCell(p[:end])
		t.endCell()
		if p[end] == '\n' {
			t.index, t.owed = 0, 0
			t.write(p[end : end+1])
		}
		p = p[end+1:]
	}
}

func (t *tableWriter) extendCell(p []byte) {
	if !t.overlong && len(t.cell)+len(p) <= longestAligned {
		t.cell = append(t.cell, p...)
		return
	}
	t.write(t.cell)
	t.write(p)
	t.cell, t.overlong = t.cell[:0], true
}

func (t *tableWriter) endCell() {
	var before, after int
	if t.index < len(t.columns) && !t.overlong {
		c := t.columns[t.index]
		after = max(0, c.width-t.ruler.StringWidth(word.String(t.cell)))
		if c.numbers && !c.text {
			before, after = after, 0
		}
	}
	t.owed += before
	t.write(t.cell)
	t.owed += after + columnGap
	t.cell, t.overlong = t.cell[:0], false
	t.index++
}

// write leaves its errors in t.out, for Write and Close to report.
func (t *tableWriter) write(text []byte) {
	if len(text) == 0 {
		return
	}
	for ; t.owed > 0; t.owed-- {
		_ = t.out.WriteByte(' ')
	}
	_, _ = t.out.Write(text)
}
