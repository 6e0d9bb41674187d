package format

import (
	"fmt"
	"iter"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/logfmt"
)

// LogfmtKeys yields the keys of a line in order; a word without "=" is a key with no value.
func LogfmtKeys(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var p logfmt.Pair
		for rest := line; p.Next(&rest); {
			if p.Key != "" && !yield(p.Key) {
				return
			}
		}
	}
}

// IsLogfmt reports whether a line is nothing but key=value pairs, and has one at least.
func IsLogfmt(line string) bool {
	var p logfmt.Pair
	for p.Next(&line) {
		if !p.Assigned || p.Unclosed || p.Key == "" || strings.Contains(p.Key, `"`) {
			return false
		}
	}
	return p.Assigned
}

// logfmtFields fills the named columns of logfmt lines. Of a key that a line
// repeats, the last value counts.
type logfmtFields struct {
	keys     []logfmtKey
	complete bool
}

type logfmtKey struct {
	name   string
	front  uint64 // of name, to tell most keys apart without a call
	column int
	found  bool // in the current line
}

func newLogfmtFields(request Request) *logfmtFields {
	l := &logfmtFields{complete: request.Complete}
	for _, i := range columnsOfKind(request.Fields, column.Name) {
		name := request.Fields[i].Name
		l.keys = append(l.keys, logfmtKey{name: name, front: word.Load(name), column: i})
	}
	return l
}

func (l *logfmtFields) fill(lines []string, batch *column.Batch, arena *column.Arena) {
	for row, line := range lines {
		if err := l.fillRow(line, row, batch, arena); err != nil {
			addFault(batch, row, err)
		}
		for i := range l.keys {
			key := &l.keys[i]
			if !key.found {
				setAbsent(&batch.Columns[key.column], row)
			}
			key.found = false
		}
	}
}

func (l *logfmtFields) fillRow(line string, row int, batch *column.Batch, arena *column.Arena) error {
	var p logfmt.Pair
	for p.Next(&line) {
		if p.Unclosed {
			return p.Err()
		}
		front, wanted := word.Load(p.Key), false
		for i := range l.keys {
			if key := &l.keys[i]; key.front == front && key.name == p.Key {
				batch.Columns[key.column].Text[row] = p.Text(arena)
				key.found, wanted = true, true
			}
		}
		if l.complete && !wanted {
			return fmt.Errorf("the key %s is not in the first records, so it has no column; "+columnsFix, hint.Value(p.Key))
		}
	}
	return nil
}
