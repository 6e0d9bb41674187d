package linetime

import (
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/timestamp"
)

func isAlnum(c byte) bool { return word.IsDigit(c) || word.IsLetter(c) }

// shape walks over text that may be a time. A step that fails does not move.
type shape struct {
	text string
	at   int
}

func (s *shape) peek(ahead int) byte {
	if s.at+ahead < len(s.text) {
		return s.text[s.at+ahead]
	}
	return 0
}

func (s *shape) oneOf(set string) bool {
	for i := range len(set) {
		if s.peek(0) == set[i] {
			s.at++
			return true
		}
	}
	return false
}

func (s *shape) digitsAhead() (n int) {
	for rest := s.text[s.at:]; n < len(rest) && word.IsDigit(rest[n]); {
		n++
	}
	return n
}

func (s *shape) digits(fewest, most int) bool {
	n := s.digitsAhead()
	if n < fewest || n > most {
		return false
	}
	s.at += n
	return true
}

func (s *shape) letters() string {
	n := 0
	for word.IsLetter(s.peek(n)) {
		n++
	}
	return s.text[s.at : s.at+n]
}

func (s *shape) month() bool {
	var full string
	switch lower := [3]byte{s.peek(0) | 0x20, s.peek(1) | 0x20, s.peek(2) | 0x20}; string(lower[:]) {
	case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec":
		const names = "january february march april may june july august september october november december"
		full = names[strings.Index(names, string(lower[:])):]
	default:
		return false
	}
	name := s.letters()
	if len(name) < 3 || len(name) > len(full) || !strings.EqualFold(name, full[:len(name)]) {
		return false
	}
	s.at += len(name)
	return true
}

// here is a call so that it is evaluated before the steps that follow it.
func (s *shape) here() int { return s.at }

// try keeps the steps that led to ok, or goes back to from.
func (s *shape) try(from int, ok bool) bool {
	if !ok {
		s.at = from
	}
	return ok
}

// date passes 2024-03-01, 01/Mar/2024, 01.03.2024, Mar 1 and the like.
func (s *shape) date() (found, hasYear bool) {
	const separators = "-/."
	switch s.digitsAhead() {
	case 4:
		return s.digits(4, 4) && s.oneOf(separators) && (s.digits(1, 2) || s.month()) && s.oneOf(separators) && s.digits(1, 2), true
	case 1, 2:
		s.digits(1, 2)
		if s.try(s.here(), s.oneOf(separators) && s.digits(1, 2)) {
			return s.oneOf(separators) && s.digits(4, 4), true
		}
		found = s.oneOf(separators+" ") && s.month()
	case 0:
		found = s.month() && s.oneOf(" ") && (s.try(s.here(), s.oneOf(" ") && s.digits(1, 1)) || s.digits(1, 2))
	}
	return found, found && s.try(s.here(), (s.try(s.here(), s.oneOf(",") && s.oneOf(" ")) || s.oneOf(separators+" ")) && s.digits(4, 4))
}

func (s *shape) clock() bool {
	if !s.try(s.here(), s.oneOf(" ") && s.oneOf("-") && s.oneOf(" ")) && !s.oneOf("T :_,\t") {
		return false
	}
	if s.oneOf(" "); !s.digits(1, 2) || !s.oneOf(":") || !s.digits(2, 2) {
		return false
	}
	if s.try(s.here(), s.oneOf(":") && s.digits(2, 2)) {
		s.fraction()
	}
	s.try(s.here(), s.oneOf(" ") && s.oneOf("AaPp") && s.oneOf("Mm") && !isAlnum(s.peek(0)))
	return true
}

// fraction takes a comma for a decimal mark only where it cannot part two cells.
func (s *shape) fraction() {
	if !s.try(s.here(), s.oneOf(".") && s.digits(1, 18)) {
		s.try(s.here(), s.oneOf(",") && s.digitsAhead()%3 == 0 && s.digits(3, 9) && s.peek(0) != ',' && s.peek(0) > '\r')
	}
}

func (s *shape) offset() bool {
	return s.try(s.here(), s.oneOf("+-") && (s.digits(4, 4) || s.digits(2, 2) && s.oneOf(":") && s.digits(2, 2)))
}

func (l *locator) zone(s *shape) {
	if s.offset() || s.try(s.here(), s.oneOf("+-") && s.digits(2, 2)) || s.try(s.here(), s.oneOf("Zz") && !word.IsLetter(s.peek(0))) {
		return
	}
	from := s.at
	if s.oneOf(" "); s.offset() {
		return
	}
	// PostgreSQL writes +03 for a zone that has no name.
	if s.try(s.here(), s.oneOf("+-") && s.digits(2, 2) && (s.peek(0) == ',' || s.peek(0) == ' ' && s.peek(1) == '[')) {
		return
	}
	if name := s.letters(); s.try(from, l.isZone(name)) {
		if s.at += len(name); name == "GMT" || name == "UTC" {
			s.offset()
		}
	}
}

// isZone tells the name of a zone from a word such as POST. One that has no
// single meaning is a zone too: its time is not in UTC.
func (l *locator) isZone(name string) bool {
	switch name {
	case "AST", "ADT", "BST", "CDT", "CST", "IST", "KST", "MSK", "PST":
		return true
	}
	if len(name) < 3 || len(name) > 4 || name != "UTC" && name[len(name)-1] != 'T' {
		return false
	}
	known, seen := l.zones[name]
	if !seen {
		const remembered = 64
		if l.zones == nil || len(l.zones) == remembered {
			l.zones = map[string]bool{}
		}
		_, err := timestamp.Parse("2000-01-01 00:00 "+name, timestamp.Calendar{})
		known = err == nil
		l.zones[strings.Clone(name)] = known
	}
	return known
}

// mayStart turns most words away by their first bytes.
func mayStart(text string) bool {
	if len(text) < len("Mar 1 1:00") {
		return len(text) >= len("1.1.2024") && word.IsDigit(text[0])
	}
	if !word.IsDigit(text[0]) {
		switch text[0] | 0x20 {
		case 'j', 'f', 'm', 'a', 's', 'o', 'n', 'd':
			return true
		}
		return false
	}
	// A date does not start with three digits, and its year has four.
	for i := 1; i < 3; i++ {
		if !word.IsDigit(text[i]) {
			return !word.IsDigit(text[i+1]) || word.IsDigit(text[i+4]) && word.IsDigit(text[i+5]) && word.IsDigit(text[i+6])
		}
	}
	return word.IsDigit(text[3])
}

// spelling is a family of ways to write a time.
type spelling uint8

const (
	epoch     spelling = iota + 1
	dayOnly            // 2026-03-01
	yearFirst          // 2026-03-01 12:00:00
	detailed           // the same with a fraction or a zone, which the times in a dump of rows seldom have
	withT              // 2026-03-01T12:00:00
	yearLater          // 01/Mar/2026:12:00:00
	shortYear          // 260301 12:00:00, as MySQL had it
	twoKeys            // 2026-03-01 time=12:00:00
	// Those from here on have no year.
	monthName   // Mar  1 12:00:00
	monthNumber // 0301 12:00:00 as in klog, or 03-01 12:00:00 as in logcat
)

// form is the shape of a time: its length, which is 0 if there is none, and that of its date.
type form struct {
	size, date uint8
	spelling   spelling
}

func (f form) yearless() bool { return f.spelling >= monthName }

// measure returns the form of the time at the front of text.
func (l *locator) measure(text string) form {
	s := shape{text: text}
	digits := s.digitsAhead()
	switch {
	case digits == 8:
		if !s.digits(8, 8) || !s.oneOf("T") || !s.digits(6, 6) {
			return form{}
		}
		s.fraction()
		l.zone(&s)
		return form{uint8(s.at), 8, withT}
	case digits > 8:
		// Those that start with a 1 or 2 lie from 2001 to 2065.
		if !s.digits(10, 19) || digits%3 != 1 || word.IsLetter(s.peek(0)) || text[0] != '1' && text[0] != '2' {
			return form{}
		}
		s.try(s.here(), s.oneOf(".") && s.digits(1, 9))
		return form{uint8(s.at), 0, epoch}
	}
	found, hasYear := s.date()
	if !found {
		return form{}
	}
	f := form{date: uint8(s.at), spelling: yearLater}
	switch clocked := s.try(s.here(), s.clock()); {
	case !clocked && !hasYear:
		return form{}
	case !clocked:
		return form{f.date, f.date, dayOnly}
	case digits == 4 && text[f.date] == 'T':
		f.spelling = withT
	case digits == 4:
		f.spelling = yearFirst
	}
	l.zone(&s)
	if f.spelling == yearFirst && s.at-int(f.date) > len(" 12:00:00") {
		f.spelling = detailed
	}
	if !hasYear && !s.lateYear() {
		f.spelling = monthName
	}
	f.size = uint8(s.at)
	return f
}

// lateYear passes the year of `date` and of Apache's error log, which comes last.
func (s *shape) lateYear() bool {
	return s.try(s.here(), s.oneOf(" ") && (s.peek(0) == '2' && s.peek(1) == '0' || s.peek(0) == '1' && s.peek(1) == '9') &&
		s.digits(4, 4) && !isAlnum(s.peek(0)) && strings.IndexByte("-/.", s.peek(0)) < 0 && (s.peek(0) != ':' || !isAlnum(s.peek(1))))
}

// measureTerse knows the stamps that are too terse to be told from other numbers,
// except at the front of a line. It returns where the stamp starts.
func measureTerse(line string) (start int, f form) {
	s := shape{text: line}
	switch {
	case s.oneOf("IWEF"):
		if start, f.spelling = 1, monthNumber; !s.digits(4, 4) {
			if f.spelling = shortYear; !s.digits(8, 8) {
				return 0, form{}
			}
			start = len("I20")
		}
	case s.digits(6, 6):
		f.spelling = shortYear
	case s.digits(2, 2) && s.oneOf("-") && s.digits(2, 2):
		f.spelling = monthNumber
	default:
		return 0, form{}
	}
	f.date = uint8(s.at - start)
	if s.peek(0) != ' ' || !s.clock() || s.at-start-int(f.date) < len(" 1:00:00") {
		return 0, form{}
	}
	f.size = uint8(s.at - start)
	return start, f
}
