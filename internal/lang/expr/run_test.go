package expr

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRoomDoesNotChangeTheResult(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	// Which of a record's faults is the first depends on the pieces that go together.
	same := func(a, b string) bool { return a == b || strings.HasPrefix(a, "!") && strings.HasPrefix(b, "!") }
	for range 150 {
		leaves := []string{"b", "concat(b, 0)", "upper(b)", pick(r, "b", "words(a)", "words(upper(a))", `split(a, " ")`), "concat(b, b)"}
		spec := Spec{Counters: []*Node{mustParse(t, `len(concat(b, 1)) > 2`)}}
		if r.IntN(2) == 0 {
			spec.Where = mustParse(t, randomSource(r, 'C', 1, leaves[:3]))
		}
		for range 1 + r.IntN(2) {
			spec.Outputs = append(spec.Outputs, outputs(t, Use(r.IntN(4)), randomSource(r, 'V', r.IntN(3), leaves))...)
		}
		spec.Outputs = append(spec.Outputs, outputs(t, AsIs, `concat(b, "`+strings.Repeat("-", 40)+`", `+leaves[3]+`)`)...)
		roomy, tight := mustCompile(t, spec), mustCompile(t, spec)
		for range 3 {
			records := make([][]string, r.IntN(100))
			for i := range records {
				records[i] = []string{strings.Repeat("1 2 ", r.IntN(60)>>r.IntN(8)) + pick(r, "3", "4", "", "x"), pick(r, "1", "20", "2.5", "", "x")}
			}
			want, wantCounts := runBatch(t, roomy, newBatch(records...))
			got, counts := runWithin(t, tight, newBatch(records...), 600)
			if !slices.EqualFunc(got, want, same) || counts[0] != wantCounts[0] {
				t.Fatalf("%v where %v: got %q and %v, want %q and %v", spec.Outputs, spec.Where, got, counts, want, wantCounts)
			}
		}
	}
}

func TestOnlyALoneRowLacksRoom(t *testing.T) {
	for _, src := range []string{`concat(a, a, b + 1)`, `concat(a, a, words(b) + 1)`} {
		b := newBatch([]string{"x", "1"}, []string{"x", "bad"}, []string{strings.Repeat("y", 500), "1"}, []string{"x", "bad"})
		emitted := 0
		result, err := mustCompile(t, Spec{Outputs: outputs(t, AsIs, src)}).Run(b, 100, func(rows *Rows) error { emitted += rows.Len; return nil })
		if short, ok := errors.AsType[*RoomError](err); !ok || short.Record != 2 || short.Text.Need != 1002 || emitted != 1 || len(result.Faults) != 1 {
			t.Errorf("%s: %d rows, %v, %v", src, emitted, result.Faults, err)
		}
	}
}
