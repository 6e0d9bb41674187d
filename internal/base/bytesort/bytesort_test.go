package bytesort

import (
	"math/bits"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/internal/testkit/keytest"
)

// layOut makes a record of each key, with a value that must not be taken for more of it.
func layOut(keys []string) (data []byte, entries []Entry) {
	data = make([]byte, 0, len(strings.Join(keys, "..."))+64)
	for i, key := range keys {
		at := len(data)
		data = append(data, key+"\xff\x00\x7f"[i%3:]...)
		entries = append(entries, NewEntry(word.String(data[at:]), len(key)))
	}
	return data, entries
}

func checkSort(t *testing.T, name string, keys []string) {
	t.Helper()
	data, entries := layOut(keys)
	defer runtime.KeepAlive(data)
	want := slices.Clone(entries)
	slices.SortStableFunc(want, func(a, b Entry) int { return strings.Compare(a.Key(), b.Key()) })
	keytest.BothWays(func() {
		var s Sorter
		order := make([]Word, len(keys))
		s.Sort(entries, order, make([]Word, len(keys)))
		for i, w := range order {
			if *s.Entry(w) != want[i] || Repeats(w) != (i > 0 && want[i-1].Key() == want[i].Key()) {
				t.Fatalf("vectors %v: of %d %s keys, number %d is %.60q (repeats: %v), not %.60q",
					processor.HasCompress, len(keys), name, i, s.Entry(w).Key(), Repeats(w), want[i].Key())
			}
		}
	})
}

func TestAgainstStableSort(t *testing.T) {
	for name, shape := range keytest.Shapes {
		for _, n := range []int{0, 1, 2, fewTied, fewTied + 1, fewWords + 1, 100, 1500, 20000} {
			keys := keytest.Draw(1, n, shape)
			checkSort(t, name, keys)
			slices.Sort(keys)
			checkSort(t, "sorted "+name, keys)
			slices.Reverse(keys)
			checkSort(t, "reversed "+name, keys)
		}
	}
}

// The keys end, or differ, on either side of a window's end.
func TestStems(t *testing.T) {
	for _, filler := range []string{"x", "\x00"} {
		for _, edge := range []int{8, windowBytes, 2 * windowBytes, 1 << 15} {
			for stem := edge - 8; stem < edge+3; stem++ {
				checkSort(t, "stemmed", keytest.Draw(stem, 60, func(r *rand.Rand) string {
					return strings.Repeat(filler, stem) + keytest.Bytes(r, r.IntN(1+stem%9), 2)
				}))
			}
		}
	}
}

func TestTwinsDigestAlike(t *testing.T) {
	for name, shape := range keytest.Shapes {
		data, entries := layOut(keytest.Draw(2, 200, shape))
		var words [][]Word
		var states []digester
		keytest.BothWays(func() {
			d, some := digester{indexMask: 510}, make([]Word, len(entries))
			for i := range some {
				some[i] = Word(2 * i)
			}
			d.start(entries[0].Key())
			windows := make([]window, len(some))
			d.load(windows, some, entries)
			d.choose()
			d.digest(some, windows)
			words, states = append(words, some), append(states, d)
		})
		if !slices.Equal(words[0], words[1]) || states[0] != states[1] {
			t.Errorf("the digests of %s keys differ", name)
		}
		runtime.KeepAlive(data)
	}
}

func TestExtractorAgainstOneBitAtATime(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	masks := []uint64{1, 1 << 63, 1<<63 | 1, 1<<64 - 1, 0x7f7f7f7f7f7f7f7f, 0x0f0f0f0f0f0f0f0f}
	for range 2000 {
		masks = append(masks, r.Uint64()>>r.IntN(64)|1, r.Uint64()&r.Uint64()&r.Uint64()<<r.IntN(64)|1<<63)
	}
	for _, mask := range masks {
		v, shift := r.Uint64(), r.IntN(65-bits.OnesCount64(mask))
		var want Word
		for left, to := mask, shift; left != 0; left, to = left&(left-1), to+1 {
			want |= v >> bits.TrailingZeros64(left) & 1 << to
		}
		var x extractor
		x.plan(mask)
		got := []Word{0}
		x.add(got, []window{{2: v}}, 2, uint64(shift))
		if got[0] != want {
			t.Fatalf("the bits %x of %x, from %d up, are %x, not %x", mask, v, shift, got[0], want)
		}
	}
}

func TestTwinsSortWordsAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for n := range 700 {
		words := make([]Word, n+1)
		for i := range words {
			words[i] = r.Uint64() >> r.IntN(64)
			if n%3 == 0 {
				words[i] = -r.Uint64N(3)
			}
		}
		want := append(slices.Sorted(slices.Values(words[:n])), words[n])
		check := func(how string, sort func(words, spare []Word)) {
			got := slices.Clone(words)
			sort(got[:n], make([]Word, n))
			if !slices.Equal(got, want) {
				t.Fatalf("%s, vectors %v: %d words are out of order", how, processor.HasCompress, n)
			}
		}
		keytest.BothWays(func() { check("as usual", new(WordSorter).Sort) })
		if processor.HasCompress {
			check("with one level", func(words, spare []Word) { quicksort(words, spare, words, 1) })
		}
	}
}

func FuzzSort(f *testing.F) {
	f.Add("b,a,,abcdefgh,abcdefg,abcdefg\x00,abcdefgh", uint8(7))
	f.Fuzz(func(t *testing.T, text string, copies uint8) {
		checkSort(t, "fuzzed", slices.Repeat(strings.Split(text, ","), 1+int(copies%32)))
	})
}

func BenchmarkSort(b *testing.B) {
	for size, records := range map[string]int{"batch": 1 << 12, "run": 1 << 18} {
		for _, name := range []string{"random", "numbers", "urls"} {
			b.Run(size+"/"+name, func(b *testing.B) {
				data, entries := layOut(keytest.Draw(1, records, keytest.Shapes[name]))
				order, spare := make([]Word, records), make([]Word, records)
				var s Sorter
				for b.Loop() {
					s.Sort(entries, order, spare)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
				runtime.KeepAlive(data)
			})
		}
	}
}

// A key may end, or be empty, where the memory does.
func TestKeysAtTheEndOfAMapping(t *testing.T) {
	page := os.Getpagesize()
	data := keytest.Guarded(t, page)
	copy(data[page-80:page], strings.Repeat("a", 80))
	var entries []Entry
	for n := 80; n >= 0; n-- {
		entries = append(entries, NewEntry(word.String(data[page-n:page]), n))
	}
	keytest.BothWays(func() {
		var s Sorter
		order := make([]Word, len(entries))
		s.Sort(entries, order, make([]Word, len(entries)))
		for n, w := range order {
			if len(s.Entry(w).Key()) != n {
				t.Fatalf("key %d has %d bytes", n, len(s.Entry(w).Key()))
			}
		}
	})
}
