package split

import (
	"errors"
	"fmt"
	"slices"

	"mrx/internal/base/hint"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/hive"
	"mrx/split/detect"
	"mrx/split/parquet"
)

// hasOwn reports whether a file's head shows a column in the file itself.
func hasOwn(layout job.Layout, name string) bool {
	return hive.Lists(layout.Names, name) || slices.Contains(layout.Paths, name)
}

// named returns the columns of a file's folders that the job may read.
func (r Rules) named(file string) []hive.Column {
	return slices.DeleteFunc(hive.Columns(file), func(c hive.Column) bool {
		return !hive.Lists(r.Needs.Names, c.Name) && !hive.Lists(r.Needs.Optional, c.Name)
	})
}

// folderNames lists the columns that the job may read from the folders of any of a
// side's files, and returns the most bytes that those add to a record.
func (s *Side) folderNames() (names []string, width int64) {
	for _, file := range s.List.All() {
		var added int64
		for _, c := range slices.Backward(s.named(file.Name)) {
			if !hive.Lists(names, c.Name) {
				names = append(names, c.Name)
			}
			added += int64(len(c.Value)) + 1
		}
		width = max(width, added)
	}
	return names, width
}

// FolderWidth is the most bytes that folders add to a record of a side.
func (s *Source) FolderWidth(side int) int64 {
	_, width := s.sides[side].folderNames()
	return width
}

// detectInFolders finds the layout of a file that need not have the columns that its
// folders give. Otherwise their names would make it a table with a header.
func (r Rules) detectInFolders(name string, head []byte, whole bool) (job.Layout, error) {
	var given []string
	if r.First != nil {
		given = r.First.Folders
	}
	layout, err := detect.LayoutWithin(r.columnRoom, name, head, whole, r.Reading, without(r.Needs, given), r.First)
	if errors.Is(err, detect.ErrShortHead) {
		return layout, err
	}
	known := len(given)
	for _, c := range r.named(name) {
		if !hive.Lists(given, c.Name) && (err != nil || !hasOwn(layout, c.Name)) {
			given = append(slices.Clip(given), c.Name)
		}
	}
	if len(given) == known {
		return layout, err
	}
	return detect.LayoutWithin(r.columnRoom, name, head, whole, r.Reading, without(r.Needs, given), r.First)
}

func without(needs job.Needs, names []string) job.Needs {
	if len(names) > 0 {
		needs.Names = slices.DeleteFunc(slices.Clone(needs.Names), func(name string) bool { return hive.Lists(names, name) })
	}
	return needs
}

// folderValue is what a file's folder gives to a column of its batches.
type folderValue struct {
	column int
	text   string
	// fallback keeps the value of a record that has its own, as one of JSON may.
	fallback bool
}

// bindFolders settles which columns a file's folders give. It returns the fields
// for the file's scanner, which leaves the others to addFolders.
func (r *Reader) bindFolders(file string, layout job.Layout) ([]column.Field, error) {
	r.folders = r.folders[:0]
	columns := hive.Columns(file)
	if len(columns) == 0 && len(r.First.Folders) == 0 {
		return r.Fields, nil
	}
	fields, open := slices.Clone(r.Fields), layout.Format.Open()
	for i, field := range r.Fields {
		if field.Kind != column.Name || !open && hasOwn(layout, field.Name) {
			continue
		}
		switch c, found := hive.Find(columns, field.Name); {
		case open:
			if c.Value != "" {
				r.folders = append(r.folders, folderValue{i, c.Value, true})
			}
		case found && heldAsNumbers(*r.First, field):
			return nil, fmt.Errorf("only its folder gives it %s, as text, and other files have that as a typed column; read them apart", hint.Value(field.Name))
		case found || r.Reading.Union && hive.Lists(r.First.Folders, field.Name):
			r.folders, fields[i] = append(r.folders, folderValue{i, c.Value, false}), column.Field{Kind: column.File}
		case hive.Lists(r.First.Folders, field.Name):
			return nil, fmt.Errorf("no column is named %s, and unlike other files this one is in no folder of that name; "+
				"--union takes a column that a file lacks as empty", hint.Value(field.Name))
		}
	}
	return fields, nil
}

func heldAsNumbers(first job.Layout, field column.Field) bool {
	if first.Format != job.Parquet {
		return false
	}
	t, err := parquet.Bind(first.Names, first.Schema, field)
	return err == nil && t != column.Mixed && t != column.Text
}

// addingFolders returns a visit that first fills the columns that the file's folders give.
func (r *Reader) addingFolders(visit func(*Batch) error) func(*Batch) error {
	return func(b *Batch) error {
		r.addFolders(b)
		return visit(b)
	}
}

func (r *Reader) addFolders(b *Batch) {
	for _, f := range r.folders {
		v := &b.Columns[f.column]
		if f.fallback {
			for row, tag := range v.Tags {
				if tag == column.Absent {
					v.Text[row], v.Tags[row] = f.text, column.String
				}
			}
			continue
		}
		*v = column.Vector{Text: column.Resize(v.Text, b.Len)}
		for row := range v.Text {
			v.Text[row] = f.text
		}
	}
}
