package plan

import (
	"cmp"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/hive"
	"mrx/split/format"
)

// Folder is one level of the folders that a last stage writes.
type Folder struct {
	Column string
	Output int // of the stage's side
}

// sortIntoFolders brings the rows of each folder together. The sort is stable, so they keep their order.
func (b *builder) sortIntoFolders(items []expr.Item) {
	outputs := b.overResult("--partition-by", items, expr.AsIs)
	var folders []Folder
	for i, item := range items {
		name := cmp.Or(item.Name, b.resultName(item.Expr))
		switch {
		case slices.ContainsFunc(folders, func(f Folder) bool { return hive.SameName(f.Column, name) }):
			failf("--partition-by names %s twice", hint.Value(name))
		case strings.TrimSpace(name) == "":
			failf("--partition-by: a folder needs a name; write name = %s", item.Expr.Text)
		case !hive.SameName(name, b.resultName(item.Expr)) && b.resultHas(name):
			// Some readers would take the folder's value for it, and some the file's.
			failf("--partition-by: the files have a column %s with other values; give the folders another name", hint.Value(name))
		}
		folders = append(folders, Folder{name, outputs[i]})
	}
	b.pass(Sort).Folders = folders
}

// resultName is what the result calls the column that n is, or else n's own text.
func (b *builder) resultName(n *expr.Node) string {
	if at, err := format.FindName(namesOf(b.columns), n.Field.Name); err == nil && n.Field.Kind == column.Name {
		return b.columns[at].name
	}
	if at := slices.IndexFunc(b.columns, func(c resultColumn) bool { return c.text == n.String() }); at != None {
		return b.columns[at].name
	}
	if at, exists := n.Field.Place(len(b.columns)); exists {
		return b.columns[at].name
	}
	return b.side.Input.nameOf(n)
}

func (b *builder) resultHas(name string) bool {
	names := namesOf(b.columns)
	if b.columns == nil {
		names = b.side.Input.knownNames()
	}
	return hive.Lists(names, name)
}

// OmitsFolder reports whether the result is meant to have all the columns of an
// input, and yet lacks the one that its folders name=value hold.
func (p *Plan) OmitsFolder(input int, name string) bool {
	in := p.Inputs[input]
	switch {
	case hive.Lists(in.First.Names, name) || hive.Lists(p.Style.Names, name) || in.Reading.EveryLine:
		return false
	case slices.ContainsFunc(p.Stages[len(p.Stages)-1].Folders, func(f Folder) bool { return hive.SameName(f.Column, name) }):
		return false
	case p.query.join != nil && p.query.join.omits(input):
		return false
	case p.Job.Describe:
		return true
	}
	return !slices.ContainsFunc(p.query.steps, func(s step) bool { return s.choosesColumn(name) || s.join != nil && s.join.omits(input) })
}

// choosesColumn reports whether the step says for itself if the result has a column.
func (s step) choosesColumn(name string) bool {
	if s.reduce != nil || s.RunsCommands() || s.values != nil && !slices.ContainsFunc(s.values, isStar) {
		return true
	}
	return slices.ContainsFunc(s.values, func(item expr.Item) bool { return hive.SameName(item.Expr.Field.Name, name) })
}

// omits reports whether an input is a right side whose columns the join leaves out.
func (j *join) omits(input int) bool { return j.input == input && j.how.Filters() }

// givenByFolders reports whether a column is one that the input's files lack, and their folders give.
func (in *Input) givenByFolders(name string) bool {
	return in.names == nil && hive.Lists(in.layout.Folders, name)
}

// withFolders adds to the columns of a join's side those that the job reads from its folders.
func (in *Input) withFolders(columns []expr.Item) []expr.Item {
	for _, name := range in.layout.Folders {
		if in.givenByFolders(name) {
			columns = append(columns, expr.Item{Name: name, Expr: expr.FieldNode(column.Field{Kind: column.Name, Name: name})})
		}
	}
	return columns
}
