package parquet

import (
	"io"
	"math/bits"
	"time"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

const (
	// A row group beyond either size is shared among tasks. Each of them reads its
	// dictionaries, and the pages at its edges, again.
	largeGroupRows  = 1 << 18
	largeGroupBytes = 64 << 20
	// cutsPerGroup and mostRowsUncut space the places at which that is done.
	cutsPerGroup  = 16
	mostRowsUncut = 1 << 16
	sampleRows    = 4 * column.BatchRows

	// batchText is about the most text that a batch of several rows makes.
	batchText = 128 << 10
)

// Request is what a job wants from a file.
type Request struct {
	// Fields gives the columns of each batch. That of kind File is left alone.
	Fields []column.Field
	// First is the layout of the job's first input, with the types that hold the values of all.
	First    job.Layout
	Union    bool // a column that the file lacks is null
	Complete bool // a column that First lacks is refused
	// KeepsRecords says that Raw will be called.
	KeepsRecords bool
	Filter       column.Filter // or nil
	Zone         *time.Location
	Missing      []string
	Rows         int // in a batch
	Longest      int // the most text of a nested value
	// Remote says that each read is a request to a store.
	Remote bool

	// Start and End are a stretch of the file's bytes, which stands for the same share
	// of its rows. Stretches that meet give each row once. With Sample, it is a few rows at Start.
	Start, End int64
	Sample     bool
}

// Reader gives some of a file's rows as batches.
type Reader struct {
	binding
	from, to int64 // the rows that the stretch stands for

	groups  []rowGroup // that are yet to be looked at
	next    int64      // the first row of groups
	row     int64      // of the file, with which the next batch starts
	left    int64      // rows to read in the current group
	covered int64
	// batchStart is what was covered before the latest batch.
	batchStart int64
}

// NewReader binds the request's fields to the file's columns. A File has one Reader.
func (f *File) NewReader(request Request) (*Reader, error) {
	r := &Reader{binding: binding{Request: request, file: f}, groups: f.groups, from: f.rowAt(request.Start), to: f.rowAt(request.End)}
	if request.Sample {
		r.to = r.from + sampleRows
	}
	if err := r.bind(); err != nil {
		return nil, err
	}
	return r, nil
}

func (f *File) rowAt(offset int64) int64 {
	high, low := bits.Mul64(uint64(f.rows), uint64(max(0, min(offset, f.size))))
	row, _ := bits.Div64(high, low, uint64(f.size))
	return int64(row)
}

// Covered is the number of the stretch's rows that have been read or ruled out.
func (r *Reader) Covered() int64 { return r.covered }

// Before is what was Covered before the latest batch.
func (r *Reader) Before() int64 { return r.batchStart }

// Progress is about the share of the stretch that is covered.
func (r *Reader) Progress() float64 { return min(1, float64(r.covered)/float64(max(1, r.to-r.from))) }

// Next fills a batch, or returns io.EOF.
func (r *Reader) Next(b *column.Batch) error {
	for r.left == 0 {
		if len(r.groups) == 0 || r.next >= r.to {
			return io.EOF
		}
		g, start := r.groups[0], r.next
		r.groups, r.next = r.groups[1:], start+g.rows
		if g.rows > 0 && r.next > r.from {
			if err := r.openGroup(g, start); err != nil {
				return err
			}
		}
	}
	n, err := r.readColumns()
	if err != nil {
		return err
	}
	r.fill(b, n)
	r.batchStart = r.covered
	r.row, r.left, r.covered = r.row+int64(n), r.left-int64(n), r.covered+int64(n)
	return nil
}

// openGroup goes to the stretch's rows in a group, unless the filter rules them out.
func (r *Reader) openGroup(g rowGroup, start int64) error {
	if err := r.file.chunks(g, r.cursors); err != nil {
		return err
	}
	from, to := r.cut(g, r.from-start), r.cut(g, r.to-start)
	if r.Sample {
		to = min(from+sampleRows, g.rows)
		if from == g.rows {
			from, to = 0, min(sampleRows, g.rows)
		}
	}
	if from == to || r.Filter != nil && !r.Filter(r.bounds) {
		r.covered += to - from
		return nil
	}
	r.row, r.left = start+from, to-from
	for _, c := range r.flat {
		if err := c.seekRow(from, g.rows); err != nil {
			return c.blame(err)
		}
	}
	for _, n := range r.nested {
		for _, leaf := range n.leaves {
			var before int64
			before, leaf.err = leaf.seek(from)
			leaf.at, leaf.n = 0, 0
			if leaf.skipRows(before); leaf.err != nil {
				return leaf.blame(leaf.err)
			}
		}
	}
	return nil
}

// cut returns the place near a row of a group at which one task's rows end and the
// next one's start. It depends on nothing that differs between them.
func (r *Reader) cut(g rowGroup, row int64) int64 {
	divisible := g.rows > largeGroupRows || g.bytes > largeGroupBytes
	for _, c := range r.cursors {
		// Without an index, a row is found by the header of each page before it.
		divisible = divisible && (c.hasOffsetIndex() || !r.Remote && c.leaf.rep == 0)
	}
	step := g.rows
	if divisible {
		step = min(g.rows/cutsPerGroup+1, mostRowsUncut)
	}
	if row >= g.rows {
		return g.rows
	}
	return min((max(row, 0)+step/2)/step*step, g.rows)
}

func (r *Reader) bounds(field int) column.Bounds {
	if c := r.columns[field].cursor; c != nil {
		return c.bounds()
	}
	return column.Bounds{}
}

// seekRow goes to a row of a chunk that has one entry for each.
func (c *cursor) seekRow(row, rows int64) error {
	before, err := c.seek(row)
	if err == nil && c.chunk.MetaData.NumValues != rows {
		return damaged("a column has %d rows in a row group of %d", c.chunk.MetaData.NumValues, rows)
	}
	for before > 0 && err == nil {
		if err = c.fillRows(); err == nil {
			n := min(before, int64(c.left), column.BatchRows)
			before, err = before-n, c.read(int(n))
		}
	}
	return err
}

func (c *cursor) fillRows() error {
	if err := c.fill(); err != nil || c.left > 0 {
		return err
	}
	return errFewRows
}

// readColumns reads the next rows, up to the end of any page, of which a batch holds views.
func (r *Reader) readColumns() (n int, err error) {
	n = int(min(int64(r.Rows), r.left))
	rowText := 1
	for _, c := range r.flat {
		if err := c.fillRows(); err != nil {
			return 0, c.blame(err)
		}
		if n = min(n, c.left); c.coded {
			rowText += c.dictionary.longest
		} else {
			rowText += len(c.plain) / c.left
		}
	}
	if r.record != nil {
		n = min(n, batchText/rowText+1)
	}
	if n, err = r.readNested(n); err != nil {
		return 0, err
	}
	for _, c := range r.flat {
		if err := c.read(n); err != nil {
			return 0, c.blame(err)
		}
	}
	return n, nil
}

// readNested reads most rows, or fewer if they are long.
func (r *Reader) readNested(most int) (n int, _ error) {
	if len(r.nested) == 0 {
		return most, nil
	}
	for _, c := range r.nested {
		c.reset()
	}
	for text := 0; n < most && text < batchText; n++ {
		for _, c := range r.nested {
			size, err := c.addRow(r.Longest)
			if err != nil {
				return 0, err
			}
			text += size
		}
	}
	return n, nil
}

func (r *Reader) fill(b *column.Batch, n int) {
	b.Len, b.Starts, b.Ends, b.Faults = n, nil, nil, nil
	b.Columns = column.Resize(b.Columns, len(r.Fields))
	if r.record != nil {
		r.record.start(n)
	}
	for i, f := range r.Fields {
		switch v := &b.Columns[i]; f.Kind {
		case column.Name, column.Position:
			*v = r.columns[i].vector(n)
		case column.Line, column.Record:
			*v = r.record.vector(f.Kind == column.Record)
		case column.Offset:
			v.Type, v.Num = column.Number, column.Resize(v.Num, n)
			for row := range v.Num {
				v.Num[row] = decimal.Int(r.row + int64(row))
			}
		default:
		}
	}
}

// Raw returns a row of the latest batch as a line of CSV.
func (r *Reader) Raw(row int) string {
	if r.record == nil {
		return "\n"
	}
	return r.record.line(row)
}
