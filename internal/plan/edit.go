package plan

import (
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// JSON records have no fixed columns for `*`, --drop and --rename to list. They
// stay whole records, with an edit through which later stages read them.

// edit is changes to the records of a side's input. A nil edit changes nothing.
type edit struct {
	before  *edit // whose result it changes
	changes []expr.Change
	line    *expr.Node // the changed record
}

// jsonStar says that a --map over JSON has `*`, after so many of its columns.
type jsonStar struct{ after int }

// holdsObjects reports whether the result so far is whole records of JSON.
func (b *builder) holdsObjects() bool {
	in := b.side.Input
	return b.columns == nil && in.layout.Format == job.JSONL && in.source().joined == nil
}

// editObjects makes the result the records with the given changes.
func (b *builder) editObjects(changes []expr.Change) {
	for _, change := range changes {
		// A key that goes must exist, and counts as read where all of a record must be.
		outer := change.Name[:strings.IndexAny(change.Name+".", ".[")]
		names := slices.DeleteFunc([]string{outer, change.Name}, func(name string) bool { return !slices.Contains(b.edit.names(b.side.Input), name) })
		if change.Action == expr.Drop || change.Action == expr.Rename {
			names = append(names, change.Name)
		}
		for _, name := range names {
			n := nameNode(name)
			b.discard(b.edit.read(n, n.Field))
		}
	}
	line := b.edit.read(lineNode(), lineNode().Field)
	b.edit, b.passThrough = &edit{before: b.edit, changes: changes, line: expr.Edited(line, changes)}, false
}

// setKeys plans a --map with `*`.
func (b *builder) setKeys(columns []resultColumn, star jsonStar) {
	var changes []expr.Change
	for i, c := range columns {
		if slices.ContainsFunc(columns[i+1:], func(later resultColumn) bool { return later.name == c.name }) {
			continue // an object has each key once
		}
		if c.alias == "" && slices.Contains(b.side.Input.layout.Names, c.name) {
			changes = append(changes, expr.Change{Action: expr.Drop, Name: c.name}) // it moves
		}
		action := expr.Append
		if i < star.after {
			action = expr.Prepend
		}
		changes = append(changes, expr.Change{Action: action, Name: c.name, Value: c.node})
		// It is computed whether or not a later stage reads it.
		b.discard(c.node)
	}
	if changes != nil {
		b.editObjects(changes)
	}
}

// reshapeObjects plans --drop and --rename.
func (b *builder) reshapeObjects(s step) {
	names := b.edit.names(b.side.Input)
	var changes []expr.Change
	for i, item := range slices.Concat(s.drop, s.rename) {
		name, renames := item.Expr.Field.Name, i >= len(s.drop)
		switch isPath := !slices.Contains(names, name); {
		case item.Expr.Field.Kind != column.Name:
			failf("JSON has no field(N); give --drop and --rename the names of keys")
		case isPath && strings.Contains(name, "["):
			failf("--drop and --rename take keys, and %s is inside an array", hint.Value(name))
		case isPath && renames && strings.Contains(name, "."):
			failf("--rename takes a record's own keys; to move a value out of an object, write --map '*, %s = %s' --drop %[2]s", item.Name, name)
		case renames:
			changes = append(changes, expr.Change{Action: expr.Rename, Name: name, Value: &expr.Node{Op: expr.OpString, Value: item.Name}})
		default:
			changes = append(changes, expr.Change{Action: expr.Drop, Name: name})
		}
	}
	b.editObjects(changes)
	names = b.edit.names(b.side.Input)
	// Keys that the first records lack are not among names, and may clash with each other.
	var given []string
	for _, item := range s.rename {
		given = append(given, item.Name)
		checkRenamed(names, item.Name)
		checkRenamed(given, item.Name)
	}
}

// names returns the keys that the input's first records have after the edit.
func (e *edit) names(in *Input) []string {
	if e == nil {
		return in.layout.Names
	}
	var kept, front []string
	for _, name := range e.before.names(in) {
		if change := e.find(name, expr.Rename); change != nil {
			kept = append(kept, change.Value.Value)
		} else if e.find(name, expr.Drop) == nil {
			kept = append(kept, name)
		}
	}
	for _, change := range e.changes {
		switch {
		case slices.Contains(kept, change.Name):
		case change.Action == expr.Prepend:
			front = append(front, change.Name)
		case change.Action == expr.Append:
			kept = append(kept, change.Name)
		}
	}
	return append(front, kept...)
}

func (e *edit) find(name string, actions ...expr.Action) *expr.Change {
	for i, change := range e.changes {
		if change.Name == name && slices.Contains(actions, change.Action) {
			return &e.changes[i]
		}
	}
	return nil
}

// read returns an expression, over the unchanged records, for the field f of the changed ones. n asks for it.
func (e *edit) read(n *expr.Node, f column.Field) *expr.Node {
	switch {
	case e == nil:
		return n.Reading(f)
	case f.Kind == column.Line:
		return e.line
	case f.Kind == column.Record:
		return &expr.Node{Op: expr.OpCall, Func: "concat", Text: "*", Args: []*expr.Node{e.line, {Op: expr.OpString, Value: "\n"}}}
	case f.Kind != column.Name:
		return e.before.read(n, f)
	}
	if change := e.find(f.Name, expr.Prepend, expr.Append); change != nil {
		return change.Value
	}
	overlaps := func(name string) bool {
		_, inside := cutPath(f.Name, name)
		_, around := cutPath(name, f.Name)
		return inside || around
	}
	switch {
	case slices.ContainsFunc(e.changes, func(c expr.Change) bool { return c.Action == expr.Rename && overlaps(c.Value.Value) }):
	case e.find(f.Name, expr.Drop, expr.Rename) != nil:
		reject(n, "%s has been dropped or renamed", hint.Value(f.Name))
	case !slices.ContainsFunc(e.changes, func(c expr.Change) bool { return overlaps(c.Name) }):
		return e.before.read(n, f)
	}
	return pathIn(n.Reading(f), e.line, f.Name)
}
