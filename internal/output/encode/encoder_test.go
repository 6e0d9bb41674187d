package encode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func texts(values ...string) *column.Vector { return &column.Vector{Text: values} }

func numbers(t column.Type, values ...decimal.Num) *column.Vector {
	return &column.Vector{Type: t, Num: values}
}

func encode(style Style, cols ...*column.Vector) string {
	e := NewEncoder(style)
	return string(e.AppendRows(e.AppendHeader(nil), cols, 0, cols[0].Len()))
}

func TestEveryTypeInEveryFormat(t *testing.T) {
	cols := []*column.Vector{
		texts("42", "a,\"b\"\t\r\n\\", " "),
		{Type: column.Mixed, Text: []string{"42", "[1,2]", ""}, Tags: []column.Tag{column.String, column.Literal, column.Absent}},
		numbers(column.Number, decimal.New(-150, 2), decimal.Int(7), decimal.Num{}),
		numbers(column.Time, decimal.Int(86400), decimal.Num{}, decimal.Num{}),
	}
	names := []string{"t", `"m"`, "n", "at"}
	for _, c := range []struct {
		style Style
		want  string
	}{
		{Style{Format: job.CSV}, `t,"""m""",n,at` + "\n42,42,-1.5,1970-01-02T00:00:00Z\n\"a,\"\"b\"\"\t\r\n\\\",\"[1,2]\",7,\n ,,,\n"},
		{Style{Format: job.CSV, Sep: "."}, `t."""m""".n.at` + "\n42.42.\"-1.5\".1970-01-02T00:00:00Z\n\"a,\"\"b\"\"\t\r\n\\\".[1,2].7.\n ...\n"},
		{Style{Format: job.TSV, LoneText: true}, "t\t\"m\"\tn\tat\n42\t42\t-1.5\t1970-01-02T00:00:00Z\n" + `a,"b"\t\r\n\` + "\t[1,2]\t7\t\n \t\t\t\n"},
		{Style{Format: job.JSONL}, `{"t":"42","\"m\"":"42","n":-1.5,"at":"1970-01-02T00:00:00Z"}
{"t":"a,\"b\"\t\r\n\\","\"m\"":[1,2],"n":7,"at":null}
{"t":" ","\"m\"":null,"n":null,"at":null}
`},
	} {
		c.style.Names = names
		if got := encode(c.style, cols...); got != c.want {
			t.Errorf("%+v:\n got %q\nwant %q", c.style, got, c.want)
		}
	}
}

func TestLoneColumns(t *testing.T) {
	for _, c := range []struct {
		style Style
		col   *column.Vector
		want  string
	}{
		{Style{Format: job.CSV}, texts("", "a"), "\"\"\na\n"},
		{Style{Format: job.CSV}, numbers(column.Number, decimal.Num{}), "\"\"\n"},
		{Style{Format: job.TSV}, texts("", "a\tb"), "\na\\tb\n"},
		{Style{Format: job.TSV, LoneText: true}, texts("", "a\tb"), "\na\tb\n"},
		{Style{Format: job.Table}, texts("\x1b[0m\t\x7f\u0085\xffé\ufffd"), `\x1b[0m\t\x7f\u0085\xff` + "é\ufffd\n"},
	} {
		if got := encode(c.style, c.col); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.style, got, c.want)
		}
	}
}

// awkward returns about size bytes, with one special piece in every rarity.
func awkward(rng *rand.Rand, size, rarity int) string {
	plain := []string{"a", "é", "語", "😀"}
	special := []string{",", ";", "\"", "\t", "\r", "\n", "\\", "\x00", "\x0b", "\u0085"}
	var b strings.Builder
	for b.Len() < size {
		if rng.IntN(rarity) == 0 {
			b.WriteString(special[rng.IntN(len(special))])
		} else {
			b.WriteString(plain[rng.IntN(len(plain))])
		}
	}
	return b.String()
}

func TestTextAgreesWithNaiveEscaping(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	tsv := strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`)
	for range 5000 {
		s := awkward(rng, rng.IntN(30), 8)
		quoted := s
		if strings.ContainsAny(s, ";\"\r\n") {
			quoted = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
		}
		if got := encode(Style{Format: job.CSV, Sep: ";"}, texts(s), texts(s)); got != quoted+";"+quoted+"\n" {
			t.Fatalf("CSV of %q is %q", s, got)
		}
		if got := encode(Style{Format: job.TSV}, texts(s)); got != tsv.Replace(s)+"\n" {
			t.Fatalf("TSV of %q is %q", s, got)
		}
		var object map[string]string
		got := encode(Style{Format: job.JSONL, Names: []string{s}}, texts(s))
		if err := json.Unmarshal([]byte(got), &object); err != nil || object[s] != s {
			t.Fatalf("JSON of %q is %q: %v", s, got, err)
		}
	}
}

func TestIntegersAgreeWithFmt(t *testing.T) {
	values := []int64{-1, 1e8 - 1, 1e8}
	for n := range int64(1e4) {
		values = append(values, n, n*1e4, n*1e4+9999-n)
	}
	e := NewEncoder(Style{Format: job.CSV})
	for _, n := range values {
		if got := e.AppendRows(nil, []*column.Vector{numbers(column.Number, decimal.Int(n))}, 0, 1); string(got) != fmt.Sprintln(n) {
			t.Fatalf("%d is written as %q", n, got)
		}
	}
}

func inPieces(s string, size int) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for rest := s; len(rest) > 0 && yield(rest[:min(size, len(rest))], nil); {
			rest = rest[min(size, len(rest)):]
		}
	}
}

func TestLongRowsMatchOrdinaryOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	values := []string{"", "a\"", "\xe8\xaa", strings.Repeat("a", longStep), strings.Repeat("語", longStep) + ",", awkward(rng, 5*longStep, 9)}
	for _, format := range []job.Format{job.CSV, job.TSV, job.JSONL, job.Table} {
		for _, value := range values {
			for _, cols := range [][]*column.Vector{{texts(value)}, {texts("k,"), texts(value), numbers(column.Number, decimal.Int(1))}} {
				e := NewEncoder(Style{Format: format, Names: []string{"a", "b", "c"}[:len(cols)], LoneText: true})
				want := e.AppendRows(nil, cols, 0, 1)
				for _, size := range []int{7, 3 * longStep} {
					var got bytes.Buffer
					err := e.WriteLongRow(&got, cols, 0, map[int]iter.Seq2[string, error]{len(cols) / 2: inPieces(value, size)})
					if format == job.JSONL && !utf8.ValidString(value) {
						if err == nil || !utf8.Valid(got.Bytes()) {
							t.Errorf("%.20q in pieces of %d is written as JSON", value, size)
						}
					} else if err != nil || !bytes.Equal(got.Bytes(), want) {
						t.Errorf("%s of %.20q in pieces of %d: %d bytes, want %d; %v", format, value, size, got.Len(), len(want), err)
					}
				}
			}
		}
		lost := errors.New("lost")
		failing := map[int]iter.Seq2[string, error]{0: func(yield func(string, error) bool) { yield("", lost) }}
		if err := NewEncoder(Style{Format: format, Names: []string{"a"}}).WriteLongRow(io.Discard, []*column.Vector{nil}, 0, failing); !errors.Is(err, lost) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func keysAndCounts() []*column.Vector {
	rng := rand.New(rand.NewPCG(3, 3))
	keys, counts := texts(), numbers(column.Number)
	for range column.BatchRows {
		keys.Text = append(keys.Text, fmt.Sprintf("k%d", rng.IntN(1e7)))
		counts.Num = append(counts.Num, decimal.Int(rng.Int64N(1e5)))
	}
	return []*column.Vector{keys, counts}
}

func TestRowsDoNotAllocate(t *testing.T) {
	cols, dst := keysAndCounts(), make([]byte, 0, 1<<20)
	for _, format := range []job.Format{job.CSV, job.TSV, job.JSONL, job.Table} {
		e := NewEncoder(Style{Format: format, Names: []string{"key", "n"}})
		if n := testing.AllocsPerRun(3, func() { e.AppendRows(dst, cols, 0, column.BatchRows) }); n > 0 {
			t.Errorf("%s allocates %v times", format, n)
		}
	}
}

func BenchmarkAppendRows(b *testing.B) {
	cols, dst := keysAndCounts(), make([]byte, 0, 1<<20)
	for _, format := range []job.Format{job.CSV, job.JSONL} {
		b.Run(string(format), func(b *testing.B) {
			e := NewEncoder(Style{Format: format, Names: []string{"key", "n"}})
			for b.Loop() {
				e.AppendRows(dst, cols, 0, column.BatchRows)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*column.BatchRows), "ns/row")
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
