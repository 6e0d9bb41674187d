package expr

import (
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// Scope says what the names in an expression stand for.
type Scope interface {
	// Has reports whether there is a column of this name. The bare words line,
	// file and offset are calls only where there is none.
	Has(name string) bool
	// Bind returns the place in Batch.Columns of the field f, which n reads.
	Bind(n *Node, f column.Field) (index int, t column.Type, err error)
}

// Use is the form in which an Output is wanted.
type Use uint8

const (
	// AsIs keeps the expression's own type. A truth value is Mixed.
	AsIs Use = iota
	// AsNumber gives a Number. Text that is neither a number nor missing is a fault.
	AsNumber
	// AsAveraged is AsNumber, but a Time stays one, as the average of times is a time.
	AsAveraged
	// AsExtreme is for min and max. It turns Text and Mixed into a Mixed vector
	// that has Num too. Tags is empty unless some value is an ISO date; then
	// String marks the dates and Literal the rest. Other types pass as they are.
	AsExtreme
	// AsOrder gives Bytes that compare as the values are to be ordered.
	AsOrder
	// AsCounted gives a Number that is missing just where the value is.
	AsCounted
	// AsRank gives a Number for a number, a time, a time of day or an ISO date, which compares as they do.
	AsRank
)

// Output is one column that a Program computes.
type Output struct {
	Expr *Node
	Use  Use
	Desc bool // for AsOrder
	// Unicode makes text that is not UTF-8 a fault.
	Unicode bool
	// Matched says that it is a join's key, whose encoding is surveyed.
	Matched bool
}

// Spec is all that is computed from one batch.
type Spec struct {
	Where    *Node // nil keeps every record
	Counters []*Node
	Outputs  []Output
	Mark     decimal.Mark
	Missing  *decimal.Markers
	Calendar timestamp.Calendar
	Exact    bool // the inputs are reducers' results, so quotients stay exact
	// Reducers are named in messages when one is misplaced or mistyped.
	Reducers []string
}

// Rows are computed rows. They are valid during the call that receives them,
// and must not be changed.
type Rows struct {
	Len     int
	Columns []*column.Vector // one for each Output
	Records []int32          // each row's record in the batch
}

// Slice returns a view of the rows from from up to to.
func (r *Rows) Slice(from, to int) *Rows {
	if to-from == r.Len {
		return r
	}
	part := &Rows{Len: to - from, Records: r.Records[from:to]}
	for _, v := range r.Columns {
		part.Columns = append(part.Columns, new(v.Slice(from, to)))
	}
	return part
}

// Result is what a Program found in a batch. It is valid until the next Run.
type Result struct {
	Faults []column.Fault // the batch's and the program's, by record, each once
	Counts []int64        // for each counter, over the good records, before Where
}
