package expr

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// mostPieces is the most rows that an explosion emits at once.
const mostPieces = 4096

// explosion cuts records into pieces, and has them evaluated whenever its
// buffer is full. A record's pieces go together, so that a fault in one can
// stop them all. A record that fills the buffer alone is cut twice: first only
// to look for faults. So is one whose pieces are evaluated a few at a time.
type explosion struct {
	term    *term   // its values are the pieces
	sources []*term // what cut reads
	cut     func(e *explosion, record int32)
	flush   func(emit bool) // evaluates the frame of pieces
	// cannotFault says that no output is computed, so that no piece can fault.
	cannotFault bool
	// step is the most pieces to evaluate at once. It is below mostPieces only
	// while records come one at a time.
	step int
	// emitted is the record after the last one that has given rows.
	emitted int32

	text    []string
	tags    []column.Tag
	records []int32
	n       int // pieces in the buffer
	from    int // the first of those being evaluated

	record  int32 // being cut
	first   int   // its first piece in the buffer
	checked bool  // it is known to be good
	dryRun  bool  // some of its pieces went unemitted
}

func (c *compiler) explode(k call, typ column.Type, source *term, cut func(*explosion, int32)) *term {
	switch {
	case !c.mayExplode:
		reject(k.Node, "%s turns one record into many, so it cannot be part of a condition; make it a column, and filter that in a further stage, after `then`", k.Func)
	case c.explosion != nil:
		reject(k.Node, "a stage can turn a record into many in only one way, and this one has %s; put the other in a further stage, after `then`", clip(c.explosion.term.node.Text))
	}
	e := &explosion{term: c.leaf(k.Node, typ, &c.state.pieces), sources: []*term{source}, cut: cut, step: mostPieces}
	e.term.mark = source.mark
	e.term.run = func(*selection) {
		e.term.Text = e.text[e.from:][:e.term.frame.len()]
		if typ == column.Mixed {
			e.term.Tags = e.tags[e.from:][:len(e.term.Text)]
		}
		e.term.setComplete()
	}
	c.explosion = e
	return e.term
}

// run cuts the selected records.
func (e *explosion) run(s *selection) {
	if e.text == nil {
		e.text, e.tags, e.records = make([]string, mostPieces), make([]column.Tag, mostPieces), make([]int32, mostPieces)
	}
	state := e.term.frame.state
	for _, record := range s.rows {
		e.record, e.checked, e.dryRun = record, e.cannotFault, e.step < mostPieces
		e.cutRecord()
		if e.dryRun {
			e.drain(e.n, false)
			if state.faults[record] == nil && !state.stopped() {
				e.emitChecked(state)
			}
		}
		if state.stopped() {
			break
		}
	}
	e.drain(e.n, true)
}

// emitChecked cuts again a record whose pieces were good. They did fit, and must
// not fail halfway for what the record itself has computed since.
func (e *explosion) emitChecked(state *state) {
	room := state.room
	e.checked, state.room = true, math.MaxInt/2
	e.cutRecord()
	e.drain(e.n, true)
	state.room = room
}

func (e *explosion) cutRecord() {
	e.first = e.n
	e.cut(e, e.record)
}

func (e *explosion) add(text string, tag column.Tag) {
	if e.n == mostPieces {
		e.makeRoom(1)
	}
	e.text[e.n], e.tags[e.n], e.records[e.n] = text, tag, e.record
	e.n++
}

// makeRoom leaves room in the buffer for n more pieces.
func (e *explosion) makeRoom(n int) {
	if e.first > 0 {
		e.drain(e.first, true)
	}
	if e.n+n > mostPieces {
		e.dryRun = !e.checked
		e.drain(e.n, e.checked)
	}
}

// drain evaluates the first n pieces, and takes them out of the buffer.
func (e *explosion) drain(n int, emit bool) {
	for f, from := e.term.frame, 0; from < n && !f.state.stopped(); from += e.step {
		e.from, f.records = from, e.records[from:min(n, from+e.step)]
		f.start(len(f.records))
		if e.flush(emit); emit && !f.state.stopped() {
			e.emitted = f.records[f.len()-1] + 1
		}
	}
	copy(e.tags, e.tags[n:e.n])
	copy(e.records, e.records[n:e.n])
	e.n, e.first = copy(e.text, e.text[n:e.n]), 0
}

// in returns x as a term of the frame f. What does not depend on the pieces is
// still computed once for a record, and only if one of its pieces needs it.
func (c *compiler) in(f *frame, x *term) *term {
	switch {
	case x.frame == f:
		return x
	case x.constant:
		return c.constantOf(x.node, x.Type, f)
	}
	return c.once("#repeated", []*term{x}, func() *term {
		t := c.leaf(x.node, x.Type, f)
		t.mark, t.infinite = x.mark, x.infinite
		records := x.frame
		wanted := selection{parent: &records.all}
		var doneIn []uint64 // the batch in which each record was last evaluated
		t.run = func(s *selection) {
			doneIn = column.Resize(doneIn, records.len())
			wanted.rows, wanted.id = wanted.rows[:0], f.state.newID()
			for _, row := range s.rows {
				if record := f.records[row]; doneIn[record] != records.all.id {
					doneIn[record] = records.all.id
					wanted.rows = append(wanted.rows, record)
				}
			}
			x.eval(&wanted)
			t.repeat(x, s.rows)
		}
		return t
	})
}

// repeat gives each of the pieces its record's value of x.
func (t *term) repeat(x *term, pieces []int32) {
	records := t.frame.records
	switch {
	case t.Type == truth:
		spread(t.truths(), x.holds, records, pieces)
	case t.Type.Numeric():
		spread(t.nums(), x.Num, records, pieces)
	default:
		spread(t.texts(), x.Text, records, pieces)
		t.Tags = t.Tags[:0]
		if len(x.Tags) > 0 {
			spread(t.tags(), x.Tags, records, pieces)
		}
	}
}

func spread[T any](dst, src []T, records, pieces []int32) {
	for _, piece := range pieces {
		dst[piece] = src[records[piece]]
	}
}

func buildSplit(c *compiler, k call) *term {
	separators := c.text(k.args[1])
	x := c.searched(k.args[0], separators)
	t := c.explode(k, column.Text, x, func(e *explosion, record int32) {
		s, separator := x.Text[record], separators.Text[record]
		for more := s != ""; more; {
			var piece string
			if separator == "" {
				_, size := utf8.DecodeRuneInString(s)
				piece, s, more = s[:size], s[size:], size < len(s)
			} else {
				piece, s, more = strings.Cut(s, separator)
			}
			e.add(piece, column.String)
		}
	})
	c.explosion.sources = append(c.explosion.sources, separators)
	return t
}

func buildEach(c *compiler, k call) *term {
	x := c.spelled(k.args[0])
	return c.explode(k, column.Mixed, x, func(e *explosion, record int32) {
		s, found := x.Text[record], false
		if x.missing(record) {
			return
		}
		if x.Type != column.Mixed || x.Tag(int(record)) == column.Literal {
			for text, tag := range jsonscan.Elements(s, &x.frame.arena) {
				e.add(text, tag)
				found = true
			}
			found = found || isEmptyArray(s)
		}
		if !found {
			x.frame.fault(record, fmt.Errorf(`%s is not a JSON array, which each wants; to cut text, use split(x, ","), and for JSON inside a string, each(json(x))`, hint.Value(s)))
		}
	})
}

func isEmptyArray(s string) bool {
	inside, opens := strings.CutPrefix(strings.TrimSpace(s), "[")
	return opens && strings.TrimSpace(inside) == "]"
}

// Explodes reports whether n is a call that turns one record into many.
func (n *Node) Explodes() bool {
	return n.Op == OpCall && slices.Contains([]string{"words", "split", "matches", "each"}, n.Func)
}
