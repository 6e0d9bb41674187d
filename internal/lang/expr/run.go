package expr

import (
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// allRecords is more than any batch has.
const allRecords = 1 << 24

// RoomError says that one row computes more text than there is room for.
type RoomError struct {
	Record int
	// Text has the size of the text, as far as it is known.
	Text memory.ShortError
}

func (e *RoomError) Error() string { return e.Text.Error() }

// Unwrap asks for a larger share, which has room for text of twice its longest record.
func (e *RoomError) Unwrap() error {
	return &memory.ShortError{What: e.Text.What, Need: (e.Text.Need + 1) / 2}
}

// Run emits the rows of b's good records that Where keeps, in order, and at most
// 4096 at a time if the program explodes. It never emits no rows. It computes as
// many at a time as have room for their text. A row that alone has none gives a
// *RoomError, along with the Result of the records before it.
func (p *Program) Run(b *column.Batch, room int, emit func(*Rows) error) (Result, error) {
	p.begin(b, room)
	p.emit = emit
	for from := 0; from < b.Len; {
		to := min(b.Len, from+p.most)
		done := p.attempt(from, to)
		switch {
		case p.err != nil:
			return Result{}, p.err
		case p.lacking == 0:
			p.takeMore()
		case to-from == 1 && p.faults[from] != nil:
			done = to // it gives no rows anyway
		case !p.takeFewer(to - from):
			need := memory.Size(p.text() + p.lacking)
			return p.finish(from), &RoomError{from, memory.ShortError{What: "a row's computed text", Need: need}}
		}
		from = done
	}
	return p.finish(b.Len), nil
}

func (p *Program) begin(b *column.Batch, room int) {
	if p.bad > 0 {
		clear(p.faults)
	}
	p.batch, p.room, p.err, p.bad = b, room, nil, len(b.Faults)
	p.faults = column.Resize(p.faults, b.Len)
	for _, fault := range b.Faults {
		p.faults[fault.Row] = fault.Err
	}
	clear(p.result.Counts)
}

// attempt runs the records from from up to to, and returns where it lacked room.
// No row of that record or a later one has been emitted.
func (p *Program) attempt(from, to int) (done int) {
	f := &p.records
	f.start(p.batch.Len)
	p.pieces.start(0)
	p.lacking, p.peak = 0, 0
	valid := f.good(f.narrowed(&f.all, f.all.rows[from:to], &p.window), &p.valid)
	for _, path := range p.paths {
		path.search(valid)
	}
	for _, counter := range p.counters {
		counter.eval(valid)
	}
	kept := valid
	if p.where != nil {
		p.where.eval(valid)
		kept = f.where(valid, p.where.holds, true, &p.kept)
	}
	done = from
	if e := p.explosion; e == nil {
		p.produce(f, kept, true)
	} else {
		for _, source := range e.sources {
			source.eval(kept)
		}
		e.emitted = int32(from)
		e.run(f.good(kept, &p.uncut))
		done = int(e.emitted)
	}
	if p.lacking == 0 {
		done = to
	}
	p.count(valid, done)
	return done
}

// takeFewer makes the next attempt smaller than one of n records, if it can be.
func (p *Program) takeFewer(n int) bool {
	p.most = max(1, n/2)
	if n == 1 && p.pieces.len() > 1 {
		p.explosion.step = p.pieces.len() / 2
		return true
	}
	return n > 1
}

// takeMore makes the next attempt larger, if the last left much room.
func (p *Program) takeMore() {
	if max(p.peak, p.text()) > p.room/3 {
		return
	}
	if e := p.explosion; e != nil && e.step < mostPieces {
		e.step = min(2*e.step, mostPieces)
	} else {
		p.most = min(2*p.most, allRecords)
	}
}

// produce evaluates the outputs on the selected rows, and emits the good ones.
func (p *Program) produce(f *frame, s *selection, emit bool) {
	keys := 0 // rows may share their text, but each has order keys of its own
	for i := range p.outputs {
		o := &p.outputs[i]
		if o.term.eval(s); o.order != nil && !o.term.Type.Numeric() {
			text := o.term.Text
			for _, row := range s.rows {
				keys += len(text[row])
			}
		}
	}
	// Those of a lone row may take what no others need.
	if keys > p.room*(1+word.OneIf(len(s.rows) == 1)) {
		p.lacking += keys
	}
	p.peak = max(p.peak, p.text(), keys)
	if p.stopped() {
		return
	}
	// Order keys are made from dense rows, and may show more records to be bad.
	for bad := -1; bad != p.bad; {
		bad, s = p.bad, f.good(s, &p.emitted)
		for i := range p.outputs {
			p.outputs[i].collect(s)
		}
	}
	if !emit || len(s.rows) == 0 {
		return
	}
	for i := range p.outputs {
		if o := &p.outputs[i]; o.survey != nil {
			o.surveyed.eval(s)
			o.survey.look(o.surveyed, s.rows, o.vector.Text)
		}
	}
	switch p.rows.Len = len(s.rows); {
	case f.records == nil:
		p.rows.Records = s.rows
	case s == &f.all:
		p.rows.Records = f.records
	default:
		p.owners = column.Gather(p.owners, f.records, s.rows)
		p.rows.Records = p.owners
	}
	p.err = p.emit(&p.rows)
}

// count adds to the counters the good records of valid that come before end.
func (p *Program) count(valid *selection, end int) {
	for i, counter := range p.counters {
		n, _ := slices.BinarySearch(valid.rows, int32(end))
		count := 0
		for _, record := range valid.rows[:n] {
			count += word.OneIf(counter.holds[record]) & word.OneIf(p.faults[record] == nil)
		}
		p.result.Counts[i] += int64(count)
	}
}

// finish lists the faults of the records before end.
func (p *Program) finish(end int) Result {
	p.result.Faults = p.result.Faults[:0]
	if p.bad > 0 {
		for record, err := range p.faults[:end] {
			if err != nil {
				p.result.Faults = append(p.result.Faults, column.Fault{Row: record, Err: err})
			}
		}
	}
	return p.result
}
