package sortkey

import (
	"fmt"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// In a Group key, a number read from text is followed by one of these, which says
// how that text compares with the number's plain form. Unless it is that form,
// the text follows.
const (
	belowPlain = iota
	plain
	abovePlain
)

// Encoder makes the keys of whole vectors. Its results are valid until its next call.
type Encoder struct {
	// Mark applies to all text but JSON's own numbers, which always have a point.
	Mark decimal.Mark
	// Zone is that of times which have none, or nil for UTC.
	Zone *time.Location
	// Missing keeps a marker such as -999 from being ordered as a number, in an Order key.
	Missing *decimal.Markers

	buffer  []byte
	printed []byte
	keys    []string
	faults  []column.Fault

	// The rows from the current one up to parsedTo are plain numbers, held in parsed.
	parsed   []decimal.Num
	parsedTo int
}

// start sizes the keys for v, and returns an empty buffer that is likely to hold
// them. If it does not, the earlier keys stay valid in the outgrown one.
func (e *Encoder) start(v *column.Vector) []byte {
	e.keys, e.parsedTo = column.Resize(e.keys, v.Len()), 0
	size := 12 * (len(e.keys) + 1)
	if !v.Type.Numeric() {
		for _, s := range v.Text {
			size += len(s)
		}
	}
	// A buffer that is far too large goes, or each column would keep room for its longest value.
	if size > cap(e.buffer) || cap(e.buffer) > max(32<<10, 8*size) {
		return make([]byte, 0, size+min(size/4, 64<<10))
	}
	return e.buffer[:0]
}

// Order returns the keys of an order that the user asked for, in which equal
// values have equal keys. A doubtful number or date is a fault, and is keyed as text.
func (e *Encoder) Order(v *column.Vector, desc bool) (keys []string, faults []column.Fault) {
	if v.Type.Numeric() {
		return e.numbers(v, desc), nil
	}
	buffer := e.start(v)
	e.faults = e.faults[:0]
	for row := 0; row < len(v.Text); row++ {
		if v.Type != column.Natural && startsWord(v.Text[row]) {
			var words int
			buffer, words = appendWords(buffer, e.keys[row:], v.Text[row:], desc, false)
			row += words
			if row == len(v.Text) {
				break
			}
		}
		if s := v.Text[row]; len(s) >= dateLen && s[4] == '-' && e.Zone == nil && v.Type != column.Natural && v.Type != column.Bytes {
			var times int
			buffer, times = appendUsualTimes(buffer, e.keys[row:], v.Text[row:], desc)
			row += times
			if row == len(v.Text) {
				break
			}
		}
		s, start := v.Text[row], len(buffer)
		switch {
		case s == "" || s == "null" && isLiteral(v, row):
			buffer = append(buffer, classEmpty)
		case v.Type == column.Natural:
			buffer = appendNatural(append(buffer, classText), s)
		case v.Type != column.Bytes && e.mayBeTime(s):
			buffer = e.appendTime(buffer, s, row)
		case v.Type == column.Bytes || surelyText(s) && !timestamp.Doubtful(s):
			buffer = AppendBytes(append(buffer, classText), s)
		case e.Missing == nil && e.parseAhead(v, row):
			buffer = appendNumbers(buffer, e.keys[row:e.parsedTo], e.parsed[row:], desc)
			row = e.parsedTo - 1
			continue
		default:
			buffer = e.appendChecked(buffer, s, row, e.markOf(v, row))
		}
		if desc {
			reverse(buffer[start:])
		}
		e.keys[row] = word.String(buffer[start:])
	}
	e.buffer = buffer
	return e.keys, e.faults
}

// surelyText spares words and ISO dates the attempt to read them as numbers.
func surelyText(s string) bool {
	return !decimal.CanStart(s[0]) || len(s) > 7 && s[4] == '-' && s[7] == '-' && s[5]-'0' <= 9
}

// mayBeTime is false for a plain date in UTC, which is its own key.
func (e *Encoder) mayBeTime(s string) bool {
	return timestamp.StartsWithYear(s) && (e.Zone != nil || len(s) > len("2024-03-01") || s[4] != '-') || timestamp.MayBeUnsortedClock(s)
}

// appendTime appends the Order key of a text that may be a time.
func (e *Encoder) appendTime(dst []byte, s string, row int) []byte {
	if key, ok := timestamp.AppendSortable(append(dst, classText), s, e.Zone); ok {
		return append(key, terminator)
	}
	return e.appendChecked(dst, s, row, e.Mark)
}

// appendTimeAsWritten appends the Group key of a text that may be a time.
func (e *Encoder) appendTimeAsWritten(dst []byte, s string) []byte {
	key, ok := timestamp.AppendSortable(append(dst, classText), s, e.Zone)
	switch {
	case !ok:
		return e.appendNumberOrText(dst, s, e.Mark)
	case word.String(key[len(dst)+1:]) == s:
		return append(key, terminator)
	}
	return AppendBytes(append(key, escape, written), s)
}

// IsNumber reports whether an Order key is that of a number.
func IsNumber(key string) bool { return key[0] < classText }

// reverse turns a key into that of descending order, within its class.
func reverse(key []byte) {
	switch key[0] {
	case classEmpty, classZero:
	case classText:
		Invert(key[1:])
	default:
		Invert(key) // gives the key of the number's negative
	}
}

// appendChecked appends the Order key of a text that may be a number, or doubtful.
func (e *Encoder) appendChecked(dst []byte, s string, row int, mark decimal.Mark) []byte {
	n, status := e.Missing.Parse(s, mark)
	if status == decimal.OK {
		return AppendNumber(dst, n)
	}
	if status == decimal.Doubtful || status == decimal.TooLarge && !decimal.IsLongID(s) || timestamp.Doubtful(s) {
		e.faults = append(e.faults, column.Fault{Row: row, Err: doubt(s, status)})
	}
	return AppendBytes(append(dst, classText), s)
}

func doubt(s string, status decimal.Status) error {
	switch status {
	case decimal.Doubtful:
		return fmt.Errorf("%w, or order by bytes with text(x)", decimal.Explain(s, status))
	case decimal.TooLarge:
		return decimal.Explain(s, status)
	}
	return fmt.Errorf(`the date %s does not sort by time as it is written; order by time(x), `+
		`with a format such as time(x, "%%m/%%d/%%Y") if need be, or by bytes with text(x)`, hint.Value(s))
}

// Group returns keys in the same order that are equal only for the same bytes,
// and the same tag if v is Mixed. What is doubtful is text. A Decoder reads them.
func (e *Encoder) Group(v *column.Vector) []string {
	if v.Type.Numeric() {
		return e.numbers(v, false)
	}
	buffer := e.start(v)
	for row := 0; row < len(v.Text); row++ {
		if len(v.Text[row]) <= vectorText && v.Type != column.Natural && row >= e.parsedTo {
			buffer, row = e.appendUsualKeys(buffer, v, row)
			if row == len(v.Text) {
				break
			}
		}
		s, start := v.Text[row], len(buffer)
		switch {
		case s == "":
			buffer = append(buffer, classEmpty)
		case v.Type == column.Natural:
			buffer = AppendBytes(appendNatural(append(buffer, classText), s), s)
		case v.Type != column.Bytes && e.mayBeTime(s):
			buffer = e.appendTimeAsWritten(buffer, s)
		case v.Type == column.Bytes || surelyText(s):
			buffer = AppendBytes(append(buffer, classText), s)
		case (row < e.parsedTo || e.parseAhead(v, row)) && isPlainForm(s, e.parsed[row], e.Mark):
			buffer = append(AppendNumber(buffer, e.parsed[row]), plain)
		default:
			buffer = e.appendNumberOrText(buffer, s, e.markOf(v, row))
		}
		if v.Type == column.Mixed {
			buffer = append(buffer, byte(v.Tag(row)))
		}
		e.keys[row] = word.String(buffer[start:])
	}
	e.buffer = buffer
	return e.keys
}

// AppendAbsent appends the Group key of no value of type t.
func AppendAbsent(dst []byte, t column.Type) []byte {
	if t == column.Mixed {
		return append(dst, classEmpty, byte(column.Absent))
	}
	return append(dst, classEmpty)
}

func (e *Encoder) appendNumberOrText(dst []byte, s string, mark decimal.Mark) []byte {
	n, _ := decimal.Parse(s, mark)
	if n.Missing() {
		return AppendBytes(append(dst, classText), s)
	}
	e.printed = n.Append(e.printed[:0])
	relation := byte(plain + strings.Compare(s, word.String(e.printed)))
	if dst = append(AppendNumber(dst, n), relation); relation == plain {
		return dst
	}
	return AppendBytes(dst, s)
}

// isPlainForm recognises most texts that are just what their number prints as.
// n is what ParseRun made of s.
func isPlainForm(s string, n decimal.Num, mark decimal.Mark) bool {
	coef, scale, _ := n.Small()
	if coef < 0 {
		s = s[1:]
	}
	if scale == 0 {
		return s[0] > '0' && s[len(s)-1] >= '0' || s == "0"
	}
	return mark != decimal.Comma && s[len(s)-1] > '0' && (s[0] > '0' || s[0] == '0' && s[1] == '.')
}

func (e *Encoder) numbers(v *column.Vector, desc bool) []string {
	buffer := e.start(v)
	e.buffer = appendNumbers(buffer, e.keys, v.Num, desc)
	return e.keys
}

// parseAhead parses the run of plain numbers that starts at row, and reports whether there is one.
func (e *Encoder) parseAhead(v *column.Vector, row int) bool {
	if e.Mark == decimal.Comma && (v.Type == column.Mixed || v.Type == column.Pointed) {
		return false // markOf knows the mark
	}
	e.parsed = column.Resize(e.parsed, len(v.Text))
	e.parsedTo = row + decimal.ParseRun(e.parsed[row:], v.Text[row:], e.Mark)
	return e.parsedTo > row
}

func isLiteral(v *column.Vector, row int) bool {
	return v.Type == column.Mixed && v.Tag(row) == column.Literal
}

func (e *Encoder) markOf(v *column.Vector, row int) decimal.Mark {
	if e.Mark == decimal.Comma && (v.Type == column.Pointed || isLiteral(v, row)) {
		return decimal.Point
	}
	return e.Mark
}
