// Package logformat reads nginx's log_format and Apache's LogFormat, and cuts
// the lines that they describe in one pass from left to right.
package logformat

import (
	"errors"
	"strings"

	"mrx/internal/base/word"
)

// kind says what a value may hold, and so where it ends.
type kind uint8

const (
	text    kind = iota // anything
	token               // no blank
	number              // digits and a point, a dash, or nothing
	list                // as "a, b : c", of the servers or proxies that a request passed
	request             // as "GET /a HTTP/1.1"
)

// Variable is one value of a line.
type Variable struct {
	// Name is the variable's own, and Alias is that of the same field in the
	// access format, or "". Both are "" if the value cannot be told from its neighbour.
	Name, Alias string

	kind   kind
	spaces int    // that its value always has, as a time may
	rooted bool   // its value starts with a slash
	after  string // the text up to the next variable
	// beforePath says that nothing follows it but a rooted variable.
	beforePath bool
}

// IsRequest reports whether the value is a request's first line.
func (v Variable) IsRequest() bool { return v.kind == request }

// Template is a parsed format.
type Template struct {
	Variables []Variable
	prefix    string
}

// Parse takes a format, alone or as the directive that a configuration has.
func Parse(source string) (*Template, error) {
	format, err := unwrap(source)
	if err != nil {
		return nil, err
	}
	t := new(Template)
	if nginxVariable().MatchString(format) {
		t.parseNginx(format)
	} else if err := t.parseApache(format); err != nil {
		return nil, err
	}
	if len(t.Variables) == 0 {
		return nil, errors.New("it has no variable, such as nginx's $status or Apache's %>s, so put it in single quotes; the common and combined formats need no flag")
	}
	return t, nil
}

func (t *Template) addText(s string) {
	if n := len(t.Variables); n > 0 {
		t.Variables[n-1].after += s
	} else {
		t.prefix += s
	}
}

func (t *Template) add(v Variable) {
	if n := len(t.Variables); n > 0 && t.Variables[n-1].after == "" {
		last := &t.Variables[n-1]
		if !v.rooted || last.kind != token {
			*last = Variable{spaces: last.spaces + v.spaces}
			return
		}
		last.beforePath = true
	}
	t.Variables = append(t.Variables, v)
}

// Cut sets values to those of the Variables, and reports whether all of line fits.
func (t *Template) Cut(line string, values []string) bool {
	line, fits := strings.CutPrefix(line, t.prefix)
	if !fits {
		return false
	}
	for i := range t.Variables {
		v := &t.Variables[i]
		end := v.end(line)
		if end < 0 || !word.HasShortPrefix(line[end:], v.after) {
			return false
		}
		values[i], line = line[:end], line[end+len(v.after):]
	}
	return line == "" || strings.TrimRight(line, " \t") == ""
}

// end returns where the value ends that s starts with, or -1.
func (v *Variable) end(s string) int {
	switch {
	case v.beforePath:
		return strings.IndexByte(s, '/')
	case v.kind == number:
		return v.numberEnd(s)
	case v.after == "" && v.kind == token:
		value, _, _ := strings.Cut(s, " ")
		return len(value)
	case v.after == "":
		return len(s)
	case v.after[0] == '"':
		return word.ClosingQuote(s)
	case v.after[0] != ' ':
		return index(s, v.after)
	case v.kind == token:
		return strings.IndexByte(s, ' ')
	}
	from := 0
	if v.kind != text || v.spaces > 0 {
		from = v.lastWord(s)
	}
	if n := index(s[from:], v.after); n >= 0 {
		return from + n
	}
	return -1
}

// index is strings.Index for a text that nearly always stands where its first byte first does.
func index(s, after string) int {
	at := strings.IndexByte(s, after[0])
	if at < 0 || word.HasShortPrefix(s[at:], after) {
		return at
	}
	return strings.Index(s, after)
}

func (v *Variable) numberEnd(s string) int {
	if strings.HasPrefix(s, "-") {
		return 1
	}
	end := 0
	for end < len(s) && (s[end]-'0' <= 9 || s[end] == '.' && !strings.HasPrefix(v.after, ".")) {
		end++
	}
	return end
}

// lastWord returns the start of the last word that is known to belong to a value which a space follows.
func (v *Variable) lastWord(s string) (at int) {
	for passed := 0; ; passed++ {
		n := strings.IndexByte(s[at:], ' ')
		if n < 0 {
			return at
		}
		current, rest := s[at:at+n], s[at+n+1:]
		switch {
		case passed < v.spaces:
		case v.kind == list && (strings.HasSuffix(current, ",") || current == ":" || strings.HasPrefix(rest, ": ")):
		case v.kind == request && (passed == 0 && current != "-" && current != "" || passed == 1 && strings.HasPrefix(rest, "HTTP/")):
		default:
			return at
		}
		at += n + 1
	}
}
