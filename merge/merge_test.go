package merge

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/processor"
	"mrx/internal/testkit/keytest"
	"mrx/spill"
)

// blockReader copies each block to the buffer, as a run in a file does, so that
// a record that is used too late is seen to be wrong.
type blockReader struct {
	blocks [][]byte
	end    error
}

func (r *blockReader) Next(buffer []byte) ([]byte, error) {
	if len(r.blocks) == 0 {
		return nil, r.end
	}
	n := copy(buffer, r.blocks[0])
	r.blocks = r.blocks[1:]
	return buffer[:n:n], nil
}

type pair struct{ key, value string }

func byKey(a, b pair) int { return strings.Compare(a.key, b.key) }

// sortedRun gives each key a value that tells it from all others.
func sortedRun(number int, keys []string) (run []pair) {
	for i, key := range slices.Sorted(slices.Values(keys)) {
		run = append(run, pair{key, fmt.Sprint(number, "/", i)})
	}
	return run
}

func sourceOf(run []pair, blockSize int, keys spill.Range) Source {
	reader, longest := &blockReader{end: io.EOF}, 0
	var block []byte
	for i, p := range run {
		header := make([]byte, spill.MaxHeader)
		block = append(append(block, header[:spill.PutHeader(header, len(p.key), len(p.value))]...), p.key+p.value...)
		if len(block) >= blockSize || i == len(run)-1 {
			reader.blocks, longest, block = append(reader.blocks, block), max(longest, len(block)), nil
		}
	}
	return Source{Reader: reader, Buffer: make([]byte, longest), Range: keys}
}

// checkMerge compares a merge with a stable sort, with and without vector code.
func checkMerge(t *testing.T, runs [][]pair, blockSize int, rangeOf func(run int) spill.Range) {
	t.Helper()
	var want []pair
	for i, run := range runs {
		keys := rangeOf(i)
		want = append(want, slices.DeleteFunc(slices.Clone(run), func(p pair) bool { return p.key < keys.From || keys.To != "" && p.key >= keys.To })...)
	}
	slices.SortStableFunc(want, byKey)

	keytest.BothWays(func() {
		vectorized := processor.HasCompress
		var sources []Source
		for i, run := range runs {
			sources = append(sources, sourceOf(run, blockSize, rangeOf(i)))
		}
		n := 0
		err := drain(sources, func(r *Record) {
			if n == len(want) || (pair{r.Key(), r.Value()}) != want[n] || r.Repeats != (n > 0 && want[n-1].key == r.Key()) {
				t.Fatalf("vectorized %v: record %d is %.60q (%s), repeats %v; want %.60q", vectorized, n, r.Key(), r.Value(), r.Repeats, want[n:min(n+1, len(want))])
			}
			n++
		})
		if err != nil || n != len(want) {
			t.Fatalf("vectorized %v: %d of %d records: %v", vectorized, n, len(want), err)
		}
	})
}

func drain(sources []Source, visit func(*Record)) error {
	m, err := New(sources)
	for err == nil {
		var records []Record
		if records, err = m.Next(); len(records) == 0 {
			break
		}
		for i := range records {
			visit(&records[i])
		}
	}
	return err
}

func wholeRuns(int) spill.Range { return spill.Range{} }

// keyDrawer draws keys that often tie, or start one another, behind a stem that all have.
func keyDrawer(r *rand.Rand, stem int) func() string {
	front, longest := strings.Repeat("s", stem), 1+r.IntN(14)
	return func() string {
		key := []byte(front)
		for range r.IntN(longest + 1) {
			key = append(key, "\x00\x00s\xff"[r.IntN(4)])
		}
		return string(key)
	}
}

func drawRuns(r *rand.Rand, count, most int, key func() string) (runs [][]pair) {
	for i := range count {
		keys := make([]string, r.IntN(most+1))
		for j := range keys {
			keys[j] = key()
		}
		runs = append(runs, sortedRun(i, keys))
	}
	return runs
}

func TestAgainstStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		runs := drawRuns(r, round%12, 200, keyDrawer(r, r.IntN(40)*r.IntN(2)))
		checkMerge(t, runs, 1<<r.IntN(13), wholeRuns)
	}
	checkMerge(t, drawRuns(r, MostRuns, 3, keyDrawer(r, 0)), 100, wholeRuns)
}

// The stems end around the most that a cursor carries over, and around the longest short record.
func TestLongSharedPrefixes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, edge := range []int{mostCarried, 1 << 15} {
		for stem := edge - 8; stem < edge+8; stem++ {
			checkMerge(t, drawRuns(r, 5, 20, keyDrawer(r, stem)), 4*stem, wholeRuns)
		}
	}
}

// Runs that follow one another, or nearly, take turns to be idle.
func TestRunsThatHardlyOverlap(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, overlap := range []int{1, 300, 3000} {
		drawn := 0
		runs := drawRuns(r, 300, 200, func() string {
			drawn++
			return fmt.Sprintf("%06d", drawn+r.IntN(overlap))
		})
		r.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		checkMerge(t, runs, 500, wholeRuns)
	}
}

// A cut may part the records of one key, between whole runs.
func TestRanges(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		key := keyDrawer(r, 1)
		from, to, fromRun, toRun := key(), key(), r.IntN(7), r.IntN(7)
		if from >= to {
			to, toRun = "", 0
		}
		cut := func(key string, past bool) string {
			if past {
				return key + "\x00"
			}
			return key
		}
		checkMerge(t, drawRuns(r, 6, 150, key), 1<<r.IntN(12), func(run int) spill.Range {
			return spill.Range{From: cut(from, run < fromRun), To: cut(to, run < toRun)}
		})
	}
}

func TestReadErrorEndsTheMerge(t *testing.T) {
	for _, keys := range [][]string{nil, {"a", "c"}} {
		failing := sourceOf(sortedRun(0, keys), 1, spill.Range{})
		failing.Reader.(*blockReader).end = spill.ErrDamaged
		sources := []Source{sourceOf(sortedRun(1, []string{"b", "d"}), 1, spill.Range{}), failing}
		err := drain(sources, func(r *Record) {
			if r.Key() == "d" {
				t.Error("the merge went on past what was lost")
			}
		})
		if !errors.Is(err, spill.ErrDamaged) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzMerge(f *testing.F) {
	f.Add("a,ab,,abcdefgh;abcdefg,a\x00;;b,a", uint8(40), "a", "b")
	f.Fuzz(func(t *testing.T, text string, blockSize uint8, from, to string) {
		var runs [][]pair
		for i, keys := range strings.SplitN(text, ";", 20) {
			runs = append(runs, sortedRun(i, strings.Split(keys, ",")))
		}
		checkMerge(t, runs, 4*int(blockSize), func(int) spill.Range { return spill.Range{From: from, To: to} })
	})
}

func BenchmarkMerge(b *testing.B) {
	const records = 1 << 18
	for name, stem := range map[string]string{"random": "", "urls": "https://example.com/a/long/path/"} {
		for _, count := range []int{4, 64, 1024} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				r := rand.New(rand.NewPCG(4, 4))
				var sources []Source
				for i := range count {
					keys := make([]string, records/count)
					for j := range keys {
						keys[j] = fmt.Sprintf("%s%010x", stem, r.Uint64()>>24)
					}
					sources = append(sources, sourceOf(sortedRun(i, keys), spill.RecordBlock, spill.Range{}))
				}
				for b.Loop() {
					fresh := slices.Clone(sources)
					for i := range fresh {
						reader := *fresh[i].Reader.(*blockReader)
						fresh[i].Reader = &reader
					}
					if err := drain(fresh, func(*Record) {}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
			})
		}
	}
}
