package rowcode

import (
	"slices"
	"strings"
	"testing"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func columns() []*column.Vector {
	return []*column.Vector{
		{Type: column.Text, Text: []string{"", "a\x00b", strings.Repeat("x", 32), strings.Repeat("y", 70_000)}},
		{Type: column.Number, Num: []decimal.Num{{}, decimal.New(-12345, 2), decimal.New(7, -40), decimal.Quo(decimal.Int(1), decimal.Int(3))}},
		{Type: column.Mixed, Text: []string{"42", "42", "", "null"}, Tags: []column.Tag{column.String, column.Literal, column.Absent, column.Literal}},
	}
}

func TestRoundTrip(t *testing.T) {
	rows := new(Encoder).Rows(columns(), 4)
	var got column.Vector
	for i, want := range columns() {
		skipped := make([]string, len(rows))
		for row := range rows {
			skipped[row] = Skip(rows[row], want.Type)
		}
		got.Type = want.Type
		Decode(rows, &got)
		same := func(got, want decimal.Num) bool { return decimal.Cmp(got, want) == 0 }
		if !slices.Equal(got.Text, want.Text) || !slices.Equal(got.Tags, want.Tags) || !slices.EqualFunc(got.Num, want.Num, same) {
			t.Errorf("column %d changed", i)
		}
		if !slices.Equal(rows, skipped) {
			t.Errorf("Skip and Decode disagree on column %d", i)
		}
	}
	if left := strings.Join(rows, ""); left != "" {
		t.Errorf("%q is left", left)
	}
}

func TestMissing(t *testing.T) {
	rows := []string{string(AppendMissing(AppendMissing(nil, column.Time), column.Text))}
	time, text := column.Vector{Type: column.Time}, column.Vector{Type: column.Text}
	Decode(rows, &time)
	Decode(rows, &text)
	if !time.Num[0].Missing() || text.Tag(0) != column.Absent || rows[0] != "" {
		t.Errorf("got %v and %v", time, text)
	}
}

func TestNoAllocations(t *testing.T) {
	var encoder Encoder
	var into column.Vector
	cols := columns()
	if allocations := testing.AllocsPerRun(3, func() { Decode(encoder.Rows(cols, 2), &into) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
