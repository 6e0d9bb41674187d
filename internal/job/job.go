// Package job describes what the user asked for, as plain values that can be
// sent to another process. Expressions are kept as their text.
package job

import (
	"cmp"

	"mrx/internal/value/decimal"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/timestamp"
)

// Job is one command's work. Exactly one of Steps, Describe, Sort, Join, Index and Streaming is set.
type Job struct {
	Steps     []Step
	Describe  bool
	Sort      *Sort
	Join      *Join
	Index     *Index
	Streaming *Pipeline
	Files     []File

	Reading Reading
	Writing Writing
	Mark    decimal.Mark
	Year    int
	Zone    string // an IANA name that has been checked, or "" for UTC
	// Missing lists the texts that are missing beside the empty one, if MissingGiven.
	Missing      []string
	MissingGiven bool
	// SkipBad is the number of bad records that are allowed.
	SkipBad     int64
	KeepRejects bool
	// CountsLoneRight asks for the right rows without a partner to be counted, also where that takes work.
	CountsLoneRight bool
	SpillCodec      SpillCodec
}

// Calendar is what the job's times are read and written by.
func (j Job) Calendar() timestamp.Calendar {
	zone, _ := timestamp.LoadZone(j.Zone)
	return timestamp.Calendar{Year: j.Year, Zone: zone}
}

// NoLimit is the value of a limit that was not set.
const NoLimit = -1

// Step is the part of `mrx run` between two `then`s. Each string is a flag's value.
type Step struct {
	// Join, if set, comes first. Its right side is the job's next input.
	Join       *Join
	Where      []string
	Counters   []string
	Key        []string
	Map        []string
	Reduce     []string
	SortValues []string
	Order      []string
	Drop       []string
	Rename     []string
	PerKey     int64
	Limit      int64
	// Sample is the number of records to keep of each key, or 0 for all.
	Sample int64
	Seed   uint64

	MapCmd, CombineCmd, ReduceCmd string
}

// Sort orders whole records: by expressions, or else as GNU sort does.
type Sort struct {
	By  []string
	GNU gnusort.Options
}

// JoinKind says which rows without a partner a join keeps.
type JoinKind string

// The values of --how.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Full  JoinKind = "full"
	Semi  JoinKind = "semi"
	Anti  JoinKind = "anti"
)

// Join pairs the rows of two inputs.
type Join struct {
	On   [2][]string // left and right
	How  JoinKind
	AsOf string
	// RightAsOf, if set, is the right side's AsOf.
	RightAsOf string
}

// KeepsLoneLeft reports whether the result has the left rows that have no partner.
func (k JoinKind) KeepsLoneLeft() bool { return k != Inner && k != Semi }

// Filters reports whether the result is just some of the left rows.
func (k JoinKind) Filters() bool { return k == Semi || k == Anti }

// Writing is what the user said about the output.
type Writing struct {
	Format      Format // from --to
	Named       Format // from the name of -o
	Header      Choice
	Compress    string // an output.Codec
	Parts       int
	PartitionBy []string
	// EncoderMemory is what each task has for a row group of Parquet.
	EncoderMemory int64
}

// Folders reports whether the result is a folder for each value of PartitionBy.
func (w Writing) Folders() bool { return w.PartitionBy != nil && w.Parts == 0 }

// Directory reports whether the result is a directory.
func (w Writing) Directory() bool { return w.Parts > 0 || w.Folders() }

// Parquet reports whether the output is that.
func (w Writing) Parquet() bool { return cmp.Or(w.Format, w.Named) == Parquet }

// SpillCodec is the compression of spilled blocks.
type SpillCodec string

// The values of --spill-codec.
const (
	SpillAuto SpillCodec = "auto"
	SpillS2   SpillCodec = "s2"
	SpillZstd SpillCodec = "zstd"
	SpillNone SpillCodec = "none"
)
