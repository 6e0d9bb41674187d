package mapstage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"mrx/internal/base/simd"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/hashtable"
	"mrx/internal/value/rowcode"
)

// program computes a side's rows from a batch of its source's records.
type program interface {
	Run(b *column.Batch, room int, emit func(*expr.Rows) error) (expr.Result, error)
	Findings() []expr.Finding
	Explodes() bool
}

// compile returns the program of a side, with its lookups.
func (m *mapper) compile(side *plan.Side) (program, error) {
	own, err := side.Compile()
	if err != nil || side.Lookup == nil {
		return own, err
	}
	l := &lookup{Lookup: side.Lookup, own: own, table: m.Tables[side.Lookup.Table], atOnce: m.Stage.BatchRows()}
	if l.left, err = m.compile(l.Left); err != nil {
		return nil, err
	}
	l.keys, l.packer = l.table.keys.Reader(), newJoinKeys(l.Lookup, l.Left)
	l.batch.Columns, l.copies = make([]column.Vector, len(l.Columns)), make([]column.Vector, len(l.Columns))
	l.values = l.Right.ValueVectors()[len(l.packer.columns):]
	l.tally = new(Lookups)
	if m.Plan.Job.CountsLoneRight {
		l.tally.Matched = make([]uint64, (l.table.rows+63)/64)
	}
	m.result.Lookups = append(m.result.Lookups, l.tally)
	return l, nil
}

// Lookups is what a task has found in a join's table.
type Lookups struct {
	LoneLeft int64
	// Matched has a bit for each of the table's rows that has a partner, if the job asks for that.
	Matched []uint64
}

// lookup joins the rows of one program to those of a table, and runs another on the pairs.
type lookup struct {
	*plan.Lookup
	left   program
	own    *expr.Program
	table  *JoinTable
	keys   *hashtable.Table
	packer *tableKeys
	tally  *Lookups
	atOnce int

	// The pairs that wait: each one's place among the left rows, and its right row.
	lefts, rights []int32
	codes         []int32  // of the right rows
	spans         []span   // likewise
	encoded       []string // likewise

	values  []*column.Vector // of the right rows
	copies  []column.Vector  // of the left rows' values
	batch   column.Batch
	records []int32 // of the rows that own emits
	result  expr.Result
}

func (l *lookup) Findings() []expr.Finding { return append(l.left.Findings(), l.own.Findings()...) }

// Explodes is true, since rows may share their text as those of an explosion do.
func (l *lookup) Explodes() bool { return true }

// Run gives each pair that is bad as a fault of its left record, which may so have several.
func (l *lookup) Run(b *column.Batch, room int, emit func(*expr.Rows) error) (expr.Result, error) {
	l.result.Faults, l.batch.LogStart = l.result.Faults[:0], b.LogStart
	clear(l.result.Counts)
	found, err := l.left.Run(b, room, func(rows *expr.Rows) error { return l.join(rows, room, emit) })
	l.result.Faults = append(l.result.Faults, found.Faults...)
	slices.SortStableFunc(l.result.Faults, func(a, b column.Fault) int { return a.Row - b.Row })
	return l.result, err
}

func (l *lookup) join(rows *expr.Rows, room int, emit func(*expr.Rows) error) error {
	groups, t := l.keys.Find(l.packer.pack(rows)), l.table
	absent := t.absentRow()
	if t.starts == nil && !l.AsOf && l.How != job.Anti && len(groups) <= l.atOnce {
		if err := l.pairSingly(rows, groups); err != nil {
			return err
		}
		return l.flush(rows, room, emit)
	}
	for row, group := range groups {
		from, to := l.partners(rows, row, group)
		if l.tally.Matched != nil {
			l.markMatched(from, to)
		}
		switch {
		case from == to:
			l.tally.LoneLeft++
			if err := l.checkEncoding(rows, row); err != nil {
				return err
			}
			if l.How.KeepsLoneLeft() {
				l.lefts, l.rights = append(l.lefts, int32(row)), append(l.rights, absent)
			}
		case l.How == job.Semi:
			l.lefts, l.rights = append(l.lefts, int32(row)), append(l.rights, absent)
		case l.How != job.Anti:
			for partner := from; partner < to; partner++ {
				if len(l.lefts) >= l.atOnce {
					if err := l.flush(rows, room, emit); err != nil {
						return err
					}
				}
				l.lefts, l.rights = append(l.lefts, int32(row)), append(l.rights, int32(partner))
			}
		}
	}
	return l.flush(rows, room, emit)
}

// pairSingly makes the pairs where no key has two rows, without a branch on whether a row has a partner.
func (l *lookup) pairSingly(rows *expr.Rows, groups []uint32) error {
	lefts, rights := column.Resize(l.lefts, len(groups)), column.Resize(l.rights, len(groups))
	absent, least := uint32(l.table.absentRow()), uint32(0)
	if l.How.KeepsLoneLeft() {
		least = 1
	}
	n, matched := 0, 0
	for row, group := range groups {
		lefts[n], rights[n] = int32(row), int32(min(group-1, absent))
		found := uint32((uint64(group) + math.MaxUint32) >> 32)
		n, matched = n+int(found|least), matched+int(found)
	}
	l.lefts, l.rights = lefts[:n], rights[:n]
	l.tally.LoneLeft += int64(len(groups) - matched)
	if l.tally.Matched != nil {
		for _, group := range groups {
			l.markMatched(l.partners(rows, 0, group))
		}
	}
	for row := 0; matched < len(groups) && l.table.hasOneEncoding() && row < len(groups); row++ {
		if groups[row] != 0 {
			continue
		}
		if err := l.checkEncoding(rows, row); err != nil {
			return err
		}
	}
	return nil
}

// partners bounds the rows of the table that a left row matches.
func (l *lookup) partners(rows *expr.Rows, row int, group uint32) (from, to uint32) {
	if group == 0 {
		return 0, 0
	}
	from, to = l.table.rowsOf(group)
	if !l.AsOf {
		return from, to
	}
	rank, ranked := rows.Columns[l.Left.Key[len(l.Left.Key)-1]].Num[row], l.table.spans[from:to]
	n := uint32(sort.Search(len(ranked), func(i int) bool { return decimal.Cmp(l.table.rank(ranked[i]), rank) > 0 }))
	if n == 0 || rank.Missing() {
		return 0, 0
	}
	return from + n - 1, from + n
}

func (l *lookup) markMatched(from, to uint32) {
	// The rows of a key are marked together, so the first tells of all.
	for row, marks := from, l.tally.Matched; row < to && marks[row/64]&(1<<(row%64)) == 0; row++ {
		marks[row/64] |= 1 << (row % 64)
	}
}

func (l *lookup) checkEncoding(rows *expr.Rows, row int) error {
	for _, at := range l.packer.columns {
		if v := rows.Columns[at]; !v.Type.Numeric() {
			if err := l.table.checkEncoding(v.Text[row]); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush runs the program on the pairs that wait.
func (l *lookup) flush(rows *expr.Rows, room int, emit func(*expr.Rows) error) error {
	lefts := l.lefts
	defer func() { l.lefts, l.rights = l.lefts[:0], l.rights[:0] }()
	if len(lefts) == 0 {
		return nil
	}
	same := l.fill(rows)
	found, err := l.own.Run(&l.batch, room, func(out *expr.Rows) error {
		if same && !l.own.Explodes() && out.Len == rows.Len {
			return emit(&expr.Rows{Len: out.Len, Columns: out.Columns, Records: rows.Records})
		}
		l.records = column.Resize(l.records, out.Len)
		for i, pair := range out.Records {
			l.records[i] = rows.Records[lefts[pair]]
		}
		return emit(&expr.Rows{Len: out.Len, Columns: out.Columns, Records: l.records})
	})
	for _, fault := range found.Faults {
		if len(l.values) > 0 && l.rights[fault.Row] != l.table.absentRow() {
			fault.Err = fmt.Errorf("%w; the value may be from this row's partner in the join", fault.Err)
		}
		l.result.Faults = append(l.result.Faults, column.Fault{Row: int(rows.Records[lefts[fault.Row]]), Err: fault.Err})
	}
	l.result.Counts = column.Resize(l.result.Counts, len(found.Counts))
	for i, n := range found.Counts {
		l.result.Counts[i] += n
	}
	if tooLong, ok := errors.AsType[*expr.RoomError](err); ok {
		tooLong.Record = int(rows.Records[lefts[tooLong.Record]])
	}
	return err
}

// fillRight sets the values of the right rows that wait.
func (l *lookup) fillRight() {
	t := l.table
	if len(l.values) == 0 {
		return
	}
	if t.dictionary != nil {
		l.codes = column.Resize(l.codes, len(l.rights))
		for i, row := range l.rights {
			l.codes[i] = int32(t.codes[row])
		}
		for i, v := range l.values {
			v.Gather(&t.decoded[i], l.codes)
			if !slices.Contains(v.Tags, column.Absent) && !slices.Contains(v.Tags, column.Literal) {
				v.Tags = v.Tags[:0]
			}
		}
		return
	}
	l.spans = column.Gather(l.spans, t.spans, l.rights)
	l.encoded = column.Resize(l.encoded, len(l.spans))
	for i, s := range l.spans {
		l.encoded[i] = t.row(s)
	}
	simd.Prefetch(l.encoded)
	for _, v := range l.values {
		rowcode.Decode(l.encoded, v)
	}
}

// fill makes a batch of the pairs that wait, and reports whether those are the left rows, once each.
func (l *lookup) fill(rows *expr.Rows) (same bool) {
	l.fillRight()
	// Mostly each left row has just one partner, and needs no copy.
	same = len(l.lefts) == rows.Len
	for i := 0; same && l.table.starts != nil && i < len(l.lefts); i++ {
		same = int(l.lefts[i]) == i
	}
	l.batch.Len = len(l.lefts)
	for i, place := range l.Columns {
		switch {
		case place.Side == 1:
			l.batch.Columns[i] = *l.values[place.Value-len(l.packer.columns)]
		case same:
			l.batch.Columns[i] = *rows.Columns[l.Left.Values[place.Value]]
		default:
			l.copies[i].Gather(rows.Columns[l.Left.Values[place.Value]], l.lefts)
			l.batch.Columns[i] = l.copies[i]
		}
	}
	return same
}
