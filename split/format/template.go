package format

import (
	"fmt"
	"slices"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/split/logformat"
)

// wholeValue is the part of a templateField that is not cut from a request.
const wholeValue = -1

// templateField is a field of the lines that --log-format describes.
type templateField struct {
	names    []string // the last is the usual one
	variable int
	part     int // accessMethod, accessPath, accessProtocol or wholeValue
}

// fieldsOfTemplate lists the fields in order. A variable's own name counts before
// another's alias, and the first of two equal ones counts.
func fieldsOfTemplate(t *logformat.Template) (fields []templateField) {
	taken := map[string]bool{"": true}
	own := make([]bool, len(t.Variables))
	for i, v := range t.Variables {
		own[i], taken[v.Name] = !taken[v.Name], true
	}
	for i, v := range t.Variables {
		if !own[i] {
			continue
		}
		field := templateField{[]string{v.Name}, i, wholeValue}
		if !taken[v.Alias] {
			field.names, taken[v.Alias] = append(field.names, v.Alias), true
		}
		fields = append(fields, field)
		for part := accessMethod; v.IsRequest() && part <= accessProtocol; part++ {
			if name := AccessNames()[part]; !taken[name] {
				fields, taken[name] = append(fields, templateField{[]string{name}, i, part}), true
			}
		}
	}
	return fields
}

// TemplateNames returns the names of the fields of a --log-format. Of a field's
// two names it gives those that are used, or else the access format's.
func TemplateNames(source string, used []string) (names []string, _ error) {
	t, err := logformat.Parse(source)
	if err != nil {
		return nil, err
	}
	for _, f := range fieldsOfTemplate(t) {
		usual := f.names[len(f.names)-1]
		chosen := slices.DeleteFunc(f.names, func(name string) bool { return !hasName(used, name) })
		names = append(names, chosen...)
		if len(chosen) == 0 {
			names = append(names, usual)
		}
	}
	return names, nil
}

// templateFields fills the named columns of the lines that --log-format describes.
type templateFields struct {
	template *logformat.Template
	wanted   []templateColumn
	request  int // the variable whose parts are wanted, or -1
	joined   bool
	end      lineEnd
	values   []string
}

type templateColumn struct{ column, variable, part int }

func newTemplateFields(request Request, joined bool, end lineEnd) (*templateFields, error) {
	template, err := logformat.Parse(request.Reading.LogFormat)
	if err != nil {
		return nil, fmt.Errorf("--log-format: %w", err)
	}
	var names []string
	var named []templateField
	for _, f := range fieldsOfTemplate(template) {
		for _, name := range f.names {
			names, named = append(names, name), append(named, f)
		}
	}
	bound, err := bindNames(request.Fields, names)
	if err != nil && slices.ContainsFunc(template.Variables, func(v logformat.Variable) bool { return v.Name == "" }) {
		err = fmt.Errorf("%w (variables with nothing between them cannot be told apart)", err)
	}
	t := &templateFields{template: template, request: -1, joined: joined, end: end, values: make([]string, len(template.Variables))}
	for _, b := range bound {
		f := named[b.source]
		t.wanted = append(t.wanted, templateColumn{b.column, f.variable, f.part})
		if f.part != wholeValue {
			t.request = f.variable
		}
	}
	return t, err
}

func (t *templateFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	var parts accessEntry
	for row, line := range lines {
		if t.joined {
			line = t.end.firstLine(line)
		}
		if !t.template.Cut(line, t.values) {
			clear(t.values)
			addFault(batch, row, fmt.Errorf("%s does not fit --log-format", hint.Value(line)))
		}
		if t.request >= 0 {
			parts.parseRequest(t.values[t.request], 0)
		}
		for _, w := range t.wanted {
			v := &batch.Columns[w.column]
			if v.Text[row] = t.values[w.variable]; w.part == wholeValue {
				continue
			}
			part := parts[w.part]
			if v.Text[row] = v.Text[row][part.from:part.to]; part.to == 0 && w.part != accessPath {
				setAbsent(v, row)
			}
		}
	}
}
