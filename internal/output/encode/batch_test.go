package encode

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func drawColumn(r *rand.Rand, rows int) *column.Vector {
	v := &column.Vector{Type: []column.Type{column.Text, column.Text, column.Mixed, column.Mixed, column.Number, column.Time}[r.IntN(6)]}
	odd := []string{"", ",", `"`, "\t", "\n", "\r", `\`, "é", "\xff", "\x00", ";", "1"}
	literals := []string{"null", "12", "true", `{"a":"é"}`, "[1,2]"}
	oddness, tag, mixing := 1+r.IntN(30), column.Tag(r.IntN(3)), r.IntN(2) == 0
	for range rows {
		if v.Type.Numeric() {
			v.Num = append(v.Num, []decimal.Num{{}, decimal.Int(r.Int64N(1e9) >> r.IntN(30)), decimal.New(r.Int64N(1e4)-5e3, r.IntN(3))}[r.IntN(3)])
			continue
		}
		text := strings.Repeat("x", r.IntN(100)>>r.IntN(5))
		if r.IntN(oddness) == 0 {
			text += odd[r.IntN(len(odd))] + strings.Repeat("y", r.IntN(70)>>r.IntN(7))
		}
		if mixing {
			tag = column.Tag(r.IntN(3))
		}
		if v.Type == column.Mixed {
			v.Tags, text = append(v.Tags, tag), []string{text, literals[r.IntN(len(literals))], ""}[tag]
		}
		v.Text = append(v.Text, text)
	}
	return v
}

func TestManyRowsAreWrittenAsSingleOnesAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 1500 {
		style := Style{
			Format: []job.Format{job.CSV, job.TSV, job.JSONL}[r.IntN(3)], Sep: []string{"", ";", "::", "1", "§"}[r.IntN(5)],
			LoneText: r.IntN(2) == 0, Keys: r.IntN(2),
		}
		rows := 10 + r.IntN(300)
		cols := make([]*column.Vector, 1+r.IntN(20)>>r.IntN(4))
		for i := range cols {
			cols[i], style.Names = drawColumn(r, rows), append(style.Names, strings.Repeat("n", r.IntN(50))+strconv.Itoa(i))
		}
		style.Formatted = style.Keys == 0 && style.Format != job.JSONL && cols[0].Type == column.Text && r.IntN(3) == 0
		many, single := NewEncoder(style), NewEncoder(style)
		got, want := many.AppendRows([]byte("front"), cols, 1, rows), single.appendSingly([]byte("front"), cols, 1, rows)
		if string(got) != string(want) || (many.Check(got) == nil) != (single.Check(want) == nil) {
			t.Fatalf("trial %d, %+v:\n got %q\nwant %q", trial, style, got, want)
		}
	}
}
