package format

import (
	"errors"
	"fmt"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// scanSpan is about how much data one Scan takes, so that it stays in cache.
const scanSpan = 64 << 10

// NewCutter returns the Cutter of an input.
func NewCutter(layout job.Layout, reading job.Reading) (Cutter, error) {
	if err := checkReading(layout, reading); err != nil {
		return nil, err
	}
	c, err := newCutter(layout, reading)
	if err != nil || reading.SkipFooter == 0 {
		return c, err
	}
	return footerCutter{c, footer{layout.Newline, reading.SkipFooter}}, nil
}

func newCutter(layout job.Layout, reading job.Reading) (Cutter, error) {
	switch {
	case layout.Format == job.Tera:
		return teraCutter{start: layout.Start}, nil
	case layout.Format.Delimited():
		return newTableCutter(layout, reading), nil
	case isFramed(layout, reading):
		return newJSONCutter(layout)
	case layout.Format == job.CRI:
		return newCRICutter(layout, reading), nil
	case reading.RecordStart != "":
		return newMultiline(layout, reading)
	}
	return lineCutter{lineEndOf(layout)}, nil
}

// NewScanner returns a Scanner that fills a column for each of the request's
// fields. It fails if the input cannot have one of them.
func NewScanner(layout job.Layout, request Request) (Scanner, error) {
	if err := checkReading(layout, request.Reading); err != nil {
		return nil, err
	}
	s, err := newScanner(layout, request)
	if err != nil || request.Reading.SkipFooter == 0 {
		return s, err
	}
	return &footerScanner{Scanner: s, footer: footer{layout.Newline, request.Reading.SkipFooter}}, nil
}

func newScanner(layout job.Layout, request Request) (Scanner, error) {
	switch {
	case layout.Format == job.Tera:
		return newTeraScanner(request)
	case layout.Format.Delimited():
		return newTableScanner(layout, request)
	case layout.Format == job.JSONL && len(columnsOfKind(request.Fields, column.Position)) > 0:
		return nil, errors.New("JSON has no field(N); ask for a value by its name, such as user or req.bytes")
	case isFramed(layout, request.Reading):
		return newJSONScanner(layout, request)
	case layout.Format == job.CRI:
		return newCRIScanner(layout, request)
	case layout.Format == job.W3C:
		return newW3CScanner(layout, request)
	}
	return newLineScanner(layout, request, nil)
}

func checkReading(layout job.Layout, reading job.Reading) error {
	switch layout.Format {
	case job.Text, job.Lines, job.Access, job.Logfmt, job.Syslog, job.JSONL, job.Tera:
		return nil
	case job.W3C, job.CRI:
		if reading.RecordStart != "" {
			return fmt.Errorf("--format %s says itself where a record ends; use --record-start with --format text", layout.Format)
		}
		return nil
	case job.CSV, job.TSV:
		if reading.RecordStart != "" {
			return errors.New("--record-start joins lines, not the rows of a table; read it with --format text")
		}
		return nil
	}
	return fmt.Errorf("%q is not a format that can be read", layout.Format)
}
