package jsonscan

import (
	"errors"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
)

// recoverySpan is how far past its fault a bad value may end. One that is still
// open there has lost a bracket, and would swallow the records after it.
const recoverySpan = 64 << 10

// ErrShort says that the text ends where only more of it could tell the answer.
var ErrShort = errors.New("the JSON goes on")

// SyntaxError is a fault in a Sequence.
type SyntaxError struct {
	Offset  int // from the start of the record
	message string
}

func (e *SyntaxError) Error() string { return e.message }

// unexpected is the fault at s[i]. It quotes no further than the end of the line.
func unexpected(s string, i int, note string) *SyntaxError {
	rest := s[i:min(len(s), i+1<<10)]
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:max(end, 1)]
	}
	return &SyntaxError{i, "invalid JSON at " + hint.Value(rest) + note}
}

// cutOff is the fault of an input that ends with s, inside what is named.
func cutOff(s, what string) *SyntaxError {
	last := len(strings.TrimRight(s, space)) - 1
	return &SyntaxError{max(last, 0), "the input ends inside a JSON " + what + "; was it cut off?"}
}

// Rest says what follows a text.
type Rest uint8

const (
	// Anything may follow, even the other half of a token.
	Anything Rest = iota
	// Records follow: the text stops where one starts.
	Records
	// Nothing follows.
	Nothing
)

// A Sequence reads records that line ends do not part: JSON values that follow
// each other, or the elements of arrays that do. A record reaches up to the
// first byte of the next, so reading may begin at any record, with no state.
type Sequence struct {
	Picker   *Picker
	Elements bool
}

// A Record is the first of a text.
type Record struct {
	End  int   // of its value
	Next int   // where the record after it starts
	Bad  error // why nothing was picked from it
}

// Start returns where the first record of an input lies.
func (q Sequence) Start(s string, rest Rest) (int, error) {
	if q.Elements {
		return nextArray(s, 0, rest)
	}
	return skipSpace(s, 0), nil
}

// Read picks from the record at s[0], as Picker.Pick does from a line. An error
// other than ErrShort is a SyntaxError after which no record can be found.
func (q Sequence) Read(s string, rest Rest, row int, into []*column.Vector, arena *column.Arena) (r Record, err error) {
	r.End, r.Bad = q.Picker.pickFirst(s, row, into, arena)
	if r.End < 0 {
		if r.End, r.Bad, err = q.passOver(s, ^r.End, r.Bad, rest); err != nil {
			return r, err
		}
	}
	switch {
	case q.Elements:
		r.Next, err = nextElement(s, r.End, rest)
	case r.End == len(s) && rest == Anything && isBare(s[0]):
		err = ErrShort
	default:
		r.Next = skipSpace(s, r.End)
	}
	if syntax, isSyntax := r.Bad.(*SyntaxError); isSyntax && err != nil && err != ErrShort {
		err = syntax
	}
	return r, err
}

// passOver finds by its brackets alone the end of a value that was refused at
// s[fault]: for the reason given, or else for its syntax.
func (q Sequence) passOver(s string, fault int, reason error, rest Rest) (end int, bad, err error) {
	if reason != nil {
		fault = len(s)
	}
	near := s[:min(len(s), fault+recoverySpan)]
	if end = extent(near); end == 0 && rest != Anything && bareEnd(s, 0) == len(s) && !q.Elements {
		end = len(s)
	}
	switch {
	case end > 0 && reason != nil:
		return end, reason, nil
	case end > 0 && fault < end:
		return end, unexpected(s[:end], fault, ""), nil
	case rest == Anything && (end == 0 && len(near) == len(s) || reason == nil && isCutToken(s[fault:])):
		return 0, nil, ErrShort
	case reason != nil:
		return 0, nil, &SyntaxError{0, reason.Error()}
	case isCutToken(s[fault:]) && rest == Nothing && q.Elements:
		return 0, nil, cutOff(s, "array")
	case isCutToken(s[fault:]) && rest == Nothing:
		return 0, nil, cutOff(s, "value")
	}
	return 0, nil, unexpected(s, min(fault, len(s)-1), "")
}

// isCutToken reports whether s, where a scan has failed, may be all that is left of a token.
func isCutToken(s string) bool {
	s = strings.TrimRight(s, space)
	return len(s) < len(`\u0000`) && bareEnd(s, 0) == len(s)
}

// nextElement passes from the end of an element to the start of the next.
func nextElement(s string, i int, rest Rest) (int, error) {
	switch i = skipSpace(s, i); at(s, i) {
	case ',':
		return element(s, skipSpace(s, i+1), rest)
	case ']':
		return nextArray(s, i+1, rest)
	}
	if i < len(s) {
		return 0, unexpected(s, i, ", where an array has a comma or its end")
	}
	return element(s, i, rest)
}

// element checks that there is an element at i, as there must be.
func element(s string, i int, rest Rest) (int, error) {
	switch {
	case i < len(s) && s[i] == ']':
		return 0, unexpected(s, i, ", right after a comma")
	case i < len(s) || rest == Records:
		return i, nil
	case rest == Anything:
		return 0, ErrShort
	}
	return 0, cutOff(s, "array")
}

// nextArray passes from outside an array to the next element, or to the input's end.
func nextArray(s string, i int, rest Rest) (int, error) {
	for {
		switch i = skipSpace(s, i); {
		case i == len(s) && rest == Anything:
			return 0, ErrShort
		case i == len(s):
			return i, nil
		case s[i] != '[':
			return 0, unexpected(s, i, ", after the end of the array")
		}
		if i = skipSpace(s, i+1); at(s, i) != ']' {
			return element(s, i, rest)
		}
		i++
	}
}

// ValidPrefix returns the length of the value at s[0] if it is whole and valid.
// If not, it returns 0 and whether more text could make it so.
func ValidPrefix(s string) (n int, short bool) {
	var sc scanner
	if n = sc.value(s, 0, nil, 0); n < 0 {
		return 0, sc.err == nil && isCutToken(s[^n:])
	}
	return n, false
}

// SkipSpace returns the length of the white space that s starts with.
func SkipSpace(s string) int { return skipSpace(s, 0) }
