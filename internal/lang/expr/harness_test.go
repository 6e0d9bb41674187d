package expr

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"mrx/internal/value/column"
	"mrx/internal/value/timestamp"
)

// testScope has the text columns a and b, and the JSON column j. The line is a.
type testScope struct{}

func (testScope) Has(name string) bool { return name == "a" || name == "b" || name == "j" }

func (testScope) Bind(_ *Node, f column.Field) (int, column.Type, error) {
	switch {
	case f.Name == "a" || f.Kind == column.Line || f.Position == 1:
		return 0, column.Text, nil
	case f.Name == "b":
		return 1, column.Text, nil
	case f.Name == "j":
		return 2, column.Mixed, nil
	}
	return 0, 0, errors.New("no such column")
}

// newBatch makes records of a and b. The column j is a, taken for JSON.
func newBatch(records ...[]string) *column.Batch {
	b := &column.Batch{Len: len(records), Columns: []column.Vector{{}, {}, {Type: column.Mixed}}}
	for _, record := range records {
		b.Columns[0].Text = append(b.Columns[0].Text, record[0])
		b.Columns[1].Text = append(b.Columns[1].Text, record[1])
		text, tag := record[0], column.Literal
		if text == "" {
			tag = column.Absent
		} else if text[0] == '"' {
			text, tag = strings.Trim(text, `"`), column.String
		}
		b.Columns[2].Text, b.Columns[2].Tags = append(b.Columns[2].Text, text), append(b.Columns[2].Tags, tag)
	}
	return b
}

func mustParse(t testing.TB, src string) *Node {
	t.Helper()
	n, err := Parse(src)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func outputs(t testing.TB, use Use, sources ...string) (list []Output) {
	t.Helper()
	for _, src := range sources {
		list = append(list, Output{Expr: mustParse(t, src), Use: use})
	}
	return list
}

func mustCompile(t testing.TB, spec Spec) *Program {
	t.Helper()
	p, err := Compile(spec, testScope{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// show writes a value much as JSON would, with _ for none.
func show(v *column.Vector, row int) string {
	switch {
	case v.Type.Numeric() && v.Num[row].Missing(), !v.Type.Numeric() && v.Tag(row) == column.Absent:
		return "_"
	case v.Type == column.Number:
		return v.Num[row].String()
	case v.Type == column.Time:
		return string(timestamp.Append(nil, v.Num[row], nil))
	case len(v.Num) > 0:
		return fmt.Sprint(v.Num[row], len(v.Tags) > 0 && v.Tags[row] == column.String)
	case v.Tag(row) == column.Literal:
		return v.Text[row]
	}
	return "'" + v.Text[row] + "'"
}

// runBatch returns, for each record, its rows or its fault.
func runBatch(t testing.TB, p *Program, b *column.Batch) ([]string, []int64) {
	t.Helper()
	return runWithin(t, p, b, 1<<26)
}

func runWithin(t testing.TB, p *Program, b *column.Batch, room int) ([]string, []int64) {
	t.Helper()
	rowsOf := make([][]string, b.Len)
	var last int32
	result, err := p.Run(b, room, func(rows *Rows) error {
		if rows.Len == 0 || rows.Len > mostPieces || len(rows.Records) != rows.Len {
			t.Fatalf("%d rows of %d records", rows.Len, len(rows.Records))
		}
		for row, record := range rows.Records {
			if record < last {
				t.Fatalf("record %d comes after %d", record, last)
			}
			last = record
			var cells []string
			for i, v := range rows.Columns {
				if v.Len() != rows.Len || v.Type != p.Types()[i] {
					t.Fatalf("column %d has %d rows of type %d", i, v.Len(), v.Type)
				}
				cells = append(cells, show(v, row))
			}
			rowsOf[record] = append(rowsOf[record], strings.Join(cells, ","))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range result.Faults {
		if rowsOf[fault.Row] != nil {
			t.Fatalf("bad record %d gave rows, or two faults", fault.Row)
		}
		rowsOf[fault.Row] = []string{"!" + fault.Err.Error()}
	}
	got := make([]string, b.Len)
	for i := range got {
		got[i] = strings.Join(rowsOf[i], " ")
	}
	return got, result.Counts
}

// agrees reports whether got is want or, if want starts with !, a fault that says so.
func agrees(got, want string) bool {
	if text, fault := strings.CutPrefix(want, "!"); fault {
		return strings.HasPrefix(got, "!") && strings.Contains(got, text)
	}
	return got == want
}
