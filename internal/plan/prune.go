package plan

import (
	"encoding/json"
	"slices"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/hive"
)

// FolderFilter returns a function that reports whether the job surely has no use
// for a record of its own input that has the given values. It serves one goroutine.
func (q *Query) FolderFilter() func([]hive.Column) bool {
	var conditions []*condition
	for _, n := range conjuncts(q.firstFilter()) {
		if c := q.newCondition(n); c != nil {
			conditions = append(conditions, c)
		}
	}
	return func(columns []hive.Column) bool {
		return slices.ContainsFunc(conditions, func(c *condition) bool { return c.rulesOut(columns) })
	}
}

// firstFilter is the --where that drops records of the input without a trace, or nil.
func (q *Query) firstFilter() *expr.Node {
	// With --year, a time without one depends on the head of its file.
	if len(q.steps) == 0 || q.Job.Year != 0 {
		return nil
	}
	// Counters see the records before --where, and a full join would show their partners as lone.
	if s := q.steps[0]; s.counters == nil && (s.join == nil || s.join.how != job.Full) {
		return s.where
	}
	return nil
}

func conjuncts(n *expr.Node) []*expr.Node {
	switch {
	case n == nil:
		return nil
	case n.Op == expr.OpOperator && n.Func == "and":
		return append(conjuncts(n.Args[0]), conjuncts(n.Args[1])...)
	}
	return []*expr.Node{n}
}

// condition is a conjunct of --where that reads only named columns.
type condition struct {
	spec  expr.Spec
	names []string
	// programs are compiled on first use, for text and for JSON. One that fails is nil.
	programs map[column.Type]*expr.Program
}

func (q *Query) newCondition(where *expr.Node) *condition {
	c := &condition{programs: map[column.Type]*expr.Program{}}
	for n := range expr.Parts(where) {
		switch {
		case !isField(n) || slices.Contains(c.names, n.Field.Name):
		case n.Field.Kind != column.Name:
			return nil
		default:
			c.names = append(c.names, n.Field.Name)
		}
	}
	if c.names == nil {
		return nil
	}
	c.spec = q.emptySpec()
	c.spec.Where = where
	return c
}

// rulesOut reports whether the condition is false, in each form that the values may
// have in a record. The input's format is not known yet, since its first file may be ruled out.
func (c *condition) rulesOut(columns []hive.Column) bool {
	values := make([]string, len(c.names))
	for i, name := range c.names {
		given, found := hive.Find(columns, name)
		if !found {
			return false
		}
		values[i] = given.Value
	}
	return c.isFalse(column.Text, values) && c.isFalse(column.Mixed, values)
}

// mostForms bounds the combinations of forms that are tried.
const mostForms = 1024

func (c *condition) isFalse(t column.Type, values []string) bool {
	program, compiled := c.programs[t]
	if !compiled {
		program, _ = expr.Compile(c.spec, folderScope{c.names, t}) // the plan reports a mistake
		c.programs[t] = program
	}
	batch, forms := column.Batch{Len: 1}, make([][]form, len(values))
	for i, value := range values {
		forms[i] = formsOf(value, t)
		batch.Len = min(batch.Len*len(forms[i]), mostForms)
	}
	if program == nil || batch.Len == mostForms {
		return false
	}
	stride := 1
	for _, choices := range forms {
		v := column.Vector{Type: t}
		for row := range batch.Len {
			f := choices[row/stride%len(choices)]
			v.Text, v.Tags = append(v.Text, f.text), append(v.Tags, f.tag)
		}
		batch.Columns, stride = append(batch.Columns, v), stride*len(choices)
	}
	const room = 1 << 20
	held := false
	result, err := program.Run(&batch, room, func(*expr.Rows) error {
		held = true
		return nil
	})
	return err == nil && len(result.Faults) == 0 && !held
}

// form is one way in which a folder's value may stand in a record.
type form struct {
	text string
	tag  column.Tag
}

func formsOf(value string, t column.Type) []form {
	forms := []form{{value, column.String}}
	switch {
	case value == "" && t == column.Mixed:
		forms = append(forms, form{"", column.Absent}, form{"null", column.Literal})
	case value == "":
		forms = append(forms, form{"", column.Absent}, form{"null", column.String}) // as a table shows JSON's null in a key
	case t == column.Mixed && json.Valid([]byte(value)):
		forms = append(forms, form{value, column.Literal})
	}
	return forms
}

// folderScope is the expr.Scope of a condition.
type folderScope struct {
	names []string
	t     column.Type
}

func (s folderScope) Has(name string) bool { return slices.Contains(s.names, name) }

func (s folderScope) Bind(n *expr.Node, f column.Field) (int, column.Type, error) {
	at := slices.Index(s.names, f.Name)
	if at < 0 {
		return 0, 0, n.Errorf("no folder gives %s", n.Text)
	}
	return at, s.t, nil
}
