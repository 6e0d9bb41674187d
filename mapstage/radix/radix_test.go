package radix

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/processor"
	"mrx/internal/testkit/keytest"
	"mrx/spill"
)

// layOut makes a record of each key, with a value that must not be taken for more of it.
func layOut(keys []string) (data []byte, entries []Entry) {
	for i, key := range keys {
		value, header := "\xff\x00\x7f"[i%4:], make([]byte, spill.MaxHeader)
		at := len(data)
		data = append(append(data, header[:spill.PutHeader(header, len(key), len(value))]...), key+value...)
		entries = append(entries, Entry{At: uint32(at), Size: uint32(len(data) - at)})
	}
	return data, entries
}

func checkSort(t *testing.T, name string, keys []string) {
	t.Helper()
	data, want := layOut(keys)
	s := Sorter{data: data}
	slices.SortStableFunc(want, func(a, b Entry) int { return strings.Compare(s.Key(a), s.Key(b)) })
	keytest.BothWays(func() {
		got := s.Sort(data, make([]Entry, len(keys)), make([]Entry, len(keys)))
		if !slices.EqualFunc(got, want, func(a, b Entry) bool { return a.At == b.At && a.Size == b.Size }) {
			t.Fatalf("vectorized %v: %d %s keys are out of order", processor.HasVectors, len(keys), name)
		}
	})
}

func TestRadixAgainstStableSort(t *testing.T) {
	for name, shape := range keytest.Shapes {
		for _, n := range []int{1, 2, fewEntries, fewEntries + 1, 100, 1500, 20000} {
			checkSort(t, name, keytest.Draw(1, n, shape))
		}
	}
	checkSort(t, "long", keytest.Draw(1, 60, func(r *rand.Rand) string { return strings.Repeat("x", 1<<15-4) + keytest.Bytes(r, r.IntN(9), 2) }))
}

func FuzzRadix(f *testing.F) {
	f.Add("b,a,,abcdefgh,abcdefg,abcdefg\x00,abcdefgh", uint8(7))
	f.Fuzz(func(t *testing.T, text string, copies uint8) {
		checkSort(t, "fuzzed", slices.Repeat(strings.Split(text, ","), 1+int(copies%32)))
	})
}

func BenchmarkRadix(b *testing.B) {
	const records = 1 << 18
	for _, name := range []string{"random", "numbers", "urls"} {
		b.Run(name, func(b *testing.B) {
			data, entries := layOut(keytest.Draw(1, records, keytest.Shapes[name]))
			spare := make([]Entry, records)
			var s Sorter
			for b.Loop() {
				s.Sort(data, entries, spare)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
		})
	}
}
