package expr

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/word"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenNumber
	tokenString
	tokenDollar
	tokenPath // .a.b or [0], after a closing bracket
	tokenSymbol
)

type token struct {
	kind       tokenKind
	value      string // a string unescaped, a symbol in its usual spelling
	start, end int
}

// symbols pairs each spelling with its meaning, the longer ones first.
var symbols = [...][2]string{
	{"==", "=="}, {"!=", "!="}, {"<=", "<="}, {">=", ">="}, {"!~", "!~"},
	{"&&", "and"}, {"||", "or"}, {"!", "not"},
}

// lex returns the first token at or after src[at].
func lex(src string, at int) token {
	at = len(src) - len(strings.TrimLeftFunc(src[at:], unicode.IsSpace))
	rest := src[at:]
	take := func(kind tokenKind, n int) token { return token{kind, rest[:n], at, at + n} }
	switch {
	case rest == "":
		return take(tokenEnd, 0)
	case rest[0] == '"' || rest[0] == '\'':
		return lexString(src, at)
	case word.IsDigit(rest[0]) || rest[0] == '.' && word.CountDigits(rest[1:]) > 0:
		n := numberLen(rest)
		if startsISODate(rest) {
			fail(src, at, "a date goes in quotes, as in %q; unquoted it would be a subtraction", rest[:len(isoDate)])
		}
		if tail := wordLen(rest[n:]); tail > 0 {
			fail(src, at, "%[1]s is not a number; for text write %[1]q, for a column field(%[1]q)", clip(rest[:n+tail]))
		}
		return take(tokenNumber, n)
	case (rest[0] == '.' || rest[0] == '[') && strings.HasSuffix(src[:at], ")") && wordLen(rest) > 1:
		return take(tokenPath, wordLen(rest))
	case rest[0] == '$':
		return take(tokenDollar, 1+wordLen(rest[1:]))
	case rest[0] != '.' && wordLen(rest) > 0:
		t := take(tokenWord, wordLen(rest))
		if lower := strings.ToLower(t.value); lower == "and" || lower == "or" || lower == "not" {
			t.kind, t.value = tokenSymbol, lower
		}
		return t
	}
	for _, s := range symbols {
		if strings.HasPrefix(rest, s[0]) {
			return token{tokenSymbol, s[1], at, at + len(s[0])}
		}
	}
	if rest[0] == '^' {
		fail(src, at, "unexpected '^'; a power is pow(x, y), and a regular expression goes in quotes")
	}
	if strings.IndexByte("+-*/%<>~=(),", rest[0]) < 0 {
		r, _ := utf8.DecodeRuneInString(rest)
		fail(src, at, `unexpected %q; text goes in straight quotes, and such a column's name in field("...")`, r)
	}
	return take(tokenSymbol, 1)
}

const isoDate = "0000-00-00"

func startsISODate(s string) bool {
	return len(s) >= len(isoDate) && word.CountDigits(s) == 4 && s[4] == '-' && word.CountDigits(s[5:]) == 2 && s[7] == '-' && word.CountDigits(s[8:]) == 2
}

func numberLen(s string) int {
	n := word.CountDigits(s)
	if n < len(s) && s[n] == '.' {
		n += 1 + word.CountDigits(s[n+1:])
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		exponent := n + 1
		if s[exponent] == '+' || s[exponent] == '-' {
			exponent++
		}
		if digits := word.CountDigits(s[exponent:]); digits > 0 {
			return exponent + digits
		}
	}
	return n
}

// wordLen measures a name such as größe, @timestamp or req.tags[0].
func wordLen(s string) int {
	n := 0
	for n < len(s) {
		r, size := utf8.DecodeRuneInString(s[n:])
		switch {
		case r == '[':
			size = 2 + word.CountDigits(s[n+1:])
			if size == 2 || n+size > len(s) || s[n+size-1] != ']' {
				return n
			}
		case r != '_' && r != '@' && r != '.' && !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return n
		}
		n += size
	}
	return n
}

func lexString(src string, start int) token {
	const escapes, meanings = `\"'ntr`, "\\\"'\n\t\r"
	var value []byte
	for i := start + 1; i < len(src); i++ {
		c := src[i]
		if c == src[start] {
			return token{tokenString, string(value), start, i + 1}
		}
		if c == '\\' && i+1 < len(src) {
			if known := strings.IndexByte(escapes, src[i+1]); known >= 0 {
				c = meanings[known]
				i++
			}
		}
		value = append(value, c)
	}
	panic(syntaxError(src, start, "this quote is never closed"))
}

// clip shortens source text for a message.
func clip(s string) string {
	const longest = 60
	if len(s) > longest {
		s = strings.ToValidUTF8(s[:longest], "") + "..."
	}
	return printable(s)
}

func syntaxError(src string, at int, format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...), Source: src, Offset: at}
}

// fail unwinds to the nearest catch.
func fail(src string, at int, format string, args ...any) {
	panic(syntaxError(src, at, format, args...))
}

// catch, deferred, ends the unwinding that a mistake in an expression starts.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}
