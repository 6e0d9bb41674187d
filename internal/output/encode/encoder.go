// Package encode turns rows into CSV, TSV, JSON, an aligned table or a chart,
// and compresses them. It knows nothing of where the bytes go.
package encode

import (
	"cmp"
	"strings"
	"time"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
	"mrx/internal/value/timestamp"
)

// Style says how rows are written.
type Style struct {
	Format   job.Format // CSV, TSV, JSONL, JSON or Table
	Sep      string     // of CSV; a comma if empty
	Names    []string   // one for each column
	LoneText bool       // a lone column made from text input, which TSV does not escape
	// Formatted says that the first vector holds the first few columns, already in the Format.
	Formatted bool
	// Keys is the number of leading columns that are a group's key. JSON's null
	// is its own text there; as a value it is missing, and prints as nothing.
	Keys int
	Zone *time.Location // of times; nil for UTC
}

// Encoder writes rows in one Style. It is for one goroutine.
type Encoder struct {
	format job.Format
	names  []string
	zone   *time.Location
	// sep is the separator's first byte. Quoting each cell that holds it also
	// keeps a cell's end from running into a separator of several bytes.
	sep     byte
	sepRest string
	// firstValue is the first column that is not part of a key.
	firstValue int
	// special holds the bytes that make CSV quote a cell or TSV escape it.
	special   byteSet
	formatted bool // see Style
	// verbatim is set when no text is escaped.
	verbatim bool
	// sepInNumbers is set when a number or a time can hold the separator.
	sepInNumbers bool
	// keys holds what precedes each JSON value: {"a": and then ,"b":
	keys []string
	// unchecked is set once JSON has been written that may not be ASCII.
	unchecked bool
	long      longRow
	batch     batchWriter
}

// NewEncoder returns an Encoder for the style.
func NewEncoder(style Style) *Encoder {
	e := &Encoder{format: style.Format, names: style.Names, sep: '\t', firstValue: style.Keys, formatted: style.Formatted, zone: style.Zone}
	switch style.Format {
	case job.CSV:
		sep := cmp.Or(style.Sep, ",")
		e.sep, e.sepRest = sep[0], sep[1:]
		e.special = newByteSet(e.sep, '"')
		e.sepInNumbers = strings.IndexByte("0123456789+-.:TZ", e.sep) >= 0
	case job.JSONL, job.JSON:
		e.format = job.JSONL // an array writer adds the rest
		lead := byte('{')
		for _, name := range distinctNames(style.Names) {
			e.keys = append(e.keys, string(jsonscan.AppendString([]byte{lead}, name))+":")
			lead = ','
		}
	case job.Table:
	default:
		e.format = job.TSV
		e.special = newByteSet('\t', '\t')
		e.verbatim = style.LoneText && len(style.Names) <= 1
	}
	return e
}

// AppendHeader appends the row of names. JSON lines have none.
func (e *Encoder) AppendHeader(dst []byte) []byte {
	if e.format == job.JSONL || len(e.names) == 0 {
		return dst
	}
	cols := make([]*column.Vector, len(e.names))
	for i := range cols {
		cols[i] = &column.Vector{Text: e.names[i : i+1]}
	}
	header := *e
	header.formatted = false
	return header.AppendRows(dst, cols, 0, 1)
}

// AppendRows appends the rows from from up to to, each with its line end. It
// may overwrite dst's spare capacity beyond what it returns.
func (e *Encoder) AppendRows(dst []byte, cols []*column.Vector, from, to int) []byte {
	if e.suitsBatch(cols, from, to) {
		return e.appendBatch(dst, cols, from, to)
	}
	return e.appendSingly(dst, cols, from, to)
}

// appendSingly is AppendRows a cell at a time.
func (e *Encoder) appendSingly(dst []byte, cols []*column.Vector, from, to int) []byte {
	if e.format.Delimited() && !e.sepInNumbers && e.sepRest == "" && len(cols) > 0 {
		return e.appendDelimited(dst, cols, from, to)
	}
	for row := from; row < to; row++ {
		start := len(dst)
		for i, v := range cols {
			dst = e.appendCell(e.appendLead(dst, i), i, v, row)
		}
		dst = e.appendEnd(dst, len(dst) == start)
	}
	return dst
}

// appendDelimited is appendSingly for CSV and TSV, with the usual cells in line.
func (e *Encoder) appendDelimited(dst []byte, cols []*column.Vector, from, to int) []byte {
	var formatted []string
	if e.formatted {
		formatted, cols = cols[0].Text, cols[1:]
	}
	for row := from; row < to; row++ {
		start := len(dst)
		if formatted != nil {
			dst = append(append(dst, formatted[row]...), e.sep)
		}
		for i, v := range cols {
			switch v.Type {
			case column.Number:
				dst = v.Num[row].Append(dst)
			case column.Time:
				dst = timestamp.Append(dst, v.Num[row], e.zone)
			case column.Mixed:
				dst = e.appendText(dst, e.cellText(i, v, row))
			default:
				s := v.Text[row]
				if w := word.Load(s); len(s) <= 8 && e.special.marks(w) == 0 {
					dst = appendWord(dst, w, len(s))
				} else {
					dst = e.appendText(dst, s)
				}
			}
			dst = append(dst, e.sep)
		}
		if last := len(dst) - 1; last > start {
			dst[last] = '\n'
		} else {
			dst = e.appendEnd(dst[:start], true)
		}
	}
	return dst
}

// appendLead appends what stands before the cell of column i.
func (e *Encoder) appendLead(dst []byte, i int) []byte {
	switch {
	case e.format == job.JSONL:
		return append(dst, e.keys[i]...)
	case i > 0:
		return append(append(dst, e.sep), e.sepRest...)
	}
	return dst
}

// appendEnd ends a row, which is blank if it has no bytes so far.
func (e *Encoder) appendEnd(dst []byte, blank bool) []byte {
	switch {
	case e.format == job.JSONL && blank:
		return append(dst, "{}\n"...)
	case e.format == job.JSONL:
		return append(dst, "}\n"...)
	case e.format == job.CSV && blank:
		// Readers pass over a blank line.
		return append(dst, "\"\"\n"...)
	}
	return append(dst, '\n')
}

func (e *Encoder) appendCell(dst []byte, i int, v *column.Vector, row int) []byte {
	switch {
	case e.format == job.JSONL:
		return e.appendJSON(dst, v, row)
	case e.formatted && i == 0:
		return append(dst, v.Text[row]...)
	case !v.Type.Numeric():
		return e.appendText(dst, e.cellText(i, v, row))
	}
	start := len(dst)
	dst = e.appendNumeric(dst, v.Type, v.Num[row])
	if e.sepInNumbers {
		return e.appendText(dst[:start], string(dst[start:]))
	}
	return dst
}

// cellText is a text value of column i, for any format but JSON.
func (e *Encoder) cellText(i int, v *column.Vector, row int) string {
	if s := v.Text[row]; s != "null" || i < e.firstValue || v.Tag(row) != column.Literal {
		return s
	}
	return ""
}

// appendText appends a cell of any format but JSON.
func (e *Encoder) appendText(dst []byte, s string) []byte {
	switch {
	case e.format == job.Table:
		return appendVisible(dst, s)
	case e.verbatim || !e.special.occursIn(s):
		return append(dst, s...)
	case e.format == job.CSV:
		return append(appendDoubledQuotes(append(dst, '"'), s), '"')
	}
	return AppendEscapedTSV(dst, s)
}

func (e *Encoder) appendNumeric(dst []byte, t column.Type, n decimal.Num) []byte {
	if t == column.Time {
		return timestamp.Append(dst, n, e.zone)
	}
	return n.Append(dst)
}

func (e *Encoder) appendJSON(dst []byte, v *column.Vector, row int) []byte {
	if v.Type.Numeric() {
		switch n := v.Num[row]; {
		case n.Missing():
			return append(dst, "null"...)
		case n.Infinite():
			return append(n.Append(append(dst, '"')), '"')
		case v.Type == column.Time:
			return append(timestamp.Append(append(dst, '"'), n, e.zone), '"')
		default:
			return n.Append(dst)
		}
	}
	switch s, tag := v.Text[row], v.Tag(row); {
	case tag == column.Absent:
		return append(dst, "null"...)
	case tag == column.Literal && v.Type == column.Mixed:
		e.unchecked = e.unchecked || strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[")
		return append(dst, s...)
	case jsonscan.IsPlainASCII(s):
		return append(append(append(dst, '"'), s...), '"')
	default:
		e.unchecked = true
		return jsonscan.AppendString(dst, s)
	}
}

// Check refuses the rows appended since the last call if they are JSON that is
// not UTF-8. It need not read them if they were all plain ASCII.
func (e *Encoder) Check(rows []byte) error {
	if !e.unchecked {
		return nil
	}
	e.unchecked = false
	return CheckUTF8(word.String(rows))
}
