package hashtable

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/base/processor"
	"mrx/internal/testkit/keytest"
	"mrx/internal/value/column"
)

func makeTable(t testing.TB, capacity, longRoom int) *Table {
	region, err := memory.NewRegion(capacity*KeyCost + longRoom + Overhead)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(region.Free)
	return New(region, capacity, longRoom)
}

// checkTable compares a table with a map, and empties both when the table is full.
func checkTable(t *testing.T, table *Table, keys []string, batchSize int) {
	t.Helper()
	table.Reset()
	known := map[string]uint32{}
	for batch := range slices.Chunk(keys, batchSize) {
		if !table.HasRoom(batch) {
			table.Reset()
			clear(known)
		}
		if !table.HasRoom(batch) {
			continue
		}
		for i, group := range table.Find(batch) {
			if before, seen := known[batch[i]]; seen && before != group || table.Key(group) != batch[i] {
				t.Fatalf("vectorized %v: %q is in group %d, which is of %q, and was in %d", processor.HasVectors, batch[i], group, table.Key(group), before)
			}
			known[batch[i]] = group
		}
		if table.End() != len(known)+1 {
			t.Fatalf("vectorized %v: %d groups for %d keys", processor.HasVectors, table.End()-1, len(known))
		}
	}
}

func TestTableAgainstMap(t *testing.T) {
	for _, shape := range keytest.Shapes {
		keys := keytest.Draw(2, 10000, shape)
		keytest.BothWays(func() {
			checkTable(t, makeTable(t, 8000, 1<<20), keys, column.BatchRows)
			checkTable(t, makeTable(t, 600, 5000), keys, 7)
		})
	}
}

// With no hash to speak of, every key has the same home.
func TestTableSurvivesCollisions(t *testing.T) {
	keytest.BothWays(func() {
		table := makeTable(t, 1000, 1<<20)
		table.factor = 0
		checkTable(t, table, slices.Concat(keytest.Draw(3, 700, keytest.Shapes["zeros"]), keytest.Draw(3, 700, keytest.Shapes["nested"])), 50)
	})
}

func FuzzTable(f *testing.F) {
	f.Add("a,,a\x00,fifteen letters,fifteen letters!,fifteen letters!,a", uint8(2))
	table := makeTable(f, 40, 300)
	f.Fuzz(func(t *testing.T, text string, batchSize uint8) {
		keytest.BothWays(func() { checkTable(t, table, strings.Split(text, ","), 1+int(batchSize)) })
	})
}

func BenchmarkTable(b *testing.B) {
	const records = 1 << 20
	for _, stem := range []string{"", "https://example.com/"} {
		for _, distinct := range []int{100, 500_000} {
			b.Run(fmt.Sprintf("stem%d/%d", len(stem), distinct), func(b *testing.B) {
				keys := keytest.Draw(1, records, func(r *rand.Rand) string { return fmt.Sprint(stem, r.IntN(distinct)) })
				table := makeTable(b, records, 32*records)
				for b.Loop() {
					table.Reset()
					for batch := range slices.Chunk(keys, column.BatchRows) {
						table.Find(batch)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
			})
		}
	}
}

// A table of this size has buckets.
func TestLargeTableAndItsReader(t *testing.T) {
	keys := keytest.Draw(4, 90_000, func(r *rand.Rand) string { return fmt.Sprint(strings.Repeat("k", 12*r.IntN(2)), r.IntN(40_000)) })
	keytest.BothWays(func() {
		table, held := makeTable(t, len(keys), 2<<20), keys[:len(keys)/2]
		checkTable(t, table, held, column.BatchRows)
		known, reader := map[string]bool{}, table.Reader()
		for _, key := range held {
			known[key] = true
		}
		for batch := range slices.Chunk(keys, 999) {
			for i, group := range reader.Find(batch) {
				if known[batch[i]] != (group != 0) || group != 0 && table.Key(group) != batch[i] {
					t.Fatalf("vectorized %v: %q is in group %d", processor.HasVectors, batch[i], group)
				}
			}
		}
	})
}
