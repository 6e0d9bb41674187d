package linetime

import (
	"strings"

	"mrx/internal/base/word"
)

// Place is where in a line a stamp stands, and how it is spelled. The zero Place is none.
type Place struct {
	kind placeKind
	// index counts the fields before the stamp, or is the rank of its key or the number of its column.
	index    uint8
	spelling spelling
	// opener is the bracket before the stamp, or the separator of a table's cells.
	opener byte
}

type placeKind uint8

const (
	inField placeKind = iota + 1
	afterJSONKey
	afterKey
	inColumn
)

// admits reports whether a stamp at another place is surely one of the same log.
func (p Place) admits(other Place) bool {
	if p.spelling == yearFirst && other.spelling == detailed {
		other.spelling = yearFirst
	}
	return p == other
}

// Code returns a number that PlaceOf turns back.
func (p Place) Code() uint32 {
	return uint32(p.kind) | uint32(p.index)<<8 | uint32(p.spelling)<<16 | uint32(p.opener)<<24
}

// PlaceOf undoes Code.
func PlaceOf(code uint32) Place {
	return Place{placeKind(code), uint8(code >> 8), spelling(code >> 16), byte(code >> 24)}
}

// evidence is how well one line shows that a time in it is its stamp.
type evidence uint8

const (
	// evident is a time that has nothing before it but a level and the like, or a key that says what it is.
	evident evidence = iota
	// likely is an epoch, or a time after names and numbers. Other lines must agree.
	likely
	// possible is a time after a plain word, which may be a host or the start of a message.
	possible
)

// stamp is a time in a line, not yet read. Its size is 0 if there is none.
type stamp struct {
	form
	place    Place
	evidence evidence
	start    int32
}

func (s stamp) in(line string) string { return line[s.start:][:s.size] }

func newStamp(start int, f form, place Place, e evidence) stamp {
	place.spelling = f.spelling
	return stamp{f, place, e, int32(start)}
}

const (
	// reach is how far into a line a stamp may start, unless it has a key.
	reach = 512
	// mostFields is the most fields before a stamp, and mostBeforeEpoch before one that is only a number.
	mostFields, mostBeforeEpoch = 7, 3
)

// locator finds stamps on one goroutine.
type locator struct {
	// expected is the place of the log's stamps, if that is known.
	expected Place

	seen     []byte
	seenForm form
	zones    map[string]bool
}

// formAt is measure, but spares the work where the text is that of the last time.
func (l *locator) formAt(text string) form {
	const lookahead = 12 // more than measure looks past a time
	if !mayStart(text) {
		return form{}
	}
	if seen := len(l.seen); seen > 0 && len(text) >= seen && text[:seen] == string(l.seen) {
		return l.seenForm
	}
	f := l.measure(text)
	if end := int(f.size) + lookahead; f.size > 0 && end <= len(text) {
		l.seen, l.seenForm = append(l.seen[:0], text[:end]...), f
	}
	return f
}

// locate returns the one time in a line that may be its stamp.
func (l *locator) locate(line string) stamp {
	if l.expected.kind == inColumn {
		return l.inCell(line, l.expected.opener, int(l.expected.index))
	}
	at := skipLabel(line)
	if at == len(line) {
		return stamp{}
	}
	if line[at] == ' ' || line[at] == '\t' {
		// An indented line continues another, unless it is only its level or its JSON that is padded.
		at = skipBlanks(line, at)
		if !isLevel(line[at:fieldEnd(line, at)]) && (at > 1 || !strings.HasPrefix(line[at:], `{"`)) {
			return stamp{}
		}
	}
	return l.inFields(line, at)
}

// skipLabel passes a byte order mark, and the labels of logs that give the time a line of its own.
func skipLabel(line string) int {
	if line == "" || line[0] != 0xef && line[0] != '#' && line[0] != 'S' && line[0] != 'E' {
		return 0
	}
	for _, label := range [...]string{"\ufeff", "# Time: ", "Start-Date: ", "End-Date: "} {
		if strings.HasPrefix(line, label) {
			return len(label)
		}
	}
	return 0
}

// inFields looks at the leading fields of a line, until they turn into a message.
func (l *locator) inFields(line string, at int) stamp {
	words, sure := 0, evident
	for field := 0; field <= mostFields && at < min(len(line), reach); field++ {
		if at = skipColours(line, at); at == len(line) {
			break
		}
		start, opener := at, byte(0)
		switch c := line[at]; c {
		case '{':
			if words > 0 {
				return stamp{}
			}
			return l.inJSON(line, at)
		case '[', '(', '"', '<', '*':
			start, opener = skipWeekday(line, skipColours(line, at+1)), c
		}
		f := l.formAt(line[start:])
		if f.size == 0 && sure == evident {
			var skipped int
			skipped, f = measureTerse(line[start:])
			start += skipped
		}
		if f.size > 0 {
			return judge(line, newStamp(start, f, Place{kind: inField, index: uint8(field), opener: opener}, sure), words)
		}
		end := fieldEnd(line, at)
		switch class := classify(line, at, end); {
		case class == pair && words == 0:
			return l.inPairs(line, at)
		case class == pair, class == quotation:
			return stamp{}
		case class == plainWord:
			words, sure = words+1, possible
		case class == name:
			sure = max(sure, likely)
		case class == weekday:
			field-- // it is part of the stamp
		}
		at = skipBlanks(line, end)
	}
	return stamp{}
}

// judge weighs a time that stands in a leading field, after some plain words.
func judge(line string, s stamp, words int) stamp {
	first, rest := s.place.index == 0, line[int(s.start)+int(s.size):]
	switch {
	case s.place.opener == '[' && s.spelling == yearLater && line[int(s.start)+2] == '/' && (words <= 2 || strings.HasPrefix(rest, `] "`)):
		s.evidence = evident // a web log's, after a host and a user
	case words > 1, s.spelling == dayOnly && !first, s.spelling == epoch && s.place.index > mostBeforeEpoch:
		return stamp{}
	case s.spelling == epoch:
		s.evidence = max(s.evidence, likely)
	}
	if s.evidence == evident {
		s.place.index = min(s.place.index, 1) // a level may or may not have a thread beside it
	}
	return s
}

// class is what a field before a stamp may be.
type class uint8

const (
	mark class = iota // a level, or something in brackets
	weekday
	name // or a number
	plainWord
	pair      // key=value
	quotation // or a comment
)

func classify(line string, at, end int) class {
	text := line[at:end]
	switch text[0] {
	case '[', '<':
		return mark
	case '"', '\'', '#':
		return quotation
	case '-':
		if len(text) == 1 {
			return mark
		}
	}
	letters := 0
	for letters < len(text) && (word.IsLetter(text[letters]) || text[letters] >= 0x80) {
		letters++
	}
	switch {
	case letters == 0 && word.IsDigit(text[0]):
		// RFC 5424's version follows its priority, and Redis writes 71:M.
		if at > 0 && line[at-1] == '>' || len(text) > 2 && text[len(text)-2] == ':' && word.IsLetter(text[len(text)-1]) {
			return mark
		}
		return name
	case letters < len(text) && strings.IndexByte(text, '=') > 0:
		return pair
	case skipWeekday(line, at) > at:
		return weekday
	case isLevel(text), strings.HasPrefix(strings.TrimLeft(line[end:], " "), "| "): // as Compose ends its prefix
		return mark
	case letters >= len(strings.TrimRight(text, ":,.")):
		return plainWord
	}
	return name
}

func isLevel(text string) bool {
	text = strings.TrimRight(text, ":,")
	var lower [len("information")]byte
	if len(text) > len(lower) {
		return false
	}
	for i := range len(text) {
		lower[i] = text[i] | 0x20
	}
	switch string(lower[:len(text)]) {
	case "trace", "debug", "info", "information", "notice", "warn", "warning", "error", "severe", "fatal", "crit", "critical", "alert",
		"emerg", "panic", "fine", "verbose", "log", "trc", "dbg", "inf", "wrn", "err", "stdout", "stderr":
		return true
	}
	return len(text) == 1 && strings.Contains("TDINWEF", text)
}

// endsField marks the bytes that end a field.
var endsField = [256]bool{' ': true, '\t': true, '|': true, '[': true, '\n': true, '\x1b': true}

// fieldEnd returns where the field that starts at at ends. One in brackets may have blanks.
func fieldEnd(line string, at int) int {
	if at == len(line) {
		return at
	}
	stop := min(len(line), at+reach)
	if c := line[at]; c == '[' || c == '<' {
		const toCloser = ']' - '[' // and '>' - '<'
		if n := strings.IndexByte(line[at:stop], c+toCloser); n > 0 {
			return at + n + 1
		}
	}
	for at++; at < stop && !endsField[line[at]]; {
		// Python's logging has a colon alone after the level.
		if at++; line[at-1] == ':' && at < stop && word.IsDigit(line[at]) && word.IsLetter(line[at-2]) && line[at-2] <= 'Z' {
			break
		}
	}
	return at
}

func skipBlanks(line string, at int) int {
	for at < len(line) && (line[at] == ' ' || line[at] == '\t' || line[at] == '|') {
		at++
	}
	return at
}

// skipColours passes a terminal's escape sequences, and the blanks after them.
func skipColours(line string, at int) int {
	for at < len(line) && line[at] == '\x1b' {
		const longest = len("\x1b[38;2;255;255;255m")
		n := strings.IndexByte(line[at:min(len(line), at+longest)], 'm')
		if n < 0 {
			break
		}
		at = skipBlanks(line, at+n+1)
	}
	return at
}

func skipWeekday(line string, at int) int {
	if len(line)-at < len("Mon, 1") {
		return at
	}
	switch line[at : at+3] {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		if line[at+3] == ' ' {
			return at + len("Mon ")
		} else if line[at+3:at+5] == ", " {
			return at + len("Mon, ")
		}
	}
	return at
}

// inCell returns the time that fills a cell of a table's row. A date may have its time of day in the next.
func (l *locator) inCell(line string, separator byte, column int) stamp {
	at := 0
	for range column {
		if at = cellEnd(line, at, separator) + 1; at >= len(line) {
			return stamp{}
		}
	}
	if at < len(line) && line[at] == '"' {
		at++
	}
	at = skipWeekday(line, at)
	f := l.formAt(line[at:])
	if end := at + int(f.size); f.size == 0 || end < len(line) && line[end] != separator && strings.IndexByte("\"\r\n", line[end]) < 0 {
		return stamp{}
	}
	// The cell is the place, however its time is spelled.
	return stamp{f, Place{kind: inColumn, index: uint8(column), opener: separator}, likely, int32(at)}
}

func cellEnd(line string, at int, separator byte) int {
	quotes := at < len(line) && line[at] == '"'
	for quoted := false; at < len(line) && (quoted || line[at] != separator); at++ {
		quoted = quoted != (quotes && line[at] == '"')
	}
	return at
}
