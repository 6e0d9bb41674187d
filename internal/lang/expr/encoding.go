package expr

import (
	"fmt"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/lang/pattern"
)

// Bytes that are not UTF-8 pass through a job, but never meet text that they
// might spell in another encoding: the comparison would fail without a word.

// isUnicode reports whether s has characters whose bytes depend on the encoding, in UTF-8.
func isUnicode(s string) bool { return !word.IsASCII(s) && utf8.ValidString(s) }

func notUnicode(s string) error {
	return fmt.Errorf("%s is not UTF-8; name the input's encoding, as in --encoding windows-1252", hint.Value(s))
}

// unicode is the text x, which is a fault where it is not UTF-8.
func (c *compiler) unicode(x *term) *term {
	if x.constant || !x.textual() {
		return x
	}
	return c.once("#unicode", []*term{x}, func() *term {
		t := c.derive(x.Type, &x)
		t.mark = x.mark
		t.run = func(s *selection) {
			if t.share(&x.Vector); s == &t.frame.all && word.SurelyASCII(x.Text[:len(s.rows)]) {
				return
			}
			for _, row := range s.rows {
				if text := x.Text[row]; !word.IsUTF8(text) {
					t.frame.fault(row, notUnicode(text))
				}
			}
		}
		return t
	})
}

// beside is the text x where it is compared with, or searched for, other.
func (c *compiler) beside(x, other *term) *term {
	if other.isString() && isUnicode(other.node.Value) {
		return c.unicode(x)
	}
	return x
}

// searched is x as the text in which part is looked for.
func (c *compiler) searched(x, part *term) *term { return c.beside(c.text(x), part) }

// matched is a call's first argument, as the text in which its regular expression is looked for.
func (c *compiler) matched(k call) *term {
	if pattern.NamesUnicode(k.quoted(1, "a regular expression")) {
		return c.unicode(c.text(k.args[0]))
	}
	return c.searched(k.args[0], k.args[1])
}

// mixedEncodings fails if just one of two texts is UTF-8, and neither is ASCII.
func mixedEncodings(a, b string) error {
	switch {
	case word.IsASCII(a) || word.IsASCII(b) || utf8.ValidString(a) == utf8.ValidString(b):
		return nil
	case utf8.ValidString(a):
		return notUnicode(b)
	}
	return notUnicode(a)
}
