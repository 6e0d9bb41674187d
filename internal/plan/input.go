package plan

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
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

	places map[column.Field]int // in Fields
	layout job.Layout           // of the first file
	from   *Side                // that passes on whole records
	names  []string             // of the named columns
	made   []bool               // which of them are called by the expression that computes them
	// bareParts are the words line, file and offset, as written, where they
	// stand for a part of the record only because no column has their name; and
	// the strings that would be slips if one had.
	bareParts []string
}

// Has reports whether there is a column of this name.
func (in *Input) Has(name string) bool {
	_, err := format.FindName(in.knownNames(), name)
	return err == nil
}

func (in *Input) knownNames() []string {
	if in.names != nil {
		return in.names
	}
	return in.layout.Names
}

// Bind finds or adds the column that holds f. Once the plan is made, every
// column is there and Bind only reads.
func (in *Input) Bind(n *expr.Node, f column.Field) (int, column.Type, error) {
	if in.names != nil && f.Kind != column.Line {
		i, err := in.findNamed(f)
		if err != nil {
			return 0, 0, n.Errorf("%w", err)
		}
		return i, in.Types[i], nil
	}
	if source := in.source(); n.Op == expr.OpName && f.Kind != column.Name && !slices.Contains(source.bareParts, n.Field.Name) {
		source.bareParts = append(source.bareParts, n.Field.Name)
	}
	if i, ok := in.places[f]; ok {
		return i, in.Types[i], nil
	}
	t := column.Text
	switch {
	case in.from != nil:
		at, err := in.from.add(expr.Output{Expr: expr.FieldNode(f)})
		if err != nil {
			return 0, 0, err
		}
		in.from.Values, t = append(in.from.Values, at), in.from.Types[at]
	case f.Kind == column.Offset:
		t = column.Number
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
func (in *Input) carryLine() (err error) {
	if line := (column.Field{Kind: column.Line}); in.from != nil {
		_, _, err = in.Bind(expr.FieldNode(line), line)
	}
	return err
}

func (in *Input) findNamed(f column.Field) (int, error) {
	switch {
	case f.Kind == column.Name:
		return format.FindName(in.names, f.Name)
	case f.Kind == column.Position && f.Position <= len(in.names):
		return f.Position - 1, nil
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
	if n.Op != expr.OpField && n.Op != expr.OpName {
		return n.Text
	}
	names := in.knownNames()
	switch f := n.Field; {
	case f.Kind == column.Name:
		if i, err := format.FindName(names, f.Name); err == nil && (in.names != nil || in.layout.Format.Delimited()) {
			return names[i]
		}
		return f.Name
	case f.Kind == column.Position && f.Position <= len(names) && (in.names != nil || in.layout.Format.Delimited()):
		return names[f.Position-1]
	}
	return n.Text
}

// spreadWidth is the number of columns that spread gives, if it is more than one.
func (in *Input) spreadWidth() int { return max(len(in.layout.Names), in.layout.Width) }

// spread lists the fields of a whole record as named columns. With byBlanks, a
// line of text is cut into as many fields as the first line has.
func (in *Input) spread(byBlanks bool) []expr.Item {
	layout := in.layout
	in.source().Complete = true
	var items []expr.Item
	add := func(name string, f column.Field) {
		items = append(items, expr.Item{Name: name, Expr: expr.FieldNode(f)})
	}
	switch {
	case layout.Names != nil:
		uses := map[string]int{}
		for _, name := range layout.Names {
			uses[name]++
		}
		for i, name := range layout.Names {
			if layout.Format.Delimited() && (name == "" || uses[name] > 1) {
				add(name, column.Field{Kind: column.Position, Position: i + 1})
			} else {
				add(name, column.Field{Kind: column.Name, Name: name})
			}
		}
	case layout.Format.Delimited() || byBlanks:
		for i := range layout.Width {
			add(positionName(i+1), column.Field{Kind: column.Position, Position: i + 1})
		}
	default:
		in.source().Complete = false
		add("line", column.Field{Kind: column.Line})
	}
	return items
}

func positionName(position int) string { return fmt.Sprintf("field(%d)", position) }
