package timestamp

import (
	"strings"

	"mrx/internal/base/word"
)

// scanner reads the parts of a time. Once it has failed, what it returns means
// nothing, so that a reader need only ask at the end.
type scanner struct {
	rest   string
	failed bool
}

func (in *scanner) done() bool { return !in.failed && in.rest == "" }

func (in *scanner) require(ok bool) { in.failed = in.failed || !ok }

func (in *scanner) peek() byte {
	if in.rest == "" {
		return 0
	}
	return in.rest[0]
}

func (in *scanner) accept(c byte) bool {
	if in.rest == "" || in.rest[0] != c {
		return false
	}
	in.rest = in.rest[1:]
	return true
}

// acceptOneOf returns the byte that it took, or 0.
func (in *scanner) acceptOneOf(set string) byte {
	for i := range len(set) {
		if in.accept(set[i]) {
			return set[i]
		}
	}
	return 0
}

// acceptWord takes the next run of letters if it is one of the words, in any case.
func (in *scanner) acceptWord(words ...string) bool {
	next := in.letters()
	for _, w := range words {
		if len(next) == len(w) && strings.EqualFold(next, w) {
			in.rest = in.rest[len(w):]
			return true
		}
	}
	return false
}

func (in *scanner) blanks() {
	for in.accept(' ') || in.accept('\t') {
	}
}

// letters returns the run of letters ahead, without taking it.
func (in *scanner) letters() string {
	n := 0
	for n < len(in.rest) && word.IsLetter(in.rest[n]) {
		n++
	}
	return in.rest[:n]
}

// digitsAhead is the length of the run of digits ahead.
func (in *scanner) digitsAhead() int { return word.CountDigits(in.rest) }

func (in *scanner) number(fewest, most int) int {
	value, n := 0, 0
	for ; n < most && n < len(in.rest) && word.IsDigit(in.rest[n]); n++ {
		value = value*10 + int(in.rest[n]-'0')
	}
	in.require(n >= fewest)
	in.rest = in.rest[n:]
	return value
}

// clock reads 9:05, 09:05:07.25 or 9:05 pm.
func (in *scanner) clock(c *civil) {
	c.hour = in.number(1, 2)
	in.require(in.accept(':'))
	c.minute = in.number(2, 2)
	if in.accept(':') {
		c.second = in.number(2, 2)
		if len(in.rest) > 1 && word.IsDigit(in.rest[1]) && in.acceptOneOf(".,") != 0 {
			in.fraction(c)
		}
	}
	if len(in.rest) >= len("pm") {
		ahead := *in
		ahead.blanks()
		if found, pm := ahead.halfOfDay(); found {
			*in = ahead
			in.require(c.setHalfOfDay(pm))
		}
	}
}

func (in *scanner) fraction(c *civil) {
	c.scale = in.digitsAhead()
	c.fraction = in.number(1, 18)
}

func (in *scanner) halfOfDay() (found, pm bool) {
	pm = in.acceptWord("pm")
	return pm || in.acceptWord("am"), pm
}

func (c *civil) setHalfOfDay(pm bool) (ok bool) {
	ok = c.hour <= 12
	c.hour %= 12
	if pm {
		c.hour += 12
	}
	return ok
}
