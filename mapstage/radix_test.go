package mapstage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/spill"
)

// bothWays runs a test with the vector code, where there is any, and with its twins.
func bothWays(test func()) {
	defer func(before bool) { vectorized = before }(vectorized)
	for _, vectorized = range []bool{vectorized, false} {
		test()
	}
}

// keyShapes are the kinds of keys that take different ways through the sort and the table.
var keyShapes = map[string]func(r *rand.Rand) string{
	"random":  func(r *rand.Rand) string { return drawBytes(r, 10, 256) },
	"numbers": func(r *rand.Rand) string { return fmt.Sprint(r.IntN(5000)) },
	"equal":   func(*rand.Rand) string { return "one key for all of them" },
	"zeros":   func(r *rand.Rand) string { return drawBytes(r, r.IntN(20), 2) },
	"nested":  func(r *rand.Rand) string { return strings.Repeat("a", r.IntN(300)) },
	"urls": func(r *rand.Rand) string {
		return fmt.Sprintf("https://example.com/%d/a/long/stretch/that/ties/%d", r.IntN(5), r.IntN(3000))
	},
	"stray": func(r *rand.Rand) string {
		const stem = "nearly all start alike"
		if r.IntN(500) == 0 {
			return stem[:r.IntN(len(stem))] + drawBytes(r, r.IntN(3), 2)
		}
		return stem + drawBytes(r, 3, 256)
	},
}

func drawBytes(r *rand.Rand, n, alphabet int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.IntN(alphabet))
	}
	return string(b)
}

func drawKeys(seed, n int, shape func(*rand.Rand) string) []string {
	r, keys := rand.New(rand.NewPCG(uint64(seed), uint64(n))), make([]string, n)
	for i := range keys {
		keys[i] = shape(r)
	}
	return keys
}

// layOut makes a record of each key, with a value that must not be taken for more of it.
func layOut(keys []string) (data []byte, entries []entry) {
	for i, key := range keys {
		value, header := "\xff\x00\x7f"[i%4:], make([]byte, spill.MaxHeader)
		at := len(data)
		data = append(append(data, header[:spill.PutHeader(header, len(key), len(value))]...), key+value...)
		entries = append(entries, entry{at: uint32(at), size: uint32(len(data) - at)})
	}
	return data, entries
}

func checkSort(t *testing.T, name string, keys []string) {
	t.Helper()
	data, want := layOut(keys)
	s := sorter{data: data}
	slices.SortStableFunc(want, func(a, b entry) int { return strings.Compare(s.key(a), s.key(b)) })
	bothWays(func() {
		got := s.sort(data, make([]entry, len(keys)), make([]entry, len(keys)))
		if !slices.EqualFunc(got, want, func(a, b entry) bool { return a.at == b.at && a.size == b.size }) {
			t.Fatalf("vectorized %v: %d %s keys are out of order", vectorized, len(keys), name)
		}
	})
}

func TestRadixAgainstStableSort(t *testing.T) {
	for name, shape := range keyShapes {
		for _, n := range []int{1, 2, fewEntries, fewEntries + 1, 100, 1500, 20000} {
			checkSort(t, name, drawKeys(1, n, shape))
		}
	}
	checkSort(t, "long", drawKeys(1, 60, func(r *rand.Rand) string { return strings.Repeat("x", 1<<15-4) + drawBytes(r, r.IntN(9), 2) }))
}

func FuzzRadix(f *testing.F) {
	f.Add("b,a,,abcdefgh,abcdefg,abcdefg\x00,abcdefgh", uint8(7))
	f.Fuzz(func(t *testing.T, text string, copies uint8) {
		checkSort(t, "fuzzed", slices.Repeat(strings.Split(text, ","), 1+int(copies%32)))
	})
}

// A prefetch may be given anything that lies in the data, and changes nothing.
func TestPrefetchLeavesAllAlone(t *testing.T) {
	data, entries := layOut(drawKeys(1, 100, keyShapes["zeros"]))
	dataBefore, entriesBefore := slices.Clone(data), slices.Clone(entries)
	prefetchAt(data, []uint32{0, uint32(len(data) - 1)})
	prefetchAt(nil, nil)
	if !slices.Equal(data, dataBefore) || !slices.Equal(entries, entriesBefore) {
		t.Error("a prefetch has written")
	}
}

func BenchmarkRadix(b *testing.B) {
	const records = 1 << 18
	for _, name := range []string{"random", "numbers", "urls"} {
		b.Run(name, func(b *testing.B) {
			data, entries := layOut(drawKeys(1, records, keyShapes[name]))
			spare := make([]entry, records)
			var s sorter
			for b.Loop() {
				s.sort(data, entries, spare)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
		})
	}
}
