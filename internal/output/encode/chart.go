package encode

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/decimal"
)

const (
	// A chart is scaled to its largest number, so all its rows are held.
	maxChartRows  = 10_000
	maxChartBytes = 1 << 20
	minBarCells   = 8
	minLabelCells = 8
)

// chartWriter reads what a Table Encoder writes.
type chartWriter struct {
	w     io.Writer
	width int
	// ruler is not the library's default one, which depends on the locale.
	ruler   runewidth.Condition
	headers int // 0 or 1

	text []byte
	rows int
	err  error
}

type chartRow struct {
	labels []string
	figure string
	value  decimal.Num
}

// NewChartWriter returns a writer that draws the rows of a Table Encoder as
// bars, in lines of width columns. The last cell of a row is its number and the
// others are its label; header says that the first row names them. Nothing is
// drawn before Close, which leaves w open.
func NewChartWriter(w io.Writer, width int, header bool) io.WriteCloser {
	c := &chartWriter{w: w, width: width, ruler: runewidth.Condition{StrictEmojiNeutral: true}}
	if header {
		c.headers = 1
	}
	return c
}

func (c *chartWriter) Write(p []byte) (int, error) {
	c.rows += bytes.Count(p, []byte{'\n'})
	if c.rows > maxChartRows+c.headers || len(c.text)+len(p) > maxChartBytes {
		c.err = fmt.Errorf("--to chart draws at most %d rows and %d MiB of text; use --limit, a coarser key or --to table",
			maxChartRows, maxChartBytes>>20)
	}
	if c.err != nil {
		return 0, c.err
	}
	c.text = append(c.text, p...)
	return len(p), nil
}

func (c *chartWriter) Close() error {
	if c.err != nil {
		return c.err
	}
	rows, err := c.parse()
	if err != nil {
		return err
	}
	labelWidths, figureWidth, barCells := c.layout(rows)
	scale := newBarScale(rows, barCells)
	out := bufio.NewWriter(c.w)
	for _, row := range rows {
		var line strings.Builder
		for i, width := range labelWidths {
			var label string
			if i < len(row.labels) {
				label = c.ruler.Truncate(row.labels[i], width, "…")
			}
			line.WriteString(c.ruler.FillRight(label, width+columnGap))
		}
		line.WriteString(c.ruler.FillLeft(row.figure, figureWidth) + " " + scale.bar(row.value))
		_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush reports the error
	}
	return out.Flush()
}

func (c *chartWriter) parse() ([]chartRow, error) {
	rows := make([]chartRow, 0, c.rows)
	for line := range strings.Lines(word.String(c.text)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		row := chartRow{labels: cells[:len(cells)-1], figure: cells[len(cells)-1]}
		if len(rows) >= c.headers {
			value, status := decimal.Parse(row.figure, decimal.Unknown)
			if status == decimal.OK && value.Infinite() {
				status = decimal.NotNumber // it has no bar
			}
			switch status {
			case decimal.OK, decimal.Missing:
				row.value = value
			case decimal.NotNumber:
				return nil, fmt.Errorf("--to chart needs a number in the last column, but row %d has %s; "+
					"end the row with one, as --reduce count does", len(rows)+1-c.headers, hint.Value(row.figure))
			case decimal.Doubtful:
				return nil, fmt.Errorf("--to chart: %s has two readings; use num() on it, with --decimal-comma or --decimal-point",
					hint.Value(row.figure))
			case decimal.TooLarge:
				return nil, fmt.Errorf("--to chart: %w", decimal.Explain(row.figure, status))
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// layout shares the width out. Labels are cut, the widest first, to leave the
// bars a third of it. Numbers are never cut.
func (c *chartWriter) layout(rows []chartRow) (labels []int, figure, bars int) {
	for _, row := range rows {
		for i, label := range row.labels {
			if i == len(labels) {
				labels = append(labels, 0)
			}
			labels[i] = max(labels[i], c.ruler.StringWidth(label))
		}
		figure = max(figure, c.ruler.StringWidth(row.figure))
	}
	for limit := c.width; ; limit-- {
		bars = c.width - figure - 1
		for i := range labels {
			labels[i] = min(labels[i], max(limit, minLabelCells))
			bars -= labels[i] + columnGap
		}
		if bars >= c.width/3 || limit <= minLabelCells {
			return labels, figure, max(bars, minBarCells)
		}
	}
}

// barScale turns numbers into bars on either side of zero.
type barScale struct {
	span  decimal.Num // from the least number, or zero, to the greatest
	cells int         // that span covers
	left  int         // cells to the left of the axis, which is drawn only if there are any
}

func newBarScale(rows []chartRow, cells int) barScale {
	least, greatest := decimal.Int(0), decimal.Int(0)
	for _, row := range rows {
		switch {
		case row.value.Missing():
		case decimal.Cmp(row.value, least) < 0:
			least = row.value
		case decimal.Cmp(row.value, greatest) > 0:
			greatest = row.value
		}
	}
	s := barScale{span: decimal.Sub(greatest, least), cells: cells}
	if least.Sign() < 0 {
		s.cells -= 2 // for the axis, and for both sides ending within a cell
		s.left = (s.eighths(least) + 7) / 8
	}
	return s
}

// eighths measures a number other than zero, so that even the smallest shows.
func (s barScale) eighths(n decimal.Num) int {
	length, _ := decimal.Quo(decimal.Mul(n.Abs(), decimal.Int(int64(8*s.cells))), s.span).Round(0).Int64()
	return max(int(length), 1)
}

func (s barScale) bar(n decimal.Num) string {
	if n.Missing() {
		return ""
	}
	var left, right string
	switch n.Sign() {
	case 1:
		length := s.eighths(n)
		right = strings.Repeat("█", length/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[length%8]
	case -1:
		// Of the blocks that lean right, fonts have only the eighth and the half.
		length := s.eighths(n)
		left = [...]string{"", "▕", "▕", "▐", "▐", "▐", "▐", "█"}[length%8] + strings.Repeat("█", length/8)
	}
	if s.left == 0 {
		return right
	}
	return strings.Repeat(" ", s.left-utf8.RuneCountInString(left)) + left + "│" + right
}
