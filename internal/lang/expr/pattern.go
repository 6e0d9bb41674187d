package expr

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

// pattern compiles a call's second argument, to capture so many groups.
func (c *compiler) pattern(k call, groups int) *pattern.Pattern {
	p, err := pattern.Compile(k.quoted(1, "a regular expression"), groups)
	if err != nil {
		reject(k.Args[1], "%w", err)
	}
	c.patterns = append(c.patterns, p)
	return p
}

func buildTilde(c *compiler, k call) *term {
	return c.test(c.matched(k), c.pattern(k, pattern.TestOnly), k.Func == "~")
}

// buildContains searches for a constant as a pattern, which passes over many rows at once.
func buildContains(c *compiler, k call) *term {
	// A pattern would take any byte that is not UTF-8 for any other.
	if part := k.args[1]; part.isString() && !strings.ContainsRune(part.node.Value, utf8.RuneError) {
		if p, err := pattern.Compile(regexp.QuoteMeta(part.node.Value), pattern.TestOnly); err == nil && p.IsExact() {
			c.patterns = append(c.patterns, p)
			return c.test(c.searched(k.args[0], part), p, true)
		}
	}
	return textTest(strings.Contains)(c, k)
}

// test says whether p matches in x, or unless want is set, whether it does not.
func (c *compiler) test(x *term, p *pattern.Pattern, want bool) *term {
	t := c.derive(truth, &x)
	t.run = func(s *selection) {
		out, m := t.truths(), p.Matcher()
		m.MatchRows(out, x.Text, s.rows)
		m.Release()
		if !want {
			for _, row := range s.rows {
				out[row] = !out[row]
			}
		}
	}
	return t
}

// firstGroup returns the first group of a match, or all of it if the pattern has no groups.
func firstGroup(s string, match []int) (string, column.Tag) {
	if len(match) > 2 {
		match = match[2:]
	}
	if match[0] < 0 {
		return "", column.Absent
	}
	return s[match[0]:match[1]], column.String
}

func buildMatch(c *compiler, k call) *term {
	x, p := c.matched(k), c.pattern(k, 1)
	t := c.derive(column.Text, &x)
	t.mark = x.mark
	t.run = func(s *selection) {
		out, tags, in, m := t.texts(), t.tags(), x.Text, p.Matcher()
		for _, row := range s.rows {
			out[row], tags[row] = "", column.Absent
		}
		for row, match := range m.FindRows(in, s.rows) {
			out[row], tags[row] = firstGroup(in[row], match)
		}
		m.Release()
	}
	return t
}

func buildMatches(c *compiler, k call) *term {
	x, p := c.matched(k), c.pattern(k, 1)
	return c.explode(k, column.Text, x, func(e *explosion, record int32) {
		s, m := x.Text[record], p.Matcher()
		for match := range m.All(s) {
			if text, tag := firstGroup(s, match); tag != column.Absent && match[1] > match[0] {
				e.add(text, tag)
			}
		}
		m.Release()
	})
}

func buildGsub(c *compiler, k call) *term {
	x, p, with := c.matched(k), c.pattern(k, pattern.AllGroups), c.text(k.args[2])
	var source string // of the latest template
	if k.args[2].isString() {
		source = k.args[2].node.Value
	}
	template, err := p.Template(source)
	if err != nil {
		reject(k.Args[2], "%w", err)
	}
	if len(p.Names()) > 1 && slices.ContainsFunc([]string{`\1`, `\2`}, func(sed string) bool { return strings.Contains(source, sed) }) {
		reject(k.Args[2], `a group is written $1 here, not \1; for a backslash before a digit, use concat("\\", "1")`)
	}
	t := c.derive(column.Text, &x, &with)
	t.mark = c.markOf(x, with)
	t.run = func(s *selection) {
		out, f, m := t.texts(), t.frame, p.Matcher()
		t.Tags = x.Tags
		for _, row := range s.rows {
			if with.Text[row] != source {
				source = strings.Clone(with.Text[row])
				template, err = p.Template(source)
			}
			out[row] = ""
			if err != nil {
				f.fault(row, err)
				continue
			}
			text, size := m.Replace(f.arena.Tail(0), x.Text[row], template, f.state.room-f.state.text())
			if f.fits(size) {
				out[row] = f.arena.Keep(text)
			}
		}
		m.Release()
	}
	return t
}
