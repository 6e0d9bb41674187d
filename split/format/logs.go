package format

import (
	"strings"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// newLogFields returns the filler of the named columns of a web log or of syslog.
func newLogFields(format job.Format, request Request, end lineEnd) (filler, error) {
	joined := request.Reading.RecordStart != ""
	switch {
	case format == job.Syslog:
		return newSyslogFields(request.Fields)
	case request.Reading.LogFormat != "":
		return newTemplateFields(request, joined, end)
	}
	return newAccessFields(request.Fields, joined, end)
}

// bindNames finds each named field among names.
func bindNames(fields []column.Field, names []string) (wanted []binding, _ error) {
	for _, i := range columnsOfKind(fields, column.Name) {
		source, err := FindName(names, fields[i].Name)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, binding{column: i, source: source})
	}
	return wanted, nil
}

// cutByte is strings.Cut for one byte, which spares the choice of an algorithm.
func cutByte(s string, c byte) (before, after string) {
	if i := strings.IndexByte(s, c); i >= 0 {
		return s[:i], s[i+1:]
	}
	return s, ""
}
