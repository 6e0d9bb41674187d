package mapstage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/value/column"
)

func makeTable(t testing.TB, capacity, longRoom int) *table {
	region, err := memory.NewRegion(capacity*groupCost + longRoom + 8*firstSlots)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(region.Free)
	return newTable(region, capacity, longRoom)
}

// checkTable compares a table with a map, and empties both when the table is full.
func checkTable(t *testing.T, table *table, keys []string, batchSize int) {
	t.Helper()
	table.reset()
	known := map[string]uint32{}
	for batch := range slices.Chunk(keys, batchSize) {
		if !table.hasRoom(batch) {
			table.reset()
			clear(known)
		}
		if !table.hasRoom(batch) {
			continue
		}
		for i, group := range table.find(batch) {
			if before, seen := known[batch[i]]; seen && before != group || table.key(group) != batch[i] {
				t.Fatalf("vectorized %v: %q is in group %d, which is of %q, and was in %d", vectorized, batch[i], group, table.key(group), before)
			}
			known[batch[i]] = group
		}
		if table.end() != len(known)+1 {
			t.Fatalf("vectorized %v: %d groups for %d keys", vectorized, table.end()-1, len(known))
		}
	}
}

func TestTableAgainstMap(t *testing.T) {
	for _, shape := range keyShapes {
		keys := drawKeys(2, 10000, shape)
		bothWays(func() {
			checkTable(t, makeTable(t, 8000, 1<<20), keys, column.BatchRows)
			checkTable(t, makeTable(t, 600, 5000), keys, 7)
		})
	}
}

// With no hash to speak of, every key has the same home.
func TestTableSurvivesCollisions(t *testing.T) {
	bothWays(func() {
		table := makeTable(t, 1000, 1<<20)
		table.mixers = [len(table.mixers)]uint64{}
		checkTable(t, table, slices.Concat(drawKeys(3, 700, keyShapes["zeros"]), drawKeys(3, 700, keyShapes["nested"])), 50)
	})
}

func FuzzTable(f *testing.F) {
	f.Add("a,,a\x00,fifteen letters,fifteen letters!,fifteen letters!,a", uint8(2))
	table := makeTable(f, 40, 300)
	f.Fuzz(func(t *testing.T, text string, batchSize uint8) {
		bothWays(func() { checkTable(t, table, strings.Split(text, ","), 1+int(batchSize)) })
	})
}

func TestJoinAgainstConcatenation(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	var j joiner
	for range 200 {
		n, pieces := r.IntN(40), make([][]string, r.IntN(5))
		want := make([]string, n)
		for i := range pieces {
			pieces[i] = drawKeys(r.Int(), n, func(r *rand.Rand) string {
				if r.IntN(200) == 0 {
					return strings.Repeat("x", r.IntN(1<<15))
				}
				return drawBytes(r, r.IntN(1<<r.IntN(8)), 256)
			})
			for row, piece := range pieces[i] {
				want[row] += piece
			}
		}
		if got := j.join(pieces, n); !slices.Equal(got, want) {
			t.Fatalf("got %.40q, want %.40q", got, want)
		}
	}
}

func BenchmarkTable(b *testing.B) {
	const records = 1 << 20
	for _, stem := range []string{"", "https://example.com/"} {
		for _, distinct := range []int{100, 500_000} {
			b.Run(fmt.Sprintf("stem%d/%d", len(stem), distinct), func(b *testing.B) {
				keys := drawKeys(1, records, func(r *rand.Rand) string { return fmt.Sprint(stem, r.IntN(distinct)) })
				table := makeTable(b, records, 32*records)
				for b.Loop() {
					table.reset()
					for batch := range slices.Chunk(keys, column.BatchRows) {
						table.find(batch)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
			})
		}
	}
}
