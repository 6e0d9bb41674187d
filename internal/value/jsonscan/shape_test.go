package jsonscan

import (
	"math/rand/v2"
	"mrx/internal/value/column"
	"slices"
	"testing"
)

// Each line is followed in memory by what would complete or spoil it.
func TestWideMatchAgreesWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		var sh shape
		pattern := randomShape(r, 0)
		starts := sh.learn(filled(r, pattern), nil, nil)
		for range 30 {
			line := filled(r, pattern)
			if r.IntN(2) == 0 {
				line = damaged(r, line)
			}
			length := len(line)
			if r.IntN(4) == 0 {
				length = r.IntN(length + 1)
			}
			line = (line + oneOf(r, "1", ".5", "e1", `"`, "}"))[:length]
			wide := slices.Clone(starts)
			got, _ := sh.match(line, wide, 0, hasWide && canOverread(line))
			if want, _ := sh.match(line, starts, 0, false); got != want || want >= 0 && !slices.Equal(wide, starts) {
				t.Fatalf("%q against %q: got %v at %v, want %v at %v", line, pattern, got, wide, want, starts)
			}
		}
	}
}

func TestPickLinesAgreesWithPick(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		patterns := []string{randomShape(r, 0), randomShape(r, 0), randomShape(r, 0)}[:1+r.IntN(3)]
		var paths []string
		for path := range Paths(filled(r, patterns[0])) {
			paths = append(paths, path)
		}
		lines := make([]string, 600)
		for i := range lines {
			if lines[i] = filled(r, oneOf(r, patterns...)); r.IntN(10) == 0 {
				lines[i] = damaged(r, lines[i])
			}
		}
		together, alone := newHarness(t, false, paths...), newHarness(t, false, paths...)
		for _, v := range together.into {
			v.Text, v.Tags = make([]string, len(lines)), make([]column.Tag, len(lines))
		}
		var refused, bad []int
		together.PickLines(lines, together.into, &together.arena, func(row int, _ error) { refused = append(refused, row) })
		for row, line := range lines {
			want, err := alone.pick(line)
			if err != nil {
				bad = append(bad, row)
			}
			for i, v := range together.into[:len(want)] {
				if got := (value{v.Text[row], v.Tags[row]}); got != want[i] {
					t.Fatalf("%s of %q: got %v, want %v", paths[i], line, got, want[i])
				}
			}
		}
		if !slices.Equal(refused, bad) {
			t.Fatalf("%q: refused the rows %v, want %v", patterns, refused, bad)
		}
	}
}

func TestShapesWithACommonFrontAgreeWithTheScanner(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 6 {
		fronts, backs := []string{randomShape(r, 0), randomShape(r, 0)}, []string{randomShape(r, 0), randomShape(r, 0), randomShape(r, 0)}
		next := func() string {
			return filled(r, "["+fronts[0]+","+oneOf(r, fronts...)+","+oneOf(r, backs...)+"]")
		}
		paths := []string{"[0]", "[1]", "[2]"}
		learning, scanning := newHarness(t, false, paths...), newHarness(t, false, paths...)
		for range 8 * learnInterval {
			line := next()
			if r.IntN(10) == 0 {
				line = damaged(r, line)
			}
			scanning.tries = mostTries
			want, wantErr := scanning.pick(line)
			if got, err := learning.pick(line); (err == nil) != (wantErr == nil) || !slices.Equal(got, want) {
				t.Fatalf("%q: got %v and %v, want %v and %v", line, got, err, want, wantErr)
			}
		}
	}
}
