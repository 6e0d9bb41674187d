package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/logline"
)

// isDirective allows for the byte order mark that cat leaves where a second log starts.
func isDirective(line string) bool { return hasAt(line, 0, "#") || hasAt(line, 0, ByteOrderMark+"#") }

// LayoutAfter returns the layout of what follows data, which is whole records of the given layout.
func LayoutAfter(layout job.Layout, data []byte) job.Layout {
	if layout.Format != job.W3C {
		return layout
	}
	end := lineEndOf(layout)
	for text := word.String(data); ; {
		at := strings.Index(text, logline.FieldsDirective)
		if at < 0 {
			return layout
		}
		from, to := strings.LastIndexByte(text[:at], end.newline)+1, end.next(text, at, End)
		if names := logline.W3CNames(text[from:to]); names != nil {
			layout.Declared = names
		}
		text = text[to:]
	}
}

// w3cScanner reads a W3C extended log. It must see every line from where its
// layout holds, so such a log is never cut at a guessed place.
type w3cScanner struct {
	Scanner // of the lines between directives
	fields  *w3cFields
	end     lineEnd
	first   job.Layout
	arena   column.Arena
}

func newW3CScanner(layout job.Layout, request Request) (Scanner, error) {
	fields := &w3cFields{request: request, blanks: simd.NewBlanks(false)}
	if err := fields.bind(layout.Declared); err != nil {
		return nil, err
	}
	lines, err := newLineScanner(layout, request, fields)
	return &w3cScanner{Scanner: lines, fields: fields, end: lineEndOf(layout), first: request.First}, err
}

// Scan takes one directive, or else the lines up to the next.
func (s *w3cScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	text := word.String(data)
	if !isDirective(text) {
		used, err := s.Scanner.Scan(data, s.nextDirective(text, min(limit, len(text), scanSpan)), edge, batch)
		s.declareFields(batch)
		return used, err
	}
	startBatch(batch, s.fields.request.Fields)
	sizeBatch(batch, s.fields.request.Fields, 0)
	end := s.end.next(text, 0, edge)
	if end < 0 {
		return 0, nil
	}
	if names := logline.W3CNames(text[:end]); names != nil {
		if err := s.fields.bind(names); err != nil {
			return 0, err
		}
	}
	return end, nil
}

// nextDirective returns the start of the first directive before stop, or else stop.
func (s *w3cScanner) nextDirective(text string, stop int) int {
	text = text[:min(len(text), stop+len(ByteOrderMark))]
	for at := 0; ; at++ {
		n := strings.IndexByte(text[at:], '#')
		if n < 0 {
			return stop
		}
		at += n
		if before := strings.TrimSuffix(text[:at], ByteOrderMark); before != "" && before[len(before)-1] == s.end.newline {
			return min(len(before), stop)
		}
	}
}

// declareFields puts each whole record between two #Fields lines if it will be
// written below one that does not describe it.
func (s *w3cScanner) declareFields(batch *column.Batch) {
	if s.first.Format != job.W3C || s.first.Preamble == 0 || slices.Equal(s.fields.names, s.first.Declared) {
		return
	}
	directive := func(names []string) string {
		return logline.FieldsDirective + " " + strings.Join(names, " ") + s.first.LineEnd
	}
	own, usual := directive(s.fields.names), directive(s.first.Declared)
	s.arena.Reset()
	for _, i := range columnsOfKind(s.fields.request.Fields, column.Record) {
		for row, record := range batch.Columns[i].Text {
			out := s.arena.Tail(len(own) + len(record) + len(usual))
			batch.Columns[i].Text[row] = s.arena.Keep(append(append(append(out, own...), record...), usual...))
		}
	}
}

// w3cFields fills the named columns by the latest #Fields. One that this lacks is absent.
type w3cFields struct {
	request Request
	names   []string
	wanted  []binding
	refusal error // of every line under these names

	blanks simd.Blanks
	spans  []simd.Span
	values []string
}

func (w *w3cFields) bind(names []string) error {
	w.names, w.wanted, w.refusal = names, w.wanted[:0], nil
	var read []string
	for _, i := range columnsOfKind(w.request.Fields, column.Name) {
		name, source := w.request.Fields[i].Name, noCell
		if hasName(names, name) {
			var err error
			if source, err = FindName(names, name); err != nil {
				return err
			}
		}
		w.wanted, read = append(w.wanted, binding{column: i, source: source}), append(read, name)
	}
	if len(names) == 0 {
		w.refusal = errors.New("no #Fields line above names the values of this line")
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !hasName(read, name) }); i >= 0 && w.request.Complete {
		w.refusal = fmt.Errorf("the first #Fields lines lack %s, so it has no column; "+columnsFix+
			", or give --union if this file has it from its start", hint.Value(names[i]))
	}
	return nil
}

func (w *w3cFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	w.spans = column.Resize(w.spans, len(lines))
	for _, b := range w.wanted {
		v := &batch.Columns[b.column]
		if b.source == noCell {
			for row := range lines {
				setAbsent(v, row)
			}
			continue
		}
		w.blanks.Field(w.spans, lines, b.source)
		for row, span := range w.spans[:len(lines)] {
			v.Text[row] = lines[row][span.From:span.To]
		}
	}
	w.blanks.Field(w.spans, lines, max(0, len(w.names)-1))
	for row, line := range lines {
		if w.refusal != nil {
			addFault(batch, row, w.refusal)
		} else if w.spans[row].To == 0 || !w.isPlain(line) {
			w.fillOdd(line, row, batch)
		}
	}
}

// isPlain reports whether line has one blank between each two values, all of one kind, and no quoted value.
func (w *w3cFields) isPlain(line string) bool {
	sep, other := " ", byte('"')
	if strings.IndexByte(line, '\t') >= 0 {
		sep, other = "\t", ' '
	}
	return strings.Count(line, sep) == len(w.names)-1 && strings.IndexByte(line, other) < 0
}

func (w *w3cFields) fillOdd(line string, row int, batch *column.Batch) {
	if strings.IndexByte(line, '\t') >= 0 {
		w.values = slices.AppendSeq(w.values[:0], strings.SplitSeq(line, "\t"))
	} else if w.values = appendQuotedWords(w.values[:0], line); len(w.values) != len(w.names) {
		// IIS quotes nothing, and logs the quotes that it is sent.
		w.values = slices.AppendSeq(w.values[:0], strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' }))
	}
	if len(w.values) != len(w.names) {
		addFault(batch, row, fmt.Errorf("the line has %s, and #Fields names %d", hint.Plural(int64(len(w.values)), "value"), len(w.names)))
		return
	}
	for _, b := range w.wanted {
		if b.source != noCell {
			batch.Columns[b.column].Text[row] = w.values[b.source]
		}
	}
}

// appendQuotedWords cuts line at spaces. A value in quotes may hold them, and a doubled quote.
func appendQuotedWords(values []string, line string) []string {
	for {
		if line = strings.TrimLeft(line, " "); line == "" {
			return values
		}
		value, rest := cutByte(line, ' ')
		if end := quotedEnd(line); end > 0 {
			value, rest = strings.ReplaceAll(line[1:end-1], `""`, `"`), line[end:]
		}
		values, line = append(values, value), rest
	}
}

// quotedEnd returns the end of the quoted value that s starts with, or 0.
func quotedEnd(s string) int {
	if s[0] != '"' {
		return 0
	}
	if end := Escape(0).Closing(s, 1) + 1; end == len(s) || s[end] == ' ' {
		return end
	}
	return 0
}
