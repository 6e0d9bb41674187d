package expr

import (
	"strings"
	"unicode/utf8"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func retyping(typ column.Type) builder {
	return func(c *compiler, k call) *term { return c.retyped(c.text(k.args[0]), typ) }
}

// textFunction is a function of the text of its first argument, which leaves absent values absent.
func (c *compiler) textFunction(k call, run func(f *frame, out, in []string, rows []int32)) *term {
	x := c.text(k.args[0])
	t := c.derive(column.Text, &x)
	t.mark = x.mark
	t.run = func(s *selection) {
		t.Tags = x.Tags
		run(t.frame, t.texts(), x.Text, s.rows)
	}
	return t
}

// mapText builds a function from text to text.
func mapText(op func(f *frame, s string) string) builder {
	return func(c *compiler, k call) *term {
		return c.textFunction(k, func(f *frame, out, in []string, rows []int32) {
			for _, row := range rows {
				out[row] = op(f, in[row])
			}
		})
	}
}

func trim(_ *frame, s string) string { return strings.TrimSpace(s) }

// skipCharacters returns the offset after the first n characters of s, or its
// end, and how many there were. A byte that is not UTF-8 is one character.
func skipCharacters(s string, n int64) (offset int, count int64) {
	for count < n && offset < len(s) {
		if word.Load(s[offset:])&word.Highs == 0 {
			step := min(8, n-count, int64(len(s)-offset))
			offset, count = offset+int(step), count+step
		} else {
			_, size := utf8.DecodeRuneInString(s[offset:])
			offset, count = offset+size, count+1
		}
	}
	return offset, count
}

// countCharacters counts as skipCharacters does.
func countCharacters(s string) int {
	var all uint64
	count := len(s)
	for i := 0; i < len(s); i += 8 {
		w := word.Load(s[i:])
		all, count = all|w, count-int(w&^(w<<1)&word.Highs>>7*word.Ones>>56) // less the continuation bytes
	}
	if all&word.Highs == 0 || word.IsUTF8(s) {
		return count
	}
	return utf8.RuneCountInString(s)
}

func buildLen(c *compiler, k call) *term {
	x := c.text(k.args[0])
	t := c.derive(column.Number, &x)
	t.run = func(s *selection) {
		out, in := t.nums(), x.Text
		for _, row := range s.rows {
			out[row] = decimal.Int(int64(countCharacters(in[row])))
		}
	}
	return t
}

func buildSubstr(c *compiler, k call) *term {
	x := c.text(k.args[0])
	from, count := c.whole(k, 1, 1, mostCharacters), c.whole(k, 2, 2*mostCharacters, mostCharacters)
	t := c.derive(column.Text, &x, &from, &count)
	t.mark = x.mark
	t.run = func(s *selection) {
		out, in := t.texts(), x.Text
		t.Tags = x.Tags
		var first, n int64
		var hasFirst, hasCount bool
		for i, row := range s.rows {
			if i == 0 || !from.constant || !count.constant {
				first, hasFirst = from.Num[row].Int64()
				n, hasCount = count.Num[row].Int64()
			}
			text := in[row]
			low, high := word.LoadPair(text)
			switch {
			case !hasFirst || !hasCount:
				out[row] = ""
			case first > 0 && n >= 0 && (first+n <= 17 || len(text) <= 16) && (low|high)&word.Highs == 0:
				out[row] = text[min(int(first-1), len(text)):min(int(first-1+n), len(text))]
			default:
				start, _ := skipCharacters(in[row], first-1)
				size, _ := skipCharacters(in[row][start:], n+min(first-1, 0))
				out[row] = in[row][start : start+size]
			}
		}
	}
	return t
}

func buildConcat(c *compiler, k call) *term {
	parts := make([]*term, len(k.args))
	for i, arg := range k.args {
		parts[i] = c.text(arg)
	}
	t := c.deriveAll(column.Text, parts)
	t.mark = c.markOf(parts...)
	t.run = func(s *selection) {
		out, f := t.texts(), t.frame
		for _, row := range s.rows {
			size := 0
			for _, part := range parts {
				size += len(part.Text[row])
			}
			out[row] = ""
			if f.fits(size) {
				joined := f.arena.Tail(size)
				for _, part := range parts {
					joined = append(joined, part.Text[row]...)
				}
				out[row] = f.arena.Keep(joined)
			}
		}
	}
	return t
}

func buildReplace(c *compiler, k call) *term {
	x, old, with := c.searched(k.args[0], k.args[1]), c.text(k.args[1]), c.text(k.args[2])
	t := c.derive(column.Text, &x, &old, &with)
	t.mark = c.markOf(x, with)
	t.run = func(s *selection) {
		out := t.texts()
		t.Tags = x.Tags
		for _, row := range s.rows {
			out[row] = replace(t.frame, x.Text[row], old.Text[row], with.Text[row])
		}
	}
	return t
}

func replace(f *frame, s, old, with string) string {
	n := strings.Count(s, old)
	if n == 0 || old == "" {
		return s
	}
	size := len(s) + n*(len(with)-len(old))
	if !f.fits(size) {
		return ""
	}
	out := f.arena.Tail(size)
	for range n {
		before, after, _ := strings.Cut(s, old)
		out, s = append(append(out, before...), with...), after
	}
	return f.arena.Keep(append(out, s...))
}

func textTest(test func(s, part string) bool) builder {
	return func(c *compiler, k call) *term {
		x, part := c.searched(k.args[0], k.args[1]), c.text(k.args[1])
		t := c.derive(truth, &x, &part)
		t.run = func(s *selection) {
			out, in, parts := t.truths(), x.Text, part.Text
			for _, row := range s.rows {
				out[row] = test(in[row], parts[row])
			}
		}
		return t
	}
}
