package plan

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
	"mrx/split/parquet"
)

// Input is the columns of the batches that a side reads. They come from the
// job's files, or from the stage before: either its named columns, or whole
// records. A whole record travels as just those fields that later stages turn
// out to ask for.
type Input struct {
	Fields []column.Field
	Types  []column.Type
	// Complete says that Fields stand for a whole record of the job's files.
	Complete bool
	// Shown is the number of named columns. If a later one is of kind Line, it
	// is not stored but made from them.
	Shown int

	places   map[column.Field]int // in Fields
	layout   job.Layout           // of the first file
	from     *Side                // that passes on whole records
	edit     *edit                // of those records
	names    []string             // of the named columns
	computed []bool               // which of them are called by the expression that computes them
	joined   *joined              // if its rows are a join's
}

// Has reports whether there is a column of this name.
func (in *Input) Has(name string) bool {
	_, err := format.FindName(in.knownNames(), name)
	return err == nil || in.givenByFolders(name)
}

// hasColumn is Has, but for the keys of JSON and logfmt, which go by their exact spelling.
func (in *Input) hasColumn(name string) bool {
	if in.isOpen() {
		return slices.Contains(in.layout.Names, name) || slices.Contains(in.layout.Paths, name) || in.givenByFolders(name)
	}
	return in.Has(name)
}

func (in *Input) knownNames() []string {
	if in.names != nil {
		return in.names
	}
	return in.layout.Names
}

// Bind finds or adds the column that holds f. Once the plan is made, every
// column is there and Bind only reads.
func (in *Input) Bind(n *expr.Node, f column.Field) (_ int, _ column.Type, err error) {
	defer catch(&err)
	if in.names != nil && f.Kind != column.Line {
		i, err := in.findNamed(f)
		if err != nil {
			return 0, 0, n.Errorf("%w", err)
		}
		return i, in.Types[i], nil
	}
	if i, ok := in.places[f]; ok {
		return i, in.Types[i], nil
	}
	t := column.Text
	switch {
	case in.joined != nil:
		t = in.joined.bind(n, f)
	case in.from != nil:
		t = in.from.addValue(in.edit.read(n, f))
	case f.Kind == column.Offset:
		t = column.Number
	case in.layout.Format == job.Parquet && f.Kind == column.Name && in.givenByFolders(f.Name):
	case in.layout.Format == job.Parquet && (f.Kind == column.Name || f.Kind == column.Position):
		if t, err = parquet.Bind(in.layout.Names, in.layout.Schema, f); err != nil {
			return 0, 0, n.Errorf("%w", err)
		}
	case f.Kind == column.Name && in.layout.Format == job.JSONL:
		t = column.Mixed
	}
	if in.places == nil {
		in.places = map[column.Field]int{}
	}
	in.places[f] = len(in.Fields)
	in.Fields, in.Types = append(in.Fields, f), append(in.Types, t)
	return len(in.Types) - 1, t, nil
}

// carryLine has whole records travel with their text, so that a bad one can be kept.
func (in *Input) carryLine() {
	if line := lineNode(); in.from != nil || in.joined != nil {
		_, _, err := in.Bind(line, line.Field)
		failIf(err)
	}
}

func (in *Input) findNamed(f column.Field) (int, error) {
	switch at, exists := f.Place(len(in.names)); {
	case f.Kind == column.Name:
		return format.FindName(in.names, f.Name)
	case f.Kind == column.Position && exists:
		return at, nil
	}
	return 0, fmt.Errorf("the stage before gives only these columns: %s", strings.Join(in.names, ", "))
}

// store adds a column that the stage before writes, and returns a node that reads it.
func (in *Input) store(t column.Type) *expr.Node {
	in.Fields, in.Types = append(in.Fields, column.Field{Kind: column.Position}), append(in.Types, t)
	return expr.InputNode(len(in.Types)-1, t)
}

// source is the Input that reads the files, for one that holds whole records.
func (in *Input) source() *Input {
	for in.from != nil {
		in = in.from.Input
	}
	return in
}

// nameOf is what a column without `name =` is called: its input name, or its own text.
func (in *Input) nameOf(n *expr.Node) string {
	if !isField(n) {
		return n.Text
	}
	names := in.knownNames()
	at, exists := n.Field.Place(len(names))
	switch f := n.Field; {
	case f.Kind == column.Name:
		if i, err := format.FindName(names, f.Name); err == nil && in.isTable() {
			return names[i]
		}
		return f.Name
	case f.Kind == column.Position && exists && in.isTable():
		return names[at]
	}
	return n.Text
}

// isTable reports whether the input has just the columns that its names or its width say, in that order.
func (in *Input) isTable() bool {
	return in.names != nil || in.layout.Format.Tabular() || in.source().joined != nil
}

// isOpen reports whether any record may have a name that the first ones lack.
func (in *Input) isOpen() bool {
	if j := in.source().joined; j != nil {
		return j.sides[left].Input.isOpen() || j.sides[right].Input.isOpen()
	}
	return in.names == nil && in.layout.Format.Open()
}

// spreadWidth is the number of columns that spread gives, if it is more than one.
func (in *Input) spreadWidth() int { return max(len(in.knownNames()), in.layout.Width) }

// holdsNumber reports whether one of columns is held as numbers rather than as text.
func (in *Input) holdsNumber(at int) bool {
	if j := in.source().joined; j != nil {
		return j.columns[at].side == left && j.sides[left].Input.holdsNumber(at)
	}
	return in.names != nil && in.Types[at].Numeric()
}

// spread is columns for a job that takes them for the whole record, so that a
// record with more is refused rather than cut short.
func (in *Input) spread(byBlanks bool) []expr.Item {
	if j := in.source().joined; j != nil {
		return j.spread()
	}
	if in.names == nil {
		in.source().Complete = in.layout.Names != nil || in.layout.Format.Tabular() || byBlanks
	}
	return in.columns(byBlanks)
}

// columns lists the input's fields by name. With byBlanks, a line of text is
// cut into as many fields as the first lines have.
func (in *Input) columns(byBlanks bool) []expr.Item {
	layout := in.layout
	var items []expr.Item
	add := func(name string, f column.Field) {
		items = append(items, expr.Item{Name: name, Expr: expr.FieldNode(f)})
	}
	switch j := in.source().joined; {
	case j != nil:
		return j.items()
	case in.names != nil:
		for i, name := range in.names {
			add(name, column.Field{Kind: column.Position, Position: i + 1})
		}
	case layout.Names != nil:
		uses := map[string]int{}
		for _, name := range layout.Names {
			uses[name]++
		}
		for i, name := range layout.Names {
			if layout.Format.Tabular() && (name == "" || uses[name] > 1) {
				add(name, column.Field{Kind: column.Position, Position: i + 1})
			} else {
				add(name, column.Field{Kind: column.Name, Name: name})
			}
		}
	case layout.Format.Tabular() || byBlanks:
		for i := range layout.Width {
			add(positionName(i+1), column.Field{Kind: column.Position, Position: i + 1})
		}
	default:
		add("line", column.Field{Kind: column.Line})
	}
	return items
}

func positionName(position int) string { return fmt.Sprintf("field(%d)", position) }
