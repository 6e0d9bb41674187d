package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp/syntax"
	"strings"

	"mrx/internal/job"
	"mrx/internal/storage/unpack"
	"mrx/split/format"
	"mrx/split/logformat"
)

// inputFlags declares how records are read.
func (e *jobFlags) inputFlags(f *flagSet) {
	j := &e.Job
	r := &j.Reading
	f.group("input", func(f *flagSet) {
		var formats []job.Format
		for _, def := range job.InputFormats() {
			formats = append(formats, def.Format)
		}
		choiceFlag(f, &r.Format, "format", "how to read the input; by default its name or first lines decide", formats...)
		encodingFlag(f, &r.Encoding)
		e.selectionFlags(f)
		f.value("sep", "TEXT", "the separator of CSV input", func(text string) (err error) {
			r.Sep, err = parseSeparator(text)
			return err
		})
		f.value("escape", "CHAR", "a quote inside a quoted cell is written with CHAR before it", func(text string) (err error) {
			r.Escape, err = parseEscape(text)
			return err
		})
		f.BoolVar(&r.Ragged, "ragged", false, "the cells that a short row lacks are empty")
		f.BoolVar(&r.Union, "union", false, "take the columns of all files; one that a file lacks is empty")
		oppositeFlags(f, &r.Header, [2]job.Choice{job.Yes, job.No}, [2]string{"header", "no-header"},
			[2]string{"the first row names the columns", "the first row is data"})
		f.value("pattern", "RE", "the named groups of RE are the fields of a line", func(text string) error {
			r.Pattern = text
			_, err := format.PatternNames(text)
			return err
		})
		f.value("log-format", "TEXT", "the fields of a web log, as nginx's log_format or Apache's LogFormat gives them", func(text string) error {
			r.LogFormat = text
			_, err := logformat.Parse(text)
			return err
		})
		f.value("record-start", "RE", "a line that does not match RE continues the record before it", func(text string) error {
			r.RecordStart = text
			_, err := syntax.Parse(text, syntax.Perl)
			return err
		})
		f.text(&r.Comment, "comment", "PREFIX", "pass over lines that start with PREFIX")
		countFlag(f, &r.SkipLines, 0, math.MaxInt32, "skip-lines", "pass over the first N lines of each file")
		countFlag(f, &r.SkipFooter, 0, math.MaxInt32, "skip-footer", "pass over the last N lines of each file")
		choiceFlag(f, &e.totalRow, "total-row", "what to do with a last row that is a total", "skip", "keep")
		e.valueFlags(f)
		countFlag(f, &j.SkipBad, 0, math.MaxInt64, "skip-bad", "pass over up to N bad records")
		f.path(&e.Rejects, "rejects", "FILE", "keep the bad records that were passed over")
		f.BoolVar(&e.explain, "explain", false, "print the format, header, columns and plan, and run nothing")
	})
}

const longestSeparator = 16

func parseSeparator(text string) (string, error) {
	if text == "tab" {
		return "\t", nil
	}
	text = strings.ReplaceAll(text, `\t`, "\t")
	if text == "" || len(text) > longestSeparator || strings.ContainsAny(text, "\"\r\n") {
		return "", fmt.Errorf("%q is not 1 to %d bytes without a quote or a line end", text, longestSeparator)
	}
	return text, nil
}

func parseEscape(text string) (byte, error) {
	switch {
	case text == `"`:
		return 0, nil // a doubled quote is always read
	case len(text) != 1 || text == "\r" || text == "\n":
		return 0, fmt.Errorf(`%q is not one byte other than a line end; a backslash is '\'`, text)
	}
	return text[0], nil
}

// resolveInputFlags checks the input flags against each other, and fills in what follows from them.
func (e *jobFlags) resolveInputFlags() error {
	r := &e.Job.Reading
	r.KeepTotal = map[string]job.Choice{"keep": job.Yes, "skip": job.No}[e.totalRow]
	e.Job.KeepRejects, e.Selection.Period = e.Rejects != "", e.times.period(e.Job.Zone)
	if r.Format == job.TSV && r.Sep == "\t" {
		r.Sep = ""
	}
	if r.LogFormat != "" {
		r.Format = cmp.Or(r.Format, job.Access)
	}
	switch {
	case r.LogFormat != "" && (r.Format != job.Access || r.Sep != "" || r.Pattern != ""):
		return errors.New("--log-format says how a line is cut; leave out --format, --sep and --pattern")
	case r.Sep != "" && r.Format != "" && r.Format != job.CSV:
		return fmt.Errorf("--sep is for csv, not for --format %s", r.Format)
	case r.Pattern != "" && (r.Sep != "" || r.Format != "" && r.Format != job.Text):
		return errors.New("--pattern cuts lines of text; leave out --format and --sep")
	case (r.Escape != 0 || r.Ragged) && (r.Pattern != "" || r.Format != "" && !r.Format.Delimited()):
		return errors.New("--escape and --ragged are for csv and tsv")
	case r.Escape != 0 && strings.IndexByte(cmp.Or(r.Sep, ",;\t|"), r.Escape) >= 0:
		return errors.New("--escape may not be a separator, or part of one")
	case e.Job.KeepRejects && e.Job.SkipBad == 0:
		return errors.New("--rejects keeps the records that --skip-bad N passes over; add that flag")
	}
	return nil
}

func encodingFlag(f *flagSet, name *string) {
	f.value("encoding", "NAME", "the input's, such as latin1, windows-1252 or shift_jis; the output is UTF-8", func(text string) error {
		*name = text
		return unpack.CheckEncoding(text)
	})
}
