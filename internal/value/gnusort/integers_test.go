package gnusort

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mrx/internal/testkit/keytest"
)

func TestPlainLinesArePrintedFromTheirKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	plain := map[string]bool{"0": true, "9999999999999999": true, "10000000000000000": true, "-9999999999999999999": true}
	lines := []string{"", "-", "-0", "00", "007", "+7", " 7", "7 ", "7.0", "7.5", "1\x802", "1:", "/1", "10000000000000000000"}
	for range 5000 {
		plain["-"[:r.IntN(2)]+strconv.FormatUint(1+r.Uint64N(1<<r.IntN(64)), 10)] = true
	}
	for line := range plain {
		lines = append(lines, line)
	}
	slices.Sort(lines)
	for _, flags := range []string{"n", "nr"} {
		var first []string
		keytest.BothWays(func() {
			o, _ := Compile(Options{Flags: flags})
			keys, _ := o.Keys(lines, 1<<20)
			if first == nil {
				first = keys
			}
			if len(keys) != len(lines) || !slices.Equal(keys, first) {
				t.Fatalf("-%s: the keys depend on the processor", flags)
			}
			var printed, want []string
			for i, line := range lines {
				if o.PlainLines()[i] != plain[line] {
					t.Fatalf("-%s: %q is plain: %v", flags, line, !plain[line])
				}
				if plain[line] {
					printed, want = append(printed, keys[i]), append(want, line+"\n")
				}
			}
			o.PrintPlain(printed, make([]LineRoom, len(printed)))
			if !slices.Equal(printed, want) {
				t.Fatalf("-%s: printed %.200q", flags, strings.Join(printed, ""))
			}
		})
	}
}

func TestIntegersStandForTheirLines(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	records := []string{"0\n", "9999999999999999\n", "-10000000000000000\n", "999999999999999999\n"}
	for range 5000 {
		records = append(records, "-"[:r.IntN(2)]+strconv.FormatUint(1+r.Uint64N(1<<r.IntN(59)), 10)+"\n")
	}
	for _, flags := range []string{"n", "nr"} {
		keytest.BothWays(func() {
			o, _ := Compile(Options{Flags: flags})
			c, _ := o.Integers()
			words := make([]uint64, len(records))
			if n := c.Parse(words, records); n != len(records) || string(c.Print(nil, words)) != strings.Join(records, "") {
				t.Fatalf("-%s: %d lines were taken, and printed as %.200q", flags, n, c.Print(nil, words[:n]))
			}
			before := ""
			for i, w := range words {
				keys, _ := o.Keys([]string{strings.TrimSuffix(records[i], "\n")}, 1<<20)
				key := string(c.AppendRecord(nil, w))
				if size, _ := c.Measure(w); key != keys[0] || size != len(key) || i > 0 && (words[i-1] < w) != (before < key) {
					t.Fatalf("-%s: the word of %q is %x, and its key %x", flags, records[i], w, key)
				}
				before = key
			}
			for _, other := range []string{"", "\n", "-\n", "-0\n", "07\n", "+7\n", "7 \n", "7.0\n", "77", "7\r\n", "1:\n", "1000000000000000000\n"} {
				if n := c.Parse(words, []string{"1\n", other, "2\n"}); n != 1 {
					t.Errorf("-%s: %q is taken for plain", flags, other)
				}
			}
		})
	}
}
