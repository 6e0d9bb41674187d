package gnusort_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/value/gnusort"
)

func TestKnownOrders(t *testing.T) {
	long := strings.Repeat("9", 125)
	for _, c := range [][2]string{
		// Each is in order; = joins lines that tie.
		{"n", "-1" + long + "|-" + long + "|-1.5|-1|-.05|=-0=x=+1=0.0|.5|1=01.0=1e3=1,5|1.01|10=\x801\x800|" + long + "|1" + long + "|11" + long},
		{"h", "-1M|-2K|-3|0=0G|1=1X=1m|2000|1k=1K=1.K|2000K|1M|1Y|1R|1Q"},
		{"g", "=x=.|nan=NaN=nan(x)=nan(1|-nan|nan(256)=nan(0x100)|nan(1)|-inf=-1e5000|-1|0=-0=0x=1e-5000|1=1.00000000000000000001|1.0000000000000000002|16=0x10=+1.6e1|1e4000|inf"},
		{"M", "=ja=anf|jan= JANUARY|Feb|dec"},
		{"V", "|.|..|.a|1|a~|a=a0|a.tar|a1=a01|a2|a10|a1000000000|ab|a-"},
	} {
		order, previous := compile(t, gnusort.Options{Flags: c[0], Stable: true}), ""
		for class := range strings.SplitSeq(c[1], "|") {
			keys := slices.Compact(keysOf(t, order, strings.Split(class, "=")))
			if len(keys) != 1 || keys[0] <= previous {
				t.Errorf("-%s: %q has the keys %x, after %x", c[0], class, keys, previous)
			}
			previous = keys[0]
		}
	}
}

func keysOf(t testing.TB, order *gnusort.Order, lines []string) (all []string) {
	for len(all) < len(lines) {
		keys, err := order.Keys(lines[len(all):], 1<<30)
		if err != nil {
			t.Fatal(err)
		}
		for _, key := range keys {
			all = append(all, strings.Clone(key))
		}
	}
	return all
}

func TestLargeKeysAreWhole(t *testing.T) {
	order, long := compile(t, gnusort.Options{Keys: []string{"1,1", "1,1", "2r"}}), strings.Repeat("x", 300_000)
	lines := []string{"a 1", long + " 2", long + " 1", "y 1"}
	if keys := keysOf(t, order, lines); !slices.IsSorted(keys) || keys[1] == keys[2] {
		t.Error("the last key does not decide")
	}
}

func TestPlainOrdersHaveNoKeys(t *testing.T) {
	order := compile(t, gnusort.Options{Flags: "r", Tab: ",", Stable: true, Unique: true})
	if use, reversed := order.LastResort(); !use || !reversed || order.HasKeys() {
		t.Error("a plain order is not by the whole line alone")
	}
}

// FuzzKeys checks that any key and lines sort into an order that Check accepts.
func FuzzKeys(f *testing.F) {
	f.Add("2.2b,3.1n", ":", "a: -1.50:b\nc:x2")
	f.Add("1g", "", "0x1.8p3\nnan(7)\n1e-4940")
	f.Add("1Vfr", "", "a-1.tar.gz\n.a~")
	f.Fuzz(func(t *testing.T, key, tab, text string) {
		options := gnusort.Options{Keys: []string{key}, Tab: tab}
		order, err := gnusort.Compile(options)
		if err != nil {
			return
		}
		texts := sorted(t, options, strings.Split(text, "\n"))
		var lines []gnusort.Line
		for i, key := range keysOf(t, order, texts) {
			lines = append(lines, gnusort.Line{Key: key, Text: texts[i]})
		}
		if !slices.IsSortedFunc(lines, order.Compare) {
			t.Fatalf("Compare does not agree with the sort: %q", texts)
		}
	})
}

var typicalOptions = map[string]gnusort.Options{
	"path":    {Tab: " ", Keys: []string{"7,7"}},
	"blanks":  {Keys: []string{"7,7"}},
	"numeric": {Flags: "n"},
	"second":  {Keys: []string{"2,2n"}},
	"size":    {Tab: " ", Keys: []string{"10,10nr"}},
	"general": {Flags: "g"},
	"folded":  {Flags: "f"},
	"version": {Keys: []string{"1,1V"}},
}

func logLines(n int) []string {
	r, lines := rand.New(rand.NewPCG(5, 5)), make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(`198.19.%d.%d %d - [01/Jan/2026:00:00:00 +0000] "GET /catalog/%s HTTP/1.1" 200 %d "-" "curl/8.5.0"`,
			r.IntN(256), r.IntN(256), r.IntN(100000), "abcdefghijklmnopqrstuvwxyz"[r.IntN(20):], r.IntN(100000))
	}
	return lines
}

func TestKeysDoNotAllocate(t *testing.T) {
	lines := logLines(100)
	for name, options := range typicalOptions {
		order := compile(t, options)
		if n := testing.AllocsPerRun(5, func() { _, _ = order.Keys(lines, 1<<20) }); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkKeys(b *testing.B) {
	lines := logLines(16 << 10)
	for name, options := range typicalOptions {
		b.Run(name, func(b *testing.B) {
			order := compile(b, options)
			for b.Loop() {
				for batch := range slices.Chunk(lines, 1024) {
					_, _ = order.Keys(batch, 1<<20)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(lines)), "ns/line")
		})
	}
}
