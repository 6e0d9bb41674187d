package jsonscan

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/base/simd"
)

func drawValue(r *rand.Rand, depth int) string {
	keys := []string{"a", "b", "c", "d", "e", "", "a.b", "a_rather_long_key_1", "a_rather_long_key_2", "sixteen_bytes_ok"}
	scalars := []string{
		`""`, `"x"`, `"a\"b\\"`, `"é,}"`, "0", "7", "1234", "-5", "0.5", "12.25", "true", "null", "false", "{}", "[]",
		`"` + strings.Repeat("y", 50+r.IntN(12)) + `"`, strings.Repeat("9", 50+r.IntN(12)),
	}
	space := strings.Repeat(" ", r.IntN(2))
	parts, kind := make([]string, 1+r.IntN(4)), r.IntN(7)
	if depth > 0 && (kind > 1 || depth > 3) {
		return scalars[r.IntN(len(scalars))]
	}
	for i := range parts {
		parts[i] = drawValue(r, depth+1)
	}
	if depth > 0 && kind == 0 {
		return "[" + strings.Join(parts, ","+space) + "]"
	}
	for i := range parts {
		parts[i] = `"` + keys[r.IntN(len(keys))] + `":` + space + parts[i]
	}
	return "{" + strings.Join(parts, ","+space) + "}"
}

func TestWalkerAgreesWithScanner(t *testing.T) {
	if !simd.MarksJSON() {
		t.Skip("the processor has no vectors")
	}
	p, err := NewPicker([]string{"a.b", "c", "d.a.e", "a_rather_long_key_1", "b.sixteen_bytes_ok"}, false)
	if err != nil {
		t.Fatal(err)
	}
	const trials, bytes = 200_000, `{}[],:"\ 01.e-x;=` + "\x00\t\x1b"
	r, w, walked := rand.New(rand.NewPCG(1, 1)), newWalker(&p.root, p.places), 0
	for range trials {
		line := drawValue(r, 0)
		for range r.IntN(3) {
			at := r.IntN(len(line))
			line = line[:at] + bytes[r.IntN(len(bytes)):][:r.IntN(2)] + line[at+r.IntN(2):]
		}
		// What follows a line must not count.
		end := len(line) - r.IntN(8)/7*r.IntN(len(line))
		if line = (line + strings.Repeat(`"1}`[r.IntN(3):], 2*overread))[:end]; !w.walk(line) {
			continue
		}
		walked++
		if err := p.scanner.scan(line, &p.root); err != nil {
			t.Fatalf("%q was accepted: %v", line, err)
		}
		for i, places := range p.places {
			want := ""
			if n := firstCurrent(places); n != nil {
				want = line[n.start:n.end]
			}
			if got := w.value(line, i); got != want {
				t.Fatalf("path %d of %q is %q, not %q", i, line, got, want)
			}
		}
	}
	if walked < trials/3 {
		t.Errorf("only %d of %d lines were walked", walked, trials)
	}
}
