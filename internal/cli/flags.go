package cli

import (
	"errors"
	"fmt"
	"math"
	"path"
	"regexp/syntax"
	"strings"

	"mrx/internal/job"
	"mrx/internal/output"
	"mrx/internal/value/decimal"
	"mrx/split/detect"
	"mrx/split/format"
)

// mostParts keeps a part's name to five digits.
const mostParts = 100000

// chart is the value of --to that draws a table's rows as bars.
const chart job.Format = "chart"

// inputFlags declares how records are read.
func (e *engine) inputFlags(f *flagSet) {
	j := &e.job
	r := &j.Reading
	f.group("input", func(f *flagSet) {
		var formats []job.Format
		for _, def := range job.InputFormats() {
			formats = append(formats, def.Format)
		}
		choiceFlag(f, &r.Format, "format", "how to read the input; by default its name or first lines decide", formats...)
		f.value("sep", "CHAR", "the separator of CSV input", func(text string) (err error) {
			r.Sep, err = parseSeparator(text)
			return err
		})
		oppositeFlags(f, &r.Header, [2]job.Choice{job.Yes, job.No}, [2]string{"header", "no-header"},
			[2]string{"the first row names the columns", "the first row is data"})
		f.value("pattern", "RE", "the named groups of RE are the fields of a line", func(text string) error {
			r.Pattern = text
			_, err := format.PatternNames(text)
			return err
		})
		f.value("record-start", "RE", "a line that does not match RE continues the record before it", func(text string) error {
			r.RecordStart = text
			_, err := syntax.Parse(text, syntax.Perl)
			return err
		})
		f.text(&r.Comment, "comment", "PREFIX", "pass over lines that start with PREFIX")
		countFlag(f, &r.SkipLines, 0, math.MaxInt32, "skip-lines", "pass over the first N lines of each file")
		choiceFlag(f, &e.totalRow, "total-row", "what to do with a last row that says Total", "skip", "keep")
		oppositeFlags(f, &j.Mark, [2]decimal.Mark{decimal.Comma, decimal.Point}, [2]string{"decimal-comma", "decimal-point"},
			[2]string{"numbers are written as 1.204,50", "numbers are written as 1,204.50"})
		countFlag(f, &j.Year, 1000, 9999, "year", "the year of times that have none, as in syslog")
		countFlag(f, &j.SkipBad, 0, math.MaxInt64, "skip-bad", "pass over up to N bad records")
		f.text(&e.rejects, "rejects", "FILE", "keep the bad records that were passed over")
		f.BoolVar(&e.explain, "explain", false, "print the format, header, columns and plan, and run nothing")
	})
}

func parseSeparator(text string) (byte, error) {
	if text == `\t` || text == "tab" {
		return '\t', nil
	}
	if len(text) != 1 || text == `"` || text == "\n" || text == "\r" {
		return 0, fmt.Errorf("%q is not one byte other than a quote or a line end", text)
	}
	return text[0], nil
}

// outputFlags declares where the result goes and in what form.
func (e *engine) outputFlags(f *flagSet) {
	w := &e.job.Writing
	f.group("output", func(f *flagSet) {
		f.text(&e.output, "output,o", "PATH", "write to PATH, all or nothing; .gz and .zst compress")
		choiceFlag(f, &w.Format, "to", "the format of the result; by default that of -o, else of the input",
			job.CSV, job.TSV, job.JSONL, job.Table, chart)
		oppositeFlags(f, &w.Header, [2]job.Choice{job.No, job.Yes}, [2]string{"bare", "names"},
			[2]string{"leave out the header row", "add a header row"})
		e.partFlags(f)
		f.texts(&w.PartitionBy, "partition-by", "E", "choose each row's part by a hash of E")
	})
}

func (e *engine) partFlags(f *flagSet) {
	w := &e.job.Writing
	countFlag(f, &w.Parts, 1, mostParts, "parts", "write a directory of N files, and _SUCCESS")
	choiceFlag(f, &w.Compress, "compress", "compress the output", string(output.Gzip), string(output.Zstd))
}

// settleFlags checks the input and output flags against each other, and draws
// what follows from them.
func (e *engine) settleFlags() error {
	r, w := &e.job.Reading, &e.job.Writing
	r.KeepTotal = map[string]job.Choice{"keep": job.Yes, "skip": job.No}[e.totalRow]
	e.job.KeepRejects = e.rejects != ""
	if e.chart = w.Format == chart; e.chart {
		w.Format = job.Table
	}
	w.Named = detect.FormatOfName(e.output)
	named := string(output.CodecOfName(e.output))
	if r.Format == job.TSV && r.Sep == '\t' {
		r.Sep = 0
	}
	switch extension := strings.ToLower(path.Ext(e.output)); {
	case w.Parts == 0 && (extension == ".bz2" || extension == ".xz" || extension == ".zip"):
		return fmt.Errorf("mrx does not write %s files; name the output .gz or .zst", extension)
	case r.Sep != 0 && r.Format != "" && r.Format != job.CSV:
		return fmt.Errorf("--sep is for csv, not for --format %s", r.Format)
	case r.Pattern != "" && (r.Sep != 0 || r.Format != "" && r.Format != job.Text):
		return errors.New("--pattern cuts lines of text; leave out --format and --sep")
	case e.job.KeepRejects && e.job.SkipBad == 0:
		return errors.New("--rejects keeps the records that --skip-bad N passes over; add that flag")
	case w.Parts > 0 && (e.output == "" || e.output == "-"):
		return errors.New("--parts needs a directory: add -o DIR")
	case w.Parts == 0 && w.PartitionBy != nil:
		return errors.New("--partition-by needs --parts N and -o DIR")
	case w.Parts == 0 && w.Compress == "":
		w.Compress = named
	case w.Parts == 0 && named != "" && named != w.Compress:
		return fmt.Errorf("--compress %s contradicts the name %s", w.Compress, e.output)
	}
	return nil
}
