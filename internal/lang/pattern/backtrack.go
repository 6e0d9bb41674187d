package pattern

import (
	"strings"
	"unicode/utf8"

	"mrx/internal/base/word"
)

// maxChoices bounds the backtracker's stack.
const maxChoices = 256

// budgetFor is the number of steps and bytes that the backtracker may spend on a
// text, which keeps its time linear. The NFA would take about as long.
func budgetFor(s string) int { return 256 + 32*len(s) }

// A choice is what to do when the steps after it fail: for a split, to try its
// other way from at; for a run, to end before at but not before limit; with no
// step, to put at back in the slot numbered limit.
type choice struct {
	step      *step
	at, limit int
}

// backtrack is find by trying each way in the order of preference. It leaves
// m.budget negative if it gives up.
func (m *Matcher) backtrack(s string, at int) bool {
	p := m.p
	if p.anchored {
		return m.matchAt(s, 0)
	}
	lead := p.steps.lead
	for inner := -1; at <= len(s) && m.budget >= 0; {
		if p.inner != nil && at > inner {
			if inner = p.inner.index(s, at); inner < 0 {
				return false
			}
			at = p.reaching(s, at, inner)
		}
		switch {
		case p.prefix != nil:
			if at = p.prefix.index(s, at); at < 0 {
				return false
			}
		case lead != nil && lead.min > 0 && !lead.bytewise:
			at, _ = lead.pass(s, at, unbounded, outside)
		default:
			for first := &p.steps.first; at < len(s) && !first[s[at]]; {
				at++
			}
		}
		if m.matchAt(s, at) {
			return true
		}
		next := afterRune(s, at)
		// A later start inside the leading run could only end it at the same places.
		if lead != nil && lead.max == unbounded {
			_, end := lead.take(s, at)
			next = max(next, end)
		}
		at = next
	}
	return false
}

// matchAt sets m.bounds to the match that starts at start, if there is one.
func (m *Matcher) matchAt(s string, start int) bool {
	bounds := m.bounds
	unset(bounds)
	m.choices = m.choices[:0]
	for st, at := m.p.steps.start, start; st != nil; {
		m.budget--
		next, ok := st.next, true
		switch st.op {
		case opMatch:
			bounds[0], bounds[1] = start, at
			return true
		case opRun:
			least, end := st.run.take(s, at)
			m.budget -= end - at
			ok = end >= least
			if st.slot != 0 {
				ok = ok && m.save(st.slot, at) && m.save(st.slot+1, end)
			} else if st.run.givesBack && end > least {
				ok = m.push(choice{st, end, least})
			}
			at = end
			fallthrough
		case opText:
			ok = ok && word.HasShortPrefix(s[at:], st.text)
			at += len(st.text)
		case opSplit:
			switch {
			case at < len(s) && !next.first.has(s[at]):
				next = st.other
			case at == len(s) || st.other.first.has(s[at]):
				ok = m.push(choice{step: st, at: at})
			}
		case opSave:
			ok = m.save(st.slot, at)
		case opAssert:
			ok = contextAt(s, at)&st.context != 0
		}
		if st = next; !ok {
			st, at = m.retreat(s)
		}
	}
	return false
}

// save sets a bound, so that a retreat undoes it.
func (m *Matcher) save(slot, at int) bool {
	old := m.bounds[slot]
	m.bounds[slot] = at
	return len(m.choices) == 0 || m.push(choice{nil, old, slot})
}

// push notes a choice, or gives up the search if there are too many.
func (m *Matcher) push(c choice) bool {
	if len(m.choices) == maxChoices {
		m.budget = -1
		return false
	}
	m.choices = append(m.choices, c)
	return true
}

// retreat returns where to go on after a failure, or nil if nothing is left to try.
func (m *Matcher) retreat(s string) (*step, int) {
	for ; len(m.choices) > 0 && m.budget >= 0; m.choices = m.choices[:len(m.choices)-1] {
		switch c := &m.choices[len(m.choices)-1]; {
		case c.step == nil:
			m.bounds[c.limit] = c.at
		case c.step.op == opSplit:
			m.choices = m.choices[:len(m.choices)-1]
			return c.step.other, c.at
		default:
			follows := &c.step.next.first
			for at := c.at - 1; at >= c.limit; at-- {
				if s[at] >= utf8.RuneSelf {
					_, size := utf8.DecodeLastRuneInString(s[:at+1])
					at -= size - 1
				}
				if at >= c.limit && follows.has(s[at]) {
					c.at = at
					return c.step.next, at
				}
			}
		}
	}
	return nil, 0
}

// take returns where the shortest and the longest run from at end. If there are
// too few characters for one, least is beyond end.
func (r *run) take(s string, at int) (least, end int) {
	if r.stop >= 0 {
		n := strings.IndexByte(s[at:], byte(r.stop))
		if n < 0 {
			return at + r.min, len(s)
		}
		return at + r.min, at + n
	}
	if r.bytewise {
		s = s[:at+min(r.max, len(s)-at)]
		for end = at; end < len(s) && r.table[s[end]]; {
			end++
		}
		return at + r.min, end
	}
	// One character ends no earlier than one byte, and a retreat stops only between characters.
	if r.min <= 1 {
		end, _ = r.pass(s, at, r.max, inside)
		return at + r.min, end
	}
	least, count := r.pass(s, at, r.min, inside)
	if count < r.min {
		return unbounded, least
	}
	end, _ = r.pass(s, least, r.max-r.min, inside)
	return least, end
}

// pass goes over at most so many characters that have the verdict want, and returns their end and count.
func (r *run) pass(s string, at, most int, want verdict) (end, count int) {
	decoder, verdicts, other := r.decoder, r.verdicts, inside+outside-want
	for {
		entry, v := 0, undecoded
		for ; at < len(s) && count < most; at++ {
			decoded := int(decoder[s[at]:][entry&rowMask])
			if v = verdicts[uint8(decoded)]; v == other || v == undecoded {
				break
			}
			entry, count = decoded, count+word.OneIf(v == want)
		}
		at = characterStart(s, at, entry)
		if v == other || at == len(s) || count == most {
			return at, count
		}
		c, size := utf8.DecodeRuneInString(s[at:])
		if r.verdictOn(c) != want {
			return at, count
		}
		at, count = at+size, count+1
	}
}
