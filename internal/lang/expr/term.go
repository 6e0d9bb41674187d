package expr

import (
	"time"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// truth is the type of a condition, whose values are in term.holds.
const truth = column.Type(255)

// term is a compiled expression, with its values. These are indexed by the row
// of its frame, and only those of the rows that it was evaluated on may be read.
type term struct {
	column.Vector
	holds []bool

	id       int
	frame    *frame
	node     *Node        // where messages point
	constant bool         // node is a constant, and the term has its value on every row
	mark     decimal.Mark // of the numbers that its text spells
	input    bool         // it is a column of the batch
	infinite bool         // its numbers may be Inf or -Inf
	unread   bool         // of parsed text: some was neither a number nor missing

	needs   []*term // evaluated first, on the same rows
	run     func(*selection)
	doneFor uint64 // the id of the latest selection

	// repeats counts the further selections that it has met since its frame started.
	repeats int
	history *history
	// forgets says that a run spoils the values of earlier ones, so that a history would mislead.
	forgets bool
}

// plainRepeats is how often a term is simply computed again. Branches within
// branches could ask for a row exponentially often, so then it keeps a history.
const plainRepeats = 4

// history is the rows that a term has computed.
type history struct {
	doneIn []uint64 // by row, the id of its frame's rows at the time
	left   selection
}

// claim returns the rows of s that are not done, and notes that they will be.
func (h *history) claim(f *frame, s *selection) *selection {
	h.doneIn = column.Resize(h.doneIn, f.len())
	rows := h.left.rows[:0]
	for _, row := range s.rows {
		if h.doneIn[row] != f.all.id {
			h.doneIn[row], rows = f.all.id, append(rows, row)
		}
	}
	return f.narrowed(s, rows, &h.left)
}

// eval computes the selected rows, unless they have been.
func (t *term) eval(s *selection) {
	for within := s; within != nil; within = within.parent {
		if within.id == t.doneFor {
			return
		}
	}
	t.repeats++
	if t.doneFor < t.frame.all.id {
		t.repeats = 0
	}
	if t.repeats > plainRepeats && !t.forgets {
		if t.history == nil {
			t.history = new(history)
		}
		if s = t.history.claim(t.frame, s); len(s.rows) == 0 {
			return
		}
	}
	for _, need := range t.needs {
		need.eval(s)
	}
	t.doneFor = s.id
	t.run(s)
}

func (t *term) complete() bool { return t.doneFor == t.frame.all.id }
func (t *term) setComplete()   { t.doneFor = t.frame.all.id }

func (t *term) textual() bool { return t.Type != truth && !t.Type.Numeric() }

// isField reports whether t is text whose values are read for what they spell.
func (t *term) isField() bool {
	return (t.Type == column.Text || t.Type == column.Mixed) && !t.constant
}

func (t *term) nums() []decimal.Num {
	t.Num = column.Resize(t.Num, t.frame.len())
	return t.Num
}

func (t *term) texts() []string {
	t.Text = column.Resize(t.Text, t.frame.len())
	return t.Text
}

func (t *term) tags() []column.Tag {
	t.Tags = column.Resize(t.Tags, t.frame.len())
	return t.Tags
}

func (t *term) truths() []bool {
	t.holds = column.Resize(t.holds, t.frame.len())
	return t.holds
}

// byRow gives t the text that value makes of each row, whose record an error makes bad.
// That costs a call for each row, so it suits only work that costs far more.
func (t *term) byRow(value func(row int32) (string, column.Tag, error)) *term {
	t.run = func(s *selection) {
		out, tags := t.texts(), t.tags()
		for _, row := range s.rows {
			var err error
			if out[row], tags[row], err = value(row); err != nil {
				t.frame.fault(row, err)
			}
		}
	}
	return t
}

// share makes v's values the term's own, without copying them.
func (t *term) share(v *column.Vector) { t.Text, t.Tags, t.Num = v.Text, v.Tags, v.Num }

// selection is some rows of a frame, in ascending order.
type selection struct {
	rows   []int32
	id     uint64     // new whenever rows is
	parent *selection // holds all of these rows
}

// frame is the rows that terms are evaluated on: a batch's records, or the
// pieces that they explode into.
type frame struct {
	all     selection
	records []int32 // of each piece; nil where the rows are the records
	arena   column.Arena
	state   *state
}

func (f *frame) len() int { return len(f.all.rows) }

// start forgets every value, and gives the frame n rows.
func (f *frame) start(n int) {
	if n > cap(f.all.rows) {
		f.all.rows = make([]int32, n+n/4)
		for i := range f.all.rows {
			f.all.rows[i] = int32(i)
		}
	}
	f.all.rows, f.all.id = f.all.rows[:n], f.state.newID()
	f.arena.Reset()
}

func (f *frame) record(row int32) int32 {
	if f.records == nil {
		return row
	}
	return f.records[row]
}

// fault makes the row's record bad, unless it already is. After a lack of room,
// values are not to be trusted.
func (f *frame) fault(row int32, err error) {
	if record := f.record(row); f.state.faults[record] == nil && f.state.lacking == 0 {
		f.state.faults[record] = err
		f.state.bad++
	}
}

// fits reports whether n more bytes of text may be kept. If not, the attempt fails.
func (f *frame) fits(n int) bool {
	s := f.state
	if s.text()+n > s.room {
		s.lacking += n
		return false
	}
	return true
}

// keep ends a value that was appended to the arena's tail.
func (f *frame) keep(value []byte) string {
	if !f.fits(len(value)) {
		return ""
	}
	return f.arena.Keep(value)
}

// printed keeps a number or a time of x as text.
func (f *frame) printed(x *term, row int32, zone *time.Location) (string, column.Tag) {
	text, tag := x.AppendPrinted(f.arena.Tail(32), int(row), zone)
	return f.keep(text), tag
}

// where returns the rows of s on which holds equals want, using into.
func (f *frame) where(s *selection, holds []bool, want bool, into *selection) *selection {
	rows, n := column.Resize(into.rows, len(s.rows)), 0
	for _, row := range s.rows {
		rows[n] = row
		n += word.OneIf(holds[row] == want)
	}
	return f.narrowed(s, rows[:n], into)
}

// good returns the rows of s whose records are not bad, using into, which may be s.
func (f *frame) good(s, into *selection) *selection {
	if f.state.bad == 0 {
		return s
	}
	rows := into.rows[:0]
	for _, row := range s.rows {
		if f.state.faults[f.record(row)] == nil {
			rows = append(rows, row)
		}
	}
	return f.narrowed(s, rows, into)
}

func (f *frame) narrowed(s *selection, rows []int32, into *selection) *selection {
	same := len(rows) == len(s.rows)
	into.rows = rows
	if same {
		return s
	}
	if into != s {
		into.parent = s
	}
	into.id = f.state.newID()
	return into
}

// state is what the terms of a Program share during one Run.
type state struct {
	batch           *column.Batch
	markers         *decimal.Markers
	surveys         []*survey
	paths           []*jsonPath // into columns of the batch
	records, pieces frame
	faults          []error // by record
	bad             int     // how many of faults are set
	room            int     // for text
	lacking         int     // the bytes of text that found no room
	err             error   // of emit
	memos           int     // the terms that remember results
	lastID          uint64
}

func (s *state) newID() uint64 {
	s.lastID++
	return s.lastID
}

// text is the size of the computed text that is held.
func (s *state) text() int { return s.records.arena.Size() + s.pieces.arena.Size() }

// stopped reports whether nothing more is to be emitted in this attempt.
func (s *state) stopped() bool { return s.err != nil || s.lacking > 0 }
