package reducestage

import (
	"cmp"
	"fmt"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
	"mrx/merge"
	"mrx/reducestage/emit"
)

// leastSegment keeps a deque's spools worth writing, however many deques there are.
const leastSegment = 1 << 10

// windower writes the rows of a Sort stage with their windows. A row waits until
// the furthest lead has arrived, and is then computed in a batch of ready rows.
// See plan.Window for what the records hold.
type windower struct {
	*Task
	emitter *emit.Emitter
	region  *memory.Region
	deques  []*deque

	windows []window
	leads   []*lead
	totals  *totals // nil if there are none
	// values are the columns that pass through, and columns all of the result.
	values, columns []*column.Vector

	// The current group:
	group          []byte // its key
	begun          bool
	arrived, ready int64 // rows
	rank           int64 // of the last ready row
	longest        int   // of its rows

	waiting *deque // each row after a byte that says whether it ties with the one before
	delay   int64  // the most rows that wait

	batch  windowBatch
	atOnce int
	size   int // a bound of the text that the batch computes
	// For --per-key:
	kept   []int32
	copies []*column.Vector
}

// windowBatch is some rows in order, of any number of groups.
type windowBatch struct {
	// rows are advanced as each window takes its argument from their front.
	rows           []string
	numbers, ranks []int64 // in the row's group, from 1
	arena          column.Arena
	// fault is the first row whose window has no value, if Err is set.
	fault column.Fault
}

func (b *windowBatch) fail(row int, w *plan.Window, err error) {
	if b.fault.Err == nil || row < b.fault.Row {
		b.fault = column.Fault{Row: row, Err: windowError(w.Text, err)}
	}
}

func windowError(text string, err error) error { return fmt.Errorf("--map, in %s: %w", text, err) }

func newWindower(t *Task, emitter *emit.Emitter) (_ *windower, err error) {
	w := &windower{Task: t, emitter: emitter, atOnce: t.Stage.BatchRows(), values: t.Stage.Sides[0].ValueVectors()}
	size := 0
	for _, planned := range t.Stage.Windows {
		if planned.Reducer.Def != nil {
			size += 2 * (planned.Reducer.StateSize() + 256)
		}
	}
	if w.region, err = memory.NewRegion(size); err != nil {
		return nil, err
	}
	if len(t.Stage.Reducers) > 0 {
		if w.totals, err = newTotals(t, w.region); err != nil {
			w.region.Free()
			return nil, err
		}
	}
	w.waiting = w.newDeque()
	w.columns = make([]*column.Vector, len(w.values)+len(t.Stage.Windows))
	for i := range t.Stage.Windows {
		planned := &t.Stage.Windows[i]
		w.columns[planned.Column] = w.addWindow(planned)
	}
	values := w.values
	for i := range w.columns {
		if w.columns[i] == nil {
			w.columns[i], values = values[0], values[1:]
		}
		w.copies = append(w.copies, new(column.Vector))
	}
	for _, d := range w.deques {
		d.segmentSize = max(int(t.Share.Longest)/2/len(w.deques), leastSegment)
	}
	return w, nil
}

func (w *windower) newDeque() *deque {
	d := &deque{task: w.Task}
	w.deques = append(w.deques, d)
	return d
}

func (w *windower) add(records []merge.Record) error {
	for i := range records {
		r := &records[i]
		if !w.begun || !r.Repeats && !strings.HasPrefix(r.Key(), word.String(w.group)) {
			if err := w.startGroup(r.Key()); err != nil {
				return err
			}
		}
		var err error
		switch {
		case w.totals != nil && w.arrived == 0:
			err = w.addBeforeRows(r)
		case w.leads != nil:
			err = w.arrive(r.Value(), r.Repeats)
		default:
			w.arrived, w.longest = w.arrived+1, max(w.longest, len(r.Data))
			err = w.take(r.Value(), r.Repeats)
		}
		if err != nil {
			return err
		}
	}
	if err := w.flush(); err != nil || w.totals == nil {
		return err
	}
	return w.totals.checkSize()
}

func (w *windower) startGroup(key string) error {
	if err := w.endGroup(); err != nil {
		return err
	}
	w.group, w.begun = append(w.group[:0], key[:w.Stage.GroupLen(key)]...), true
	w.arrived, w.ready, w.longest = 0, 0, 0
	return nil
}

// endGroup takes the rows that wait for leads which will not come.
func (w *windower) endGroup() error {
	for w.waiting.count > 0 {
		if err := w.takeWaiting(); err != nil {
			return err
		}
	}
	return nil
}

// addBeforeRows takes what a group's totals are made of, and then its first row.
func (w *windower) addBeforeRows(r *merge.Record) error {
	if key := r.Key()[len(w.group):]; key[0] != plan.RowSection {
		return w.totals.add(key, r.Value(), r.Repeats)
	}
	if err := w.totals.finish(); err != nil {
		// The rows before may reach a limit, and then this group is of no account.
		return cmp.Or(w.flush(), err)
	}
	w.longest = len(w.totals.encoded)
	return w.arrive(r.Value(), false)
}

const tied, notTied = "\x01", "\x00"

// arrive hands the leads their arguments, and has the row wait for its own.
func (w *windower) arrive(row string, ties bool) (err error) {
	w.arrived, w.longest = w.arrived+1, max(w.longest, len(row))
	for _, l := range w.leads {
		if row, err = l.arrive(row, w.arrived); err != nil {
			return err
		}
	}
	flag := notTied
	if ties {
		flag = tied
	}
	if err := w.waiting.push(flag, row); err != nil || w.waiting.count <= w.delay {
		return err
	}
	return w.takeWaiting()
}

func (w *windower) takeWaiting() error {
	for _, l := range w.leads {
		if err := l.take(&w.batch.arena); err != nil {
			return err
		}
	}
	row, err := w.waiting.popFront()
	if err != nil {
		return err
	}
	return w.take(w.batch.arena.Copy(row[1:]), row[:1] == tied)
}

// take adds a row to the batch.
func (w *windower) take(row string, ties bool) error {
	w.ready++
	if !ties || w.ready == 1 {
		w.rank = w.ready
	}
	b := &w.batch
	b.rows, b.numbers, b.ranks = append(b.rows, row), append(b.numbers, w.ready), append(b.ranks, w.rank)
	if w.totals != nil {
		w.totals.take(&b.arena)
	}
	// A window may give a short row the value of any other in its group.
	w.size += w.longest * (1 + len(w.Stage.Windows))
	if len(b.rows) < w.atOnce && w.size < int(w.Share.Longest) {
		return nil
	}
	return w.flush()
}

// flush computes and writes the batch.
func (w *windower) flush() error {
	b := &w.batch
	if len(b.rows) == 0 {
		return nil
	}
	for _, window := range w.windows {
		if err := window.compute(b); err != nil {
			return err
		}
	}
	for _, v := range w.values {
		rowcode.Decode(b.rows, v)
	}
	if w.totals != nil {
		w.totals.decode()
	}
	good := len(b.rows)
	if b.fault.Err != nil {
		good = b.fault.Row
	}
	err := w.write(good)
	b.rows, b.numbers, b.ranks, w.size = b.rows[:0], b.numbers[:0], b.ranks[:0], 0
	b.arena.Reset()
	return cmp.Or(err, b.fault.Err)
}

// write writes the first n rows of the batch, less those past --per-key.
func (w *windower) write(n int) error {
	if w.Stage.PerKey == job.NoLimit {
		return w.emitter.Rows(w.columns, 0, n)
	}
	w.kept = w.kept[:0]
	for row, number := range w.batch.numbers[:n] {
		if number <= w.Stage.PerKey {
			w.kept = append(w.kept, int32(row))
		}
	}
	for i, v := range w.columns {
		w.copies[i].Gather(v, w.kept)
	}
	return w.emitter.Rows(w.copies, 0, len(w.kept))
}

func (w *windower) finish() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	return w.flush()
}

func (w *windower) release() {
	if w.totals != nil {
		w.totals.streams.Release()
	}
	for _, d := range w.deques {
		d.clear()
	}
	w.region.Free()
}
