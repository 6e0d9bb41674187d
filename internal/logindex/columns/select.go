package columns

import (
	"bytes"
	"slices"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/logindex/bitset"
	"mrx/internal/logindex/query"
	"mrx/internal/logindex/words"
)

// Select makes rows the set of those that may match q. If exact is set, all of
// them do; if not, they must be put together and tested.
func (r *Reader) Select(rows *bitset.Set, q *query.Query) (exact bool, err error) {
	rows.Fill(r.Rows)
	exact = q.Pattern == nil
	either, met := &r.sets[0], &r.sets[1]
	for _, clauses := range [...][]query.Clause{q.Clauses, q.Implied} {
		for i := 0; i < len(clauses) && !rows.Empty(); i++ {
			either.Reset(r.Rows)
			for _, condition := range clauses[i] {
				*met = append((*met)[:0], *rows...)
				exact = r.narrow(*met, condition) && exact
				either.Or(*met)
			}
			rows.And(*either)
		}
	}
	return exact, r.err
}

// narrow removes rows that cannot meet a condition, and reports whether all the others meet it.
func (r *Reader) narrow(rows bitset.Set, c query.Condition) (exact bool) {
	each, exact := c.Analysis().Words, c.Analysis().Exact
	if c.Not && !exact {
		return false
	}
	having := &r.sets[2]
	for i := 0; i < len(each) && !rows.Empty(); i++ {
		having.Reset(r.Rows)
		r.findRows(*having, each[i])
		if c.Not {
			rows.AndNot(*having)
		} else {
			rows.And(*having)
		}
	}
	return exact
}

// findLines adds to found the numbers, plus first, of the lines of text that have one of the terms.
func (r *Reader) findLines(found bitset.Set, first int, text []byte, terms *query.Terms) {
	if terms.NeedsLower() {
		r.lower = words.Lower(r.lower[:0], text)
		text = r.lower
	}
	line, counted := 0, 0
	terms.Each(text, func(start, _ int) int {
		if start < counted {
			line, counted = 0, 0
		}
		line += bytes.Count(text[counted:start], []byte{'\n'})
		counted = start
		found.Add(first + line)
		return words.End(text, start) + 1
	})
}

// findRows adds the rows that have one of the terms, which are words or parts of words.
func (r *Reader) findRows(found bitset.Set, terms *query.Terms) {
	var inTemplate [(maxGroups + 63) / 64]uint64
	r.findLines(inTemplate[:], 0, r.templates, terms)
	searched, inDictionary := !r.grams.mayHave(terms.List), false
	for i := range r.groups {
		g := &r.groups[i]
		if bitset.Set(inTemplate[:]).Has(i) {
			found.AddRange(g.first, g.first+g.rows)
			continue
		}
		for n := range g.columns {
			c := &g.columns[n]
			if c.kind != wordKind {
				r.findInDigits(found, g, c, terms)
				continue
			}
			if !searched {
				text := r.loadDictionary()
				r.entries.Reset(len(text))
				r.findLines(r.entries, 0, text, terms)
				searched, inDictionary = true, !r.entries.Empty()
			}
			if inDictionary && r.decode(c, g.rows) {
				for row, number := range c.values {
					if r.entries.Has(int(number)) {
						found.Add(g.first + row)
					}
				}
			}
		}
	}
}

// findInDigits looks in a column of numbers or identifiers. It spells the column out only if it must.
func (r *Reader) findInDigits(found bitset.Set, g *group, c *column, terms *query.Terms) {
	possible := terms.Analysis().Decimal
	if c.isHex() {
		possible = terms.Analysis().Hexadecimal
	} else if c.prefix != "" || c.suffix != "" {
		possible = terms.Analysis().Numbered
	}
	if len(possible) > query.Few {
		r.findSpelled(found, g, c, terms)
		return
	}
	for _, term := range possible {
		switch {
		case !c.mayHold(term) || !r.decode(c, g.rows):
		case c.isHex() && !c.mayHoldHex(term.Text):
		case c.isHex() || term.OpenStart || term.OpenEnd:
			r.findSpelled(found, g, c, terms)
			return
		default:
			c.findNumber(found, g.first, term.Text)
		}
	}
}

func (r *Reader) findSpelled(found bitset.Set, g *group, c *column, terms *query.Terms) {
	if !r.decode(c, g.rows) {
		return
	}
	text := r.stored[:0]
	for row := range g.rows {
		text = append(c.appendDigits(text, row), '\n')
	}
	r.stored = text
	if r.require(bytes.Count(text, []byte{'\n'}) == g.rows) {
		r.findLines(found, g.first, text, terms)
	}
}

// mayHold judges a term by the column's description alone.
func (c *column) mayHold(term query.Term) bool {
	digits := c.width
	if digits == 0 {
		digits = maxDigits
		if c.coding == offsetCoding && len(c.chunks) < 8 {
			var spelled [20]byte
			digits = len((&form{}).appendNumber(spelled[:0], c.base+1<<(8*len(c.chunks))))
		}
	}
	longest := len(c.prefix) + digits + len(c.suffix)
	if len(term.Text) > longest || c.width > 0 && !term.OpenStart && !term.OpenEnd && len(term.Text) < longest {
		return false
	}
	return c.isHex() || !strings.ContainsFunc(term.Text, func(b rune) bool {
		isSame := func(own rune) bool { return own|0x20 == b|0x20 }
		return b > '9' && !strings.ContainsFunc(c.prefix, isSame) && !strings.ContainsFunc(c.suffix, isSame)
	})
}

// mayHoldHex looks for the whole bytes of some digits, which start at an even place or at an odd one.
func (c *column) mayHoldHex(digits string) bool {
	var buffer [32]byte
	even, _ := pack(buffer[:0:16], digits, lowerHexKind)
	odd, _ := pack(buffer[16:16], digits[1:], lowerHexKind)
	return words.Contains(c.packed, even) || words.Contains(c.packed, odd)
}

func (c *column) findNumber(found bitset.Set, first int, text string) {
	lower := c.form
	lower.prefix, lower.suffix = strings.ToLower(c.prefix), strings.ToLower(c.suffix)
	value, _, ok := lower.digitsOf(text)
	var spelled [32]byte
	if !ok || word.String(lower.appendNumber(spelled[:0], value)) != text {
		return
	}
	for from := 0; ; {
		n := slices.Index(c.values[from:], value)
		if n < 0 {
			return
		}
		found.Add(first + from + n)
		from += n + 1
	}
}
