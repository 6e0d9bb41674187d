package timestamp

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/value/decimal"
)

// Format reads times by a strptime format. Unlike strptime it refuses dates
// that do not exist, and knows nothing of the machine's own zone.
type Format struct {
	text  string
	steps []step
}

// step is a directive's letter, or else one literal byte.
type step struct {
	directive, literal byte
	// packed is a number that touches another, as in %Y%m%d: it needs all its digits.
	packed bool
}

const (
	numberDirectives = "YymdejHkIlMS"
	otherDirectives  = "fNLbBhaApPzZ"
)

var shorthands = map[byte]string{
	'F': "%Y-%m-%d", 'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M", 'D': "%m/%d/%y",
	'r': "%I:%M:%S %p", 'c': "%a %b %e %H:%M:%S %Y", 'n': " ", 't': " ",
}

// NewFormat checks a format such as "%d.%m.%Y". The format "%s" reads any epoch.
func NewFormat(text string) (*Format, error) {
	f := &Format{text: text}
	if text == "%s" {
		return f, nil
	}
	if !strings.Contains(text, "%") {
		return nil, fmt.Errorf(`%s is not a time format such as "%%d.%%m.%%Y %%H:%%M:%%S"`, hint.Value(text))
	}
	if err := f.add(strings.TrimSpace(text)); err != nil {
		return nil, err
	}
	isNumber := func(s step) bool { return strings.IndexByte(numberDirectives, s.directive) >= 0 }
	for i := 1; i < len(f.steps); i++ {
		if isNumber(f.steps[i-1]) && isNumber(f.steps[i]) {
			f.steps[i-1].packed, f.steps[i].packed = true, true
		}
	}
	return f, nil
}

func (f *Format) add(text string) error {
	for in := (scanner{rest: text}); in.rest != ""; in.rest = in.rest[1:] {
		if !in.accept('%') || in.peek() == '%' {
			f.steps = append(f.steps, step{literal: in.peek()})
			continue
		}
		in.acceptOneOf("-_0:")
		letter := in.peek()
		if long, ok := shorthands[letter]; ok {
			if err := f.add(long); err != nil {
				return err
			}
			continue
		}
		if strings.IndexByte(numberDirectives+otherDirectives, letter) < 0 {
			return fmt.Errorf("the time format %s has an unknown directive; known are %%Y %%y %%m %%b %%d %%j %%a %%H %%I %%p %%M %%S %%f %%z %%Z %%F %%T, and %%s by itself", hint.Value(f.text))
		}
		f.steps = append(f.steps, step{directive: letter})
	}
	return nil
}

// Parse reads s.
func (f *Format) Parse(s string, cal Calendar) (decimal.Num, error) {
	s = strings.TrimSpace(s)
	if f.steps == nil {
		n, status := decimal.Parse(s, decimal.Point)
		switch {
		case status != decimal.OK || strings.Contains(s, ","):
			return decimal.Num{}, f.misfit(s)
		case InRange(n):
			return n, nil
		}
		return FromEpoch(n)
	}
	r := reading{scanner: scanner{rest: s}, civil: civil{year: cal.Year, month: 1, day: 1, yearless: true}, dayOfYear: -1}
	for _, step := range f.steps {
		r.take(step)
	}
	if r.halves {
		r.require(r.setHalfOfDay(r.pm))
	}
	if r.dayOfYear >= 0 {
		r.setDayOfYear(r.dayOfYear)
	}
	if !r.done() {
		return decimal.Num{}, f.misfit(s)
	}
	return r.resolve(s, cal)
}

func (f *Format) misfit(s string) error {
	return fmt.Errorf("%s does not fit the time format %s", hint.Value(s), hint.Value(f.text))
}

// reading is the state of one Format.Parse.
type reading struct {
	scanner
	civil
	dayOfYear  int
	halves, pm bool
}

func (r *reading) digits(s step, width int) int {
	if s.packed {
		return r.number(width, width)
	}
	r.blanks()
	return r.number(1, width)
}

func (r *reading) take(s step) {
	switch s.directive {
	case 'Y':
		r.year, r.yearless = r.number(4, 4), false
	case 'y':
		// As in POSIX, the years run from 1969 to 2068.
		r.year, r.yearless = 1969+(r.number(2, 2)+31)%100, false
	case 'm':
		r.civil.month = r.digits(s, 2)
	case 'b', 'B', 'h':
		r.civil.month = r.scanner.month()
	case 'd', 'e':
		r.day = r.digits(s, 2)
	case 'j':
		r.dayOfYear = r.digits(s, 3)
	case 'a', 'A':
		r.require(r.weekday())
	case 'H', 'k', 'I', 'l':
		r.hour = r.digits(s, 2)
	case 'M':
		r.minute = r.digits(s, 2)
	case 'S':
		r.second = r.digits(s, 2)
	case 'f', 'N', 'L':
		r.scanner.fraction(&r.civil)
		r.require(r.scale <= 18)
	case 'p', 'P':
		r.halves, r.pm = r.halfOfDay()
		r.require(r.halves)
	case 'z', 'Z':
		r.zone(&r.civil)
	default:
		if s.literal == ' ' {
			r.blanks()
		} else {
			r.require(r.accept(s.literal))
		}
	}
}
