package gnusort_test

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mrx/internal/value/gnusort"
	"mrx/internal/value/gnusort/sorttest"
)

var rounds = flag.Int("rounds", 200, "how many jobs each comparison with GNU sort draws")

// sorted sorts as the engine does: stably, by key and then by the last resort.
func sorted(t testing.TB, options gnusort.Options, lines []string) []string {
	t.Helper()
	order := compile(t, options)
	keys := keysOf(t, order, lines)
	type row struct{ key, line string }
	rows := make([]row, len(lines))
	for i := range rows {
		rows[i] = row{keys[i], lines[i]}
	}
	use, reversed := order.LastResort()
	compare := func(a, b row) int {
		if a.key != b.key && strings.HasPrefix(a.key, b.key) {
			t.Fatalf("%+v: the key of %q starts that of %q", options, b.line, a.line)
		}
		switch {
		case a.key != b.key || !use:
			return strings.Compare(a.key, b.key)
		case reversed:
			return strings.Compare(b.line, a.line)
		}
		return strings.Compare(a.line, b.line)
	}
	slices.SortStableFunc(rows, compare)
	var result []string
	for i, r := range rows {
		if !options.Unique || i == 0 || compare(rows[i-1], r) != 0 {
			result = append(result, r.line)
		}
	}
	return result
}

func compile(t testing.TB, options gnusort.Options) *gnusort.Order {
	t.Helper()
	order, err := gnusort.Compile(options)
	if err != nil {
		t.Fatal(err)
	}
	return order
}

func compareOutput(t *testing.T, options gnusort.Options, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	end := sorttest.LineEnd(options)
	a, b := strings.Split(got, end), strings.Split(want, end)
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	t.Fatalf("sort %q: got %.200q where GNU sort has %.200q", sorttest.Args(options), a[:min(3, len(a))], b[:min(3, len(b))])
}

func compareSort(t *testing.T, peer sorttest.Peer, options gnusort.Options, lines []string, more ...string) {
	t.Helper()
	want, message, status := peer.Run(t, sorttest.Join(options, lines), append(sorttest.Args(options), more...)...)
	if _, err := gnusort.Compile(options); (err != nil) != (status != 0) {
		t.Fatalf("sort %q: got %v where GNU sort says %q", sorttest.Args(options), err, message)
	} else if err == nil {
		compareOutput(t, options, sorttest.Join(options, sorted(t, options, lines)), want)
	}
}

func TestSortAgainstGNU(t *testing.T) {
	peer, r := sorttest.Find(t), rand.New(rand.NewPCG(1, 1))
	for range *rounds {
		options := sorttest.Options(r)
		compareSort(t, peer, options, sorttest.Lines(r, options, 200))
	}
	for _, letter := range "nhgMV" {
		options := gnusort.Options{Keys: []string{"1,1"}, Flags: string(letter), Stable: true}
		compareSort(t, peer, options, sorttest.Lines(r, options, 20**rounds))
	}
}

func TestRandomAgainstGNU(t *testing.T) {
	peer, r := sorttest.Find(t), rand.New(rand.NewPCG(2, 1))
	source := filepath.Join(t.TempDir(), "source")
	for range *rounds / 4 {
		options := sorttest.Options(r)
		if len(options.Keys) > 0 && r.IntN(2) == 0 {
			options.Keys[0] += "R"
		} else {
			options.Flags += "R"
		}
		for i := range options.Salt {
			options.Salt[i] = byte(r.Uint32())
		}
		if err := os.WriteFile(source, options.Salt[:], 0o600); err != nil {
			t.Fatal(err)
		}
		compareSort(t, peer, options, sorttest.Lines(r, options, 200), "--random-source", source)
	}
}

func TestObsoleteKeysAgainstGNU(t *testing.T) {
	peer := sorttest.Find(t)
	options := gnusort.Options{Stable: true}
	lines := sorttest.Lines(rand.New(rand.NewPCG(3, 1)), options, 300)
	for _, start := range []string{"+0", "+1", "+0.1", "+1.2b", "+2nr"} {
		for _, end := range []string{"", "-0", "-1", "-2", "-0.2", "-2.0", "-2.1b", "-3f"} {
			words := strings.Fields(start + " " + end)
			key, used, err := gnusort.ObsoleteKey(words)
			if err != nil || used != len(words) {
				t.Fatalf("%q: used %d, %v", words, used, err)
			}
			options.Keys = []string{key}
			want, _, _ := peer.Run(t, sorttest.Join(options, lines), append(words, "-s")...)
			compareOutput(t, options, sorttest.Join(options, sorted(t, options, lines)), want)
		}
	}
}

func TestKeySyntaxAgainstGNU(t *testing.T) {
	peer := sorttest.Find(t)
	for _, key := range []string{
		"", "0", "1.0", "1,0", "1,1.0", "1,", ",1", "1.", "1.n", "x", "1x", "1,2,3", "+2", " 2, +2", "-1", "2 ",
		"1n.2", "1n,1g", "1di", "1dV", "1in", "1fM", "2,1", "99999999999999999999", "2,99999999999999999999",
	} {
		compareSort(t, peer, gnusort.Options{Keys: []string{key}}, []string{"b 1", "a 2", "c 0"})
	}
	compareSort(t, peer, gnusort.Options{Flags: "gn", Keys: []string{"1r"}}, []string{"a", "b"})
	compareSort(t, peer, gnusort.Options{Tab: "ab"}, nil)
}

// The numbers lie on, just below and just above the points where rounding turns.
func TestLongDoublesAgainstGNU(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the peer's long double has another width")
	}
	peer, r := sorttest.Find(t), rand.New(rand.NewPCG(2, 2))
	lines := []string{"inf", "1e4932", "1.2e4932", "1e99999999999999999999", "0", "1e-4950", "2e-4951", "1e-4951", "0e99999", "0x1p-16446", "0x1.01p-16446"}
	for i := range *rounds {
		power := r.IntN(200) - 160
		if i < 6 {
			power = []int{-16449, -16460, 16317}[i%3]
		}
		mantissa := new(big.Int).Lsh(new(big.Int).SetUint64(r.Uint64()|1<<63), 3)
		for range 10 {
			mantissa.Add(mantissa, big.NewInt(1))
			f := new(big.Float).SetMantExp(new(big.Float).SetInt(mantissa), power)
			lines = append(lines, f.Text('p', 0), f.Text('e', 18), f.Text('e', 19), f.Text('e', 200))
			if short := f.Text('e', 18); i%2 == 0 {
				lines = append(lines, strings.Replace(short, "e", "000e", 1))
			}
		}
	}
	const tie = "18446744073709551617."
	lines = append(lines, tie, "18446744073709551616", "18446744073709551618", tie+strings.Repeat("0", 13000)+"1")
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	compareSort(t, peer, gnusort.Options{Flags: "g", Stable: true}, lines)
}
