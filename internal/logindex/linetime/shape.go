package linetime

import "strings"

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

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
	for rest := s.text[s.at:]; n < len(rest) && isDigit(rest[n]); {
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
	for isLetter(s.peek(n)) {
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
	if !s.oneOf("T :_,") {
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

func (f *Finder) zone(s *shape) {
	if s.offset() || s.try(s.here(), s.oneOf("+-") && s.digits(2, 2)) || s.try(s.here(), s.oneOf("Zz") && !isLetter(s.peek(0))) {
		return
	}
	from := s.at
	if s.oneOf(" "); s.offset() {
		return
	}
	if name := s.letters(); s.try(from, f.isZone(name)) {
		if s.at += len(name); name == "GMT" || name == "UTC" {
			s.offset()
		}
	}
}

func isEpoch(text string) bool {
	s := shape{text: text}
	n := s.digitsAhead()
	return 9 <= n && n <= 19
}

// mayStart turns most words away by their first bytes.
func mayStart(text string) bool {
	if len(text) < len("Mar 1 1:00") {
		return len(text) >= len("1.1.2024") && isDigit(text[0])
	}
	if !isDigit(text[0]) {
		switch text[0] | 0x20 {
		case 'j', 'f', 'm', 'a', 's', 'o', 'n', 'd':
			return true
		}
		return false
	}
	// A date does not start with three digits, and its year has four.
	for i := 1; i < 3; i++ {
		if !isDigit(text[i]) {
			return !isDigit(text[i+1]) || isDigit(text[i+4]) && isDigit(text[i+5]) && isDigit(text[i+6])
		}
	}
	return isDigit(text[3])
}

// measure returns the length of the time at the front of text, or 0, and
// whether it has a time of day.
func (f *Finder) measure(text string) (n int, clocked bool) {
	s := shape{text: text}
	switch digits := s.digitsAhead(); {
	case digits == 8:
		if !s.digits(8, 8) || !s.oneOf("T") || !s.digits(6, 6) {
			return 0, false
		}
		s.fraction()
		f.zone(&s)
		return s.at, true
	case digits > 8:
		if !s.digits(10, 19) || digits%3 != 1 || isLetter(s.peek(0)) {
			return 0, false
		}
		s.try(s.here(), s.oneOf(".") && s.digits(1, 9))
		return s.at, false
	}
	found, hasYear := s.date()
	if !found {
		return 0, false
	}
	if clocked = s.try(s.here(), s.clock()); !clocked && !hasYear {
		return 0, false
	}
	if clocked {
		f.zone(&s)
	}
	if !hasYear {
		// The year of `date` and of Apache's error log comes last.
		s.try(s.here(), s.oneOf(" ") && (s.peek(0) == '2' && s.peek(1) == '0' || s.peek(0) == '1' && s.peek(1) == '9') &&
			s.digits(4, 4) && !isAlnum(s.peek(0)) && s.peek(0) != '-' && s.peek(0) != '/' && s.peek(0) != '.')
	}
	return s.at, clocked
}
