package words

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"sort"
	"testing"

	"mrx/internal/logindex/bitset"
)

func FuzzEdges(f *testing.F) {
	f.Add([]byte("ab, C_9 é@[`{/:"))
	f.Add(bytes.Repeat([]byte("a"), 64))
	f.Add(bytes.Repeat([]byte("abcdef\xe1 "), 17))
	pattern := regexp.MustCompile(`\w+`)
	f.Fuzz(func(t *testing.T, text []byte) {
		var want []uint32
		for _, match := range pattern.FindAllIndex(text, -1) {
			want = append(want, uint32(match[0]), uint32(match[1]))
			if end := End(text, match[0]); end != match[1] {
				t.Errorf("the word at %d ends at %d", match[0], end)
			}
		}
		followed := append(bytes.Clone(text), bytes.Repeat([]byte("x"), 64)...)[:len(text)]
		if got := Edges(nil, followed); !slices.Equal(got, want) || !slices.Equal(Edges(nil, slices.Clip(text)), want) {
			t.Errorf("%q has the edges %v, not %v", text, got, want)
		}
	})
}

// Stored indexes depend on these.
func TestKeysNeverChange(t *testing.T) {
	var c Collector
	c.AddText([]byte("GET get Connection_Refused 10.0.0.1"))
	want := []Key{0x12593abf, 0x36577aa1, 0xddb9ea83, 0x2bcc5527, 0x19a57d6b, 0x7af0d5ed}
	if got := c.Take(); !slices.Equal(got, want) {
		t.Errorf("got %#x", got)
	}
}

type memorySpool struct{ bytes.Buffer }

func (s *memorySpool) ReadAt(p []byte, at int64) (int, error) { return copy(p, s.Bytes()[at:]), nil }

func TestListsNameEveryBlockAndFewOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, blocks := range []int{1, 3, 600} {
		w := ListWriter{NewSpool: func() (Spool, error) { return new(memorySpool), nil }}
		holders := map[Key][]int{}
		for block := range blocks {
			keys := []Key{Unlisted}[:block%2]
			for range r.IntN(1000) {
				keys = append(keys, Key(mix(r.Uint64()>>(40+r.IntN(20)))>>32)|1)
			}
			for _, key := range keys {
				holders[key] = append(holders[key], block)
			}
			if err := w.Add(keys); err != nil {
				t.Fatal(err)
			}
		}
		var firsts []uint64
		var pages [][]byte
		keyBits, err := w.Finish(func(first uint64, page []byte) error {
			firsts, pages = append(firsts, first), append(pages, bytes.Clone(page))
			return nil
		})
		asked, extra := 0, 0
		for key, want := range holders {
			slot := Slot(key, keyBits)
			page := sort.Search(len(firsts), func(i int) bool { return firsts[i] > slot }) - 1
			var found bitset.Set
			found.Reset(blocks)
			if err != nil || Lookup(found, pages[page], firsts[page], slot, blocks) != nil || slices.ContainsFunc(want, func(b int) bool { return !found.Has(b) }) {
				t.Fatalf("%v: key %x of %d blocks is not in all of %v", err, key, blocks, want)
			}
			extra += len(slices.Collect(found.All)) - len(slices.Compact(want))
			if asked++; asked == 3000 {
				break
			}
		}
		if extra > asked {
			t.Errorf("%d lookups in %d blocks named %d too many", asked, blocks, extra)
		}
	}
}
