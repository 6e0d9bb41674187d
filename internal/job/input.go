package job

import (
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// Format is a way to read or write records.
type Format string

// The formats. Those that users can name have the names that they use.
const (
	CSV    Format = "csv"
	TSV    Format = "tsv"
	JSONL  Format = "jsonl"
	Text   Format = "text"
	Access Format = "access"
	Logfmt Format = "logfmt"
	Syslog Format = "syslog"
	W3C    Format = "w3c"
	CRI    Format = "cri"
	// JSON is one array of all the rows. As --format it is values in any Framing, whose Layout says JSONL.
	JSON Format = "json"
	// Parquet is typed columns in row groups.
	Parquet Format = "parquet"
	// Table is aligned columns, for output only.
	Table Format = "table"
	// Lines is GNU sort's input: every byte but the line end is data.
	Lines Format = "lines"
	// Tera is TeraSort's 100-byte records.
	Tera Format = "tera"
)

// Delimited reports whether the format is a table of rows and columns.
func (f Format) Delimited() bool { return f == CSV || f == TSV }

// Tabular reports whether all of a file's records have the same columns.
func (f Format) Tabular() bool { return f.Delimited() || f == Parquet }

// Open reports whether any record may have a name that the first ones lack.
func (f Format) Open() bool { return f == JSONL || f == Logfmt || f == W3C }

// Family is the same for formats whose records may stand in one file.
func (f Format) Family() Format {
	switch f {
	case CSV, TSV:
		return CSV
	case JSONL, Tera, Parquet:
		return f
	default:
		return Text
	}
}

// Choice is a pair of opposite flags.
type Choice uint8

// The states of a Choice.
const (
	Unset Choice = iota
	Yes
	No
)

// Reading is what the user said about the input. What is left unset is found
// from each file.
type Reading struct {
	Format      Format
	Encoding    string // as the user named it, or "" for bytes as they are
	Union       bool
	Sep         string
	Escape      byte // before a quote inside a quoted cell, or 0
	Ragged      bool
	Header      Choice
	Pattern     string
	LogFormat   string // of a web log, whose Format is Access
	RecordStart string
	Comment     string
	SkipLines   int
	SkipFooter  int
	KeepTotal   Choice // --total-row keep or skip
	ZeroEnded   bool   // sort -z
	// AsIs keeps what --format text means for containers, where sort has made the Format Lines.
	AsIs bool
	// EveryLine reads the input as Lines. The rest then only settles Layout.Fields.
	EveryLine bool
}

// Framing is how the records of a JSON input stand in it.
type Framing uint8

const (
	// OnePerLine is JSON Lines.
	OnePerLine Framing = iota
	// Values follow each other and may span lines, as jq prints them.
	Values
	// Elements are those of a top-level array.
	Elements
)

// Layout is how the bytes of one input become records.
type Layout struct {
	Format Format
	// Newline is the byte that ends a line: LF, CR in a file that has only
	// those, or NUL.
	Newline byte
	// LineEnd is what a last record without one gains: "\n", "\r\n" and so on.
	LineEnd string
	// Start is the offset of the first record, and StartLines the number of
	// lines before it: skipped lines, titles and the header.
	Start, StartLines int64

	// LogStart is where the times without a year start, for Needs.LogStart.
	LogStart timestamp.Day
	Framing  Framing // of JSON

	Sep           string // of a table
	SpaceAfterSep bool   // one space follows every separator and is not data
	Width         int    // the cells in each row of a table; for Needs.AllFields, the fields of text too
	Escape        byte   // see Reading
	Ragged        bool   // a row may lack its last cells
	QuotedTSV     bool   // the cells of this TSV are quoted as those of CSV are
	RowNames      bool   // the header has no cell for the first column
	ExtraCell     bool   // rows end with an empty cell that Width does not count
	// HeaderRepeats says that a row like the header is the header again, not data.
	HeaderRepeats bool

	// Names are a table's header cells without outer spaces (nil if it has no
	// header), the fields of a log or a pattern, or the top-level keys
	// of the first JSON or logfmt records in order of appearance.
	Names []string
	// Declared, in a W3C log, are the names that the #Fields line above Start or a chunk gives.
	Declared []string
	// Paths are the names, nested ones included, that the first JSON records
	// have, to offer in place of a mistyped one.
	Paths []string
	// Folders, in an input's first layout, are the columns that the job may read
	// from folders name=value, and that the first file lacks.
	Folders []string
	// Schema is the types of the Names, in a typed input.
	Schema Schema
	// Titles is what stands above the header and Header is the header row, as
	// read, with their line ends and without a byte order mark.
	Titles, Header string
	// Preamble is the length of the front of Titles that is # lines and the like.
	// It may be there without a header.
	Preamble int
	// TitleRows is the number of filled rows in Titles, the preamble and a sep= line aside.
	TitleRows int
	// HeaderAssumed says that nothing in the table told Header from a row of data.
	HeaderAssumed bool
	// Units is the row of units under the header, with its line end. It is no record.
	Units string
	// Sample, in a table with a header, tells a row of totals from data. An input's first layout lacks it.
	Sample Sample
	// Fields, for Reading.EveryLine, is how the lines would be cut, or nil if that is not clear.
	Fields *Layout
	// Head, for Reading.EveryLine, is the first lines, which show where a log puts its times.
	Head string
}

// Sample is the first rows of a table, or all of a short one.
type Sample struct {
	Rows  string
	Whole bool
	Mark  decimal.Mark // that the user gave
}

// Irregular reports whether the rows, as they stand, are not what other programs
// take for CSV or TSV.
func (l Layout) Irregular() bool {
	return l.Escape != 0 || l.Ragged || l.QuotedTSV || l.RowNames || l.ExtraCell
}

// A TeraSort record starts with its key.
const (
	TeraRecord = 100
	TeraKey    = 10
)

// Needs is what a job reads from its input.
type Needs struct {
	// Names are the columns that it names, apart from line, file and offset.
	Names []string
	// Optional are those three, where they are written without brackets: they
	// name columns only if the input has such.
	Optional []string
	// AllFields says that it turns whole records into columns.
	AllFields bool
	// Mark is the decimal mark that the user gave.
	Mark decimal.Mark
	// Missing are the texts of --missing.
	Missing []string
	// MaxPosition is the greatest N of its field(N), and Numeric lists the
	// positions, from 1, that it uses as numbers.
	MaxPosition int
	Numeric     []int
	// LogStart says that it has a --year, which is that of each log's first line.
	LogStart bool
	// PlainSort marks mrx sort without --by.
	PlainSort bool
	// Sorts marks any mrx sort, and Describes mrx describe.
	Sorts, Describes bool
}

// Input is one of a job's inputs, as its plan knows it. The first is the job's
// own, and each join adds one.
type Input struct {
	Reading Reading
	Needs   Needs
	// First is the layout of its first file that holds anything.
	First Layout
	// Table is the memory that it takes as a join's hash table, or 0 if it is not to be one.
	Table int64
}
