package column

import "mrx/internal/value/decimal"

// BoundsKind says in what order Bounds hold.
type BoundsKind uint8

const (
	// Unbounded says nothing about the values.
	Unbounded BoundsKind = iota
	// ByValue bounds numbers and times, in Min and Max.
	ByValue
	// ByDate bounds dates, all spelled as 2024-03-01, in MinText and MaxText.
	ByDate
	// ByBytes bounds text, in MinText and MaxText. These may have been cut short.
	ByBytes
)

// Bounds enclose the values, other than missing ones, in a stretch of a column.
type Bounds struct {
	Kind             BoundsKind
	Min, Max         decimal.Num
	MinText, MaxText string
}

// Filter reports whether a job may want any of some records, given the Bounds of each of their columns.
type Filter func(bounds func(column int) Bounds) bool
