package expr

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/base/processor"
	"mrx/internal/value/column"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// randomSource fills each V of a form with a value, and each C with a condition.
func randomSource(r *rand.Rand, kind rune, depth int, leaves []string) string {
	form := pick(r, "V + V", "V - V", "V / V", "if(C, V, V)", "if(C, V, V)", "coalesce(V, V)", "num(V)", "lower(V)", "len(V)", "concat(V, V)", "text(V)", `match(V, "\d")`)
	if kind == 'C' {
		form = pick(r, "V < V", "V == V", "V > 1", `V != "7"`, `text(V) == "x"`)
		if depth > 0 {
			form = pick(r, form, "C and C", "C or C", "not C")
		}
	} else if depth <= 0 || r.IntN(4) == 0 {
		return pick(r, leaves...)
	}
	src := "("
	for _, c := range form {
		if c == 'V' || c == 'C' {
			src += randomSource(r, c, depth-1, leaves)
		} else {
			src += string(c)
		}
	}
	return src + ")"
}

// A record alone shares no selection, cache or buffer with any other.
func TestBatchesAgreeWithSingleRecords(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	value := func() string {
		return pick(r, "1", "2", "0", "2.5", "-3", "7", "10", "", "NA", "x", "X 4", "1 2 3", "null", "2024-03-01", "1/7/2011")
	}
	plain := []string{"a", "b", "j", "2"}
	for range 600 {
		spec := Spec{Counters: []*Node{mustParse(t, randomSource(r, 'C', 0, plain[3:]))}}
		if r.IntN(2) == 0 {
			spec.Where, spec.Counters[0] = mustParse(t, randomSource(r, 'C', 1, plain)), mustParse(t, randomSource(r, 'C', 0, plain))
		}
		leaves := append(plain[:4:4], pick(r, "a", "words(a)"))
		for range 1 + r.IntN(2) {
			spec.Outputs = append(spec.Outputs, outputs(t, Use(r.IntN(4)), randomSource(r, 'V', r.IntN(4), leaves))...)
		}
		p := mustCompile(t, spec)
		for range 3 {
			records := make([][]string, r.IntN(20))
			for i := range records {
				records[i] = []string{value(), value()}
			}
			got, counts := runBatch(t, p, newBatch(records...))
			left := counts[0]
			for i, record := range records {
				want, counts := runBatch(t, mustCompile(t, spec), newBatch(record))
				if left -= counts[0]; got[i] != want[0] {
					t.Fatalf("%v where %v of %q: got %q, alone %q", spec.Outputs, spec.Where, record, got[i], want[0])
				}
			}
			if left != 0 {
				t.Fatalf("the count of %v is off by %d", spec.Counters[0], left)
			}
		}
	}
}

func TestCountersAndFaults(t *testing.T) {
	p := mustCompile(t, Spec{Where: mustParse(t, `a > 1`), Counters: []*Node{mustParse(t, `a > 0`)}, Outputs: outputs(t, AsNumber, `b`)})
	b := newBatch([]string{"1", "unneeded"}, []string{"2", "bad"}, []string{"x", "1"}, []string{"3", "4"})
	b.Faults = []column.Fault{{Row: 2, Err: errors.New("too wide")}}
	got, counts := runBatch(t, p, b)
	if !slices.EqualFunc(got, []string{"", `!"bad"`, "!too wide", "4"}, agrees) || counts[0] != 2 {
		t.Errorf("got %q and %v", got, counts)
	}
}

func TestLongRecordsExplodeWholeOrNotAtAll(t *testing.T) {
	for _, cut := range []string{`words(a)`, `split(a, " ")`, `matches(a, "\w+")`} {
		p := mustCompile(t, Spec{Outputs: outputs(t, AsNumber, cut, cut+` + b`)})
		var records [][]string
		var want []string
		for _, n := range []int{3, mostPieces - 2, 9, mostPieces, 2*mostPieces + 1} {
			ones := strings.Repeat("1 ", n)
			records = append(records, []string{ones + "x", "1"}, []string{ones + "2", "1"})
			want = append(want, `!"x"`, strings.Repeat("1,2 ", n)+"2,3")
		}
		if got, _ := runBatch(t, p, newBatch(records...)); !slices.EqualFunc(got, want, agrees) {
			t.Errorf("%s: got %.30q", cut, got)
		}
	}
}

func quoted(pieces []string) string {
	if pieces = slices.DeleteFunc(pieces, func(s string) bool { return s == "" }); len(pieces) == 0 {
		return ""
	}
	return "'" + strings.Join(pieces, "' '") + "'"
}

func TestWordsAndMatchesAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	records := [][]string{{strings.Repeat("a b ", mostPieces), ""}}
	for range 200 {
		var line string
		for range r.IntN(60) {
			line += pick(r, " ", " ", "\t", "\n", "\v", "\f", "\r", "a", "b", "ñ", "\xa0", "\x89", "\x00", "\x08", "\x0e", "!", strings.Repeat("c", r.IntN(3)*r.IntN(70)))
		}
		records = append(records, []string{line, ""})
	}
	oracles := map[string]string{`words(a)`: `[^ \t-\r]+`}
	for _, re := range []string{`\b\w`, `^.`, `(?m)^.|b$`, `a*`, `\Bc?`, `ab`, `(\b(a)` + strings.Repeat(`|(b)(c+)?`, 100) + `)`} {
		oracles[`matches(a, "`+re+`")`] = re
	}
	for src, oracle := range oracles {
		re := regexp.MustCompile(oracle)
		got, _ := runBatch(t, mustCompile(t, Spec{Outputs: outputs(t, AsIs, src)}), newBatch(records...))
		for i, record := range records {
			if want := quoted(re.FindAllString(record[0], -1)); got[i] != want {
				t.Fatalf("%s of %q: got %q, want %q", src, record[0], got[i], want)
			}
		}
	}
}

func TestCutBlockAgreesWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	data := make([]byte, 3*4096)
	for i := range data {
		data[i] = byte(r.IntN(256) >> r.IntN(4))
	}
	text := string(data)
	for at := range len(text) + 1 {
		s := text[at:min(at+r.IntN(2*block), len(text))]
		var got, want blockWords
		var gotRecords, wantRecords blockRecords
		compresses := processor.HasCompress
		processor.HasCompress = compresses && r.IntN(2) == 0
		n, used := cutBlock(s, &got, &gotRecords, 7)
		processor.HasCompress = compresses
		wantN, wantUsed := cutBlockPortable(s, &want, &wantRecords, 7)
		if n != wantN || used != wantUsed || !slices.Equal(got[:n], want[:n]) || !slices.Equal(gotRecords[:n], wantRecords[:n]) {
			t.Fatalf("%q: got %q up to %d, want %q up to %d", s, got[:n], used, want[:wantN], wantUsed)
		}
	}
}

func TestRunStops(t *testing.T) {
	b := newBatch([]string{strings.Repeat("x ", 3*mostPieces), ""})
	var short *memory.ShortError
	p := mustCompile(t, Spec{Outputs: outputs(t, AsIs, `replace(a, "x", a)`)})
	if _, err := p.Run(b, 1<<20, nil); !errors.As(err, &short) || short.Need < 1<<20 {
		t.Errorf("got %v, want a lack of memory", err)
	}
	full, calls := errors.New("full"), 0
	p = mustCompile(t, Spec{Outputs: outputs(t, AsIs, `words(a)`)})
	if _, err := p.Run(b, 0, func(*Rows) error { calls++; return full }); !errors.Is(err, full) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

var hotSpecs = []struct {
	where, output string
	use           Use
}{
	{"", "a", AsIs},
	{"", "a", AsExtreme},
	{"", "a - b", AsNumber},
	{"a > 500", "b", AsNumber},
	{`b == "7.25" or a > 900`, "a", AsIs},
	{"", "a", AsOrder},
	{"", `bucket(a + 1709251200, "1h")`, AsIs},
	{"", `upper(concat("x", substr(a, 2, 3)))`, AsIs},
}

// runner returns what runs the spec on b.
func runner(t testing.TB, where, output string, use Use, b *column.Batch) func() {
	spec := Spec{Outputs: outputs(t, use, output)}
	if where != "" {
		spec.Where = mustParse(t, where)
	}
	p := mustCompile(t, spec)
	return func() {
		if result, err := p.Run(b, 1<<20, func(*Rows) error { return nil }); err != nil || len(result.Faults) > 0 {
			t.Fatal(err, result.Faults)
		}
	}
}

func priceBatch() *column.Batch {
	r := rand.New(rand.NewPCG(5, 6))
	records := make([][]string, column.BatchRows)
	for i := range records {
		records[i] = []string{fmt.Sprintf("%.2f", r.Float64()*1000), fmt.Sprintf("%.2f", r.Float64()*10)}
	}
	return newBatch(records...)
}

func proseBatch(lines int) (b *column.Batch, words int) {
	r := rand.New(rand.NewPCG(7, 8))
	records := make([][]string, lines)
	for i := range records {
		line := make([]string, 4+r.IntN(16))
		for j := range line {
			line[j] = "abcdefghi"[r.IntN(9):]
		}
		records[i], words = []string{strings.Join(line, " "), ""}, words+len(line)
	}
	return newBatch(records...), words
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	prose, _ := proseBatch(column.BatchRows)
	runs := map[string]func(){"words": runner(t, "", "words(a)", AsIs, prose)}
	for _, s := range hotSpecs {
		runs[fmt.Sprint(s)] = runner(t, s.where, s.output, s.use, priceBatch())
	}
	for name, run := range runs {
		run()
		if n := testing.AllocsPerRun(3, run); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	measure := func(name string, run func(), rows int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
	for _, s := range hotSpecs {
		measure(fmt.Sprint(s), runner(b, s.where, s.output, s.use, priceBatch()), column.BatchRows)
	}
	// So many lines that the processor cannot learn their lengths.
	prose, words := proseBatch(16 * column.BatchRows)
	measure("words", runner(b, "", "words(a)", AsIs, prose), words)
}
