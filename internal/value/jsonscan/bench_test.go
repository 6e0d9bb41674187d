package jsonscan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The ways in which events differ: not in shape, by spacing and an extra member,
// or by the order of their keys too.
var varieties = []string{"uniform", "few", "shuffled"}

func events(variety string) (lines [][]byte, size int) {
	r := rand.New(rand.NewPCG(3, 4))
	name := func() string { return "abcdefghijklmn"[:3+r.IntN(10)] }
	for i := range 20000 {
		members := []string{
			fmt.Sprintf(`"ts":%d`, 1700000000000+i),
			`"level":"info"`,
			fmt.Sprintf(`"service":"%s"`, name()),
			fmt.Sprintf(`"req":{"path":"/%s","status":200,"bytes":%d}`, name(), r.IntN(100000)),
			fmt.Sprintf(`"ms":%d`, r.IntN(3000)),
			fmt.Sprintf(`"trace":"%016x"`, r.Uint64()),
		}
		comma := ","
		if variety != "uniform" {
			comma = oneOf(r, ",", ", ")
			members = append(members, oneOf(r, `"note": "a \"quoted\" word\n"`, `"tags":["a", 1.5, {"b":null}]`))
		}
		if variety == "shuffled" {
			r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		}
		lines = append(lines, []byte("{"+strings.Join(members, comma)+"}"))
		size += len(lines[i])
	}
	return lines, size
}

func (h *harness) pickAll(t testing.TB, lines [][]byte) {
	h.arena.Reset()
	for _, line := range lines {
		if err := h.Pick(line, 0, h.into, &h.arena); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPickDoesNotAllocate(t *testing.T) {
	for _, variety := range varieties {
		lines, _ := events(variety)
		h := newHarness(t, false, "service", "req.bytes", "note", "tags")
		if n := testing.AllocsPerRun(20, func() { h.pickAll(t, lines[:1000]) }); n > 0 {
			t.Errorf("%s: %v allocations", variety, n)
		}
	}
}

func BenchmarkPick(b *testing.B) {
	for _, variety := range varieties {
		b.Run(variety, func(b *testing.B) {
			lines, size := events(variety)
			h := newHarness(b, false, "service", "req.bytes")
			b.SetBytes(int64(size))
			for b.Loop() {
				h.pickAll(b, lines)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(lines)), "ns/line")
		})
	}
}
