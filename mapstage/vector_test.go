package mapstage

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/memory"
)

func bothWays(t *testing.T, test func(*testing.T)) {
	defer func(was bool) { vectorized = was }(vectorized)
	t.Run("vector", test)
	vectorized = false
	t.Run("portable", test)
}

func TestTwinsNumberKeysAlike(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		region, err := memory.NewRegion(4 << 20)
		if err != nil {
			t.Fatal(err)
		}
		defer region.Free()
		table, want := newTable(region, 50000, 1<<20), map[string]uint32{}
		r := rand.New(rand.NewPCG(3, 4))
		text := strings.Repeat("\x00ab\x00\x00\xffa\x00b", 1000)
		for range 40 {
			keys := make([]string, r.IntN(1000))
			for i := range keys {
				keys[i] = text[r.IntN(len(text)-40):][:r.IntN(40)]
			}
			for i, group := range table.find(keys) {
				if want[keys[i]] == 0 {
					want[keys[i]] = group
				}
				if group != want[keys[i]] || table.key(group) != keys[i] {
					t.Fatalf("%q is group %d, which is %q", keys[i], group, table.key(group))
				}
			}
		}
	})
}

func TestTwinsScatterAlike(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 6))
		for range 500 {
			varying := r.Uint64()&r.Uint64()>>r.IntN(60) | 1
			from := make([]entry, 1+r.IntN(300))
			for i := range from {
				from[i] = entry{prefix: r.Uint64() & varying, at: uint32(i)}
			}
			d := chooseDigit(varying, narrowDigit+r.IntN(widestDigit-narrowDigit+1))
			to := make([]entry, len(from))
			d.scatter(to, from, make([]uint32, d.buckets))
			slices.SortStableFunc(from, func(a, b entry) int { return int(d.of(a.prefix)) - int(d.of(b.prefix)) })
			if !slices.Equal(to, from) {
				t.Fatalf("the digit %+v of %x scatters wrongly", d, varying)
			}
		}
	})
}
