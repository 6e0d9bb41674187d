package task

import (
	"math"
	"math/bits"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/mapstage"
	"mrx/split"
)

// Ledger takes the results of a stage's map tasks in input order. That settles
// what no task can know by itself: line numbers, the first bad record, what is
// left of the limits, and whether a split has guessed its start right.
type Ledger struct {
	plan  *plan.Plan
	stage *plan.Stage
	// Where the last task ended: its offset and line in its file.
	end, lines int64
	// rows is how many a stage which only maps may still write, and bad how many
	// records may still be passed over.
	rows, bad int64
	// For each side, its good records and the fields that any of them had.
	records [2]int64
	seen    [2][]bool
	found   [2][]expr.Finding  // for each side's Checks
	lookups []mapstage.Lookups // of the first side, which alone has any
	probing bool
}

// NewLedger starts a stage, before which so many bad records have been passed over.
func NewLedger(p *plan.Plan, stage int, skipped int64) *Ledger {
	l := &Ledger{plan: p, stage: p.Stages[stage], rows: job.NoLimit, bad: p.Job.SkipBad - skipped}
	if p.Stages[stage].Shape == plan.Map {
		l.rows = p.Stages[stage].Limit
	}
	for i, side := range p.Stages[stage].Sides {
		l.seen[i], l.found[i] = make([]bool, len(side.Source().Input.Fields)), make([]expr.Finding, len(side.Checks))
	}
	return l
}

// Limits returns the Limit and Allowed of a task that starts now.
func (l *Ledger) Limits() (rows, bad int64) {
	if l.probing {
		return job.NoLimit, math.MaxInt64
	}
	return l.rows, l.bad
}

// Verdict is what becomes of an attempt at the task whose turn it is.
type Verdict uint8

const (
	// Accept is for an attempt that started where the task before it ended, and stopped where the limits say.
	Accept Verdict = iota
	// Redo is for one that must be made again, with the Limits as they are now.
	Redo
	// Discard is for one whose whole split lies in the last record of the task before.
	Discard
)

// Judge looks at an attempt at a task. It replaces a
// guessed start of the split with the true one.
func (l *Ledger) Judge(t *Spec, r *Result) Verdict {
	s, rows, bad := &t.Split, t.Limit, t.Allowed
	if len(s.Pieces) > 0 && s.Pieces[0].Guessed {
		piece := s.Pieces[0]
		if l.end >= piece.End {
			return Discard
		}
		piece.Start, piece.Guessed = l.end, false
		s.Pieces = []split.Piece{piece}
		if r.Extent.Start != l.end {
			return Redo
		}
	}
	rowsLeft, badLeft := l.Limits()
	if rows != rowsLeft && (l.probing || r.Rows >= rowsLeft) || bad != badLeft && (l.probing || r.Skipped > badLeft) {
		return Redo
	}
	return Accept
}

// Enter takes an accepted attempt, and reports whether its rows and counts are the
// job's. If they are and the ledger is now Probing, the task has stopped at the
// limit, and its split is due once more.
func (l *Ledger) Enter(t *Spec, r *Result) (counts bool, _ error) {
	side := t.Side
	if t.Kind == MapSplit && !t.Split.Pieces[0].Continues {
		l.lines = 0
	}
	if r.Failure != nil {
		return false, r.Failure.Err(l.lines, l.plan.Job.SkipBad)
	}
	for i, seen := range r.Seen {
		l.seen[side][i] = l.seen[side][i] || seen
	}
	for i, found := range r.Findings {
		l.found[side][i].Merge(found)
	}
	counts = !l.probing
	if counts {
		l.records[side] += r.Records - r.Skipped
		l.addLookups(r.Lookups)
		l.bad -= r.Skipped
		if l.rows != job.NoLimit {
			l.rows -= r.Rows
		}
		l.probing = l.rows == 0 && l.Check() != nil
		if l.probing {
			return true, nil
		}
	}
	l.end, l.lines = r.Extent.End, l.lines+r.Extent.Lines
	return counts, nil
}

// Lines is the number of lines that the tasks so far have read of their last file.
func (l *Ledger) Lines() int64 { return l.lines }

// Probing reports whether the limit is reached, and the input is read on only
// to learn whether a name is mistyped.
func (l *Ledger) Probing() bool { return l.probing }

// Enough reports whether the rest of the input is not needed.
func (l *Ledger) Enough() bool { return l.rows == 0 && l.Check() == nil }

// Check fails if the records so far, as a whole, show a mistake, such as a name
// that no JSON or logfmt record has had.
func (l *Ledger) Check() error {
	for side, records := range l.records {
		if records > 0 {
			if err := l.plan.CheckSeen(l.stage.Sides[side], l.seen[side]); err != nil {
				return err
			}
		}
	}
	return l.stage.Judge(l.found)
}

func (l *Ledger) addLookups(found []*mapstage.Lookups) {
	for i, more := range found {
		if i == len(l.lookups) {
			l.lookups = append(l.lookups, mapstage.Lookups{Matched: make([]uint64, len(more.Matched))})
		}
		l.lookups[i].LoneLeft += more.LoneLeft
		for at, marks := range more.Matched {
			l.lookups[i].Matched[at] |= marks
		}
	}
}

// CountUnmatched adds to stats the rows of the stage's hash joins that have no
// partner. The right ones count only if the job asks for that.
func (l *Ledger) CountUnmatched(stats *Stats) {
	for i, side := range l.stage.Sides[0].Chain()[1:] {
		var found mapstage.Lookups
		if i < len(l.lookups) {
			found = l.lookups[i]
		}
		lone := [2]int64{found.LoneLeft}
		if l.plan.Job.CountsLoneRight {
			lone[1] = stats.tableRows[side.Lookup.Table]
			for _, marks := range found.Matched {
				lone[1] -= int64(bits.OnesCount64(marks))
			}
		}
		stats.addUnmatched(side.Lookup.Index, lone)
	}
}
