// Package plan turns a job into a graph of stages. It touches nothing outside
// itself, so every process that is given the same job and inputs arrives at the same plan.
package plan

import (
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/lang/pattern"
	"mrx/internal/output/encode"
	"mrx/internal/output/parquet"
	"mrx/internal/value/column"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/sortkey"
)

// Plan is a job as a graph of stages. Each reads inputs of the job, or the
// results of stages before it, and the last writes the output.
type Plan struct {
	Job    job.Job
	Inputs []job.Input
	Stages []*Stage
	Style  encode.Style
	// Parquet, if the output is that, encodes it in place of the Style.
	Parquet *parquet.Table
	// Preamble is what every part of the output starts with.
	Preamble string
	// Extension is that of a part's name, without compression.
	Extension string

	joins    []JoinStats
	query    *Query
	columns  int       // the outputs of all sides
	widest   int       // the most columns that were added at once
	spec     expr.Spec // that each side starts from
	patterns struct {
		once, eachTask memory.Size        // what the regular expressions take
		compiled       []*pattern.Pattern // held, so that tasks need not compile them again
	}
}

// Shape is what a stage does between its map and its result.
type Shape uint8

const (
	// Map passes rows on in input order.
	Map Shape = iota
	// Sort orders rows by part, key and order, and keeps input order among equals.
	Sort
	// Group reduces the rows of each key to one.
	Group
	// Join pairs the rows of two sides that have the same key.
	Join
)

// Raw says how a last stage finds the whole records that it writes as they came.
// In any form, a line that gnusort can print from its key has only that key.
type Raw uint8

const (
	// NotRaw is a stage whose result is typed columns.
	NotRaw Raw = iota
	// RawValue has the record as the value.
	RawValue
	// RawWhole has a key that is the front of the record, and the rest as the value.
	RawWhole
	// RawTail is RawWhole behind a prefix, whose length ends the value as a u32.
	RawTail
	// RawInverted has a key that ends with the line in descending order. The value is the
	// length of the key before that, as a u32, and the line's end.
	RawInverted
)

// Stage is one pass of map, and unless its shape is Map, shuffle and reduce.
type Stage struct {
	Shape Shape
	Sides []*Side
	Last  bool
	// IsTable says that its result is the right side of a Lookup.
	IsTable bool
	Raw     Raw

	KeyTypes []column.Type
	Limit    int64 // of the result's rows, or job.NoLimit

	// For Sort:
	PerKey int64 // rows of each key to keep, or job.NoLimit
	Unique bool  // keep the first of the rows that order alike
	Lines  *Lines
	// Folders, the outermost first, are what a last stage sorts by to write a folder for each value.
	Folders []Folder
	// FromFirst is the place of a value that each row takes from the first row
	// of its key, or None.
	FromFirst int
	Windows   []Window
	Sampling  *Sampling

	// For Group:
	Reducers []Reducer // also a Sort's, for total(R)
	Finish   *Side     // computes the result from the key and the reducers' results

	Pairing *Pairing // for Join
	Piping  *Piping  // for a Map or Sort with commands

	width    int // the vectors that it computes
	listed   int // see expr.Program.Width
	explodes bool
}

// None stands for an index that does not apply.
const None = -1

// Tables lists the stages whose whole results every map task of this one sees.
func (s *Stage) Tables() (stages []int) {
	for _, side := range s.Sides {
		for ; side.Lookup != nil; side = side.Lookup.Left {
			stages = append(stages, side.Lookup.Table)
		}
	}
	return stages
}

// ReadsInput reports whether some side reads one of the job's inputs.
func (s *Stage) ReadsInput() bool {
	return slices.ContainsFunc(s.Sides, func(side *Side) bool { return side.Source().From.Input != None })
}

// Reads lists the stages whose results it reads. No other stage reads those.
func (s *Stage) Reads() []int {
	stages := s.Tables()
	for _, side := range s.Sides {
		if from := side.Source().From; from.Stage != None {
			stages = append(stages, from.Stage)
		}
	}
	return stages
}

// Lines is a sort by the text of whole records.
type Lines struct {
	Options gnusort.Options
	Format  job.Format
	Record  int // the output that holds the record
}

// Reducer is one reducer and the outputs that are its arguments.
type Reducer struct {
	agg.Call
	Args []int
}

// PartBytes is the length of the part number that starts a key of a hashed sort.
const PartBytes = 4

// Streams reports whether a group has more than the states of its reducers: the
// values that some of them need, or the rows of a stage with windows.
// A key is then followed by a section byte: 0 for the reducers' states, or
// a reducer's agg.Call.Section, and that reducer's own key if it has one.
func (s *Stage) Streams() bool {
	return s.Windows != nil || slices.ContainsFunc(s.Reducers, func(r Reducer) bool { return r.NewStreamer() != nil })
}

// Hashed reports whether the stage's keys start with the number of a part.
func (s *Stage) Hashed() bool {
	return len(s.Sides[0].Part) > 0 || s.Piping != nil && s.Piping.Layout.PartBytes > 0
}

// WholeParts reports whether all the rows of a part must meet in one task.
func (s *Stage) WholeParts() bool {
	return (s.Shape == Group || s.Windows != nil) && len(s.KeyTypes) == 0 || s.TaskPerPart() && s.Hashed()
}

// Grouped reports whether the rows of one key must meet in one task.
func (s *Stage) Grouped() bool {
	return s.Shape != Sort || s.PerKey != job.NoLimit || s.FromFirst != None || s.Windows != nil || s.Piping != nil
}

// GroupLen is the length of the group's key at the front of a sort key, or -1
// if that stops inside it.
func (s *Stage) GroupLen(key string) int {
	if s.Piping != nil {
		return s.Piping.Layout.GroupLen(key)
	}
	total := 0
	for _, t := range s.KeyTypes {
		n := sortkey.GroupLen(key[total:], t)
		if n < 0 {
			return -1
		}
		total += n
	}
	return total
}

// Best is the number of leading rows that alone can reach the result, or job.NoLimit.
func (s *Stage) Best() int64 {
	if s.Grouped() || s.Unique {
		return job.NoLimit
	}
	return s.Limit
}

// mostRanked is the greatest --per-key for which the map picks each key's best rows.
const mostRanked = 1000

// Ranks reports whether the stage is a sort that keeps so few rows of each key that its map picks them.
func (s *Stage) Ranks() bool {
	plain := s.Shape == Sort && s.Windows == nil && s.Sampling == nil && s.Lines == nil && s.Piping == nil && s.Folders == nil && !s.Hashed()
	return plain && s.PerKey > 0 && s.PerKey <= mostRanked
}
