package inflate

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomCode returns the lengths of a complete code, often with many long ones.
func randomCode(rng *rand.Rand, symbols int) []uint8 {
	lengths := []uint8{1, 1}
	for used := 2 + rng.IntN(symbols-1); len(lengths) < used; {
		i := len(lengths) - 1 - rng.IntN(min(len(lengths), 1<<rng.IntN(9)))
		if lengths[i] < longestCode {
			lengths[i]++
			lengths = append(lengths, lengths[i])
		}
	}
	lengths = append(lengths, make([]uint8, symbols-len(lengths))...)
	rng.Shuffle(symbols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

func TestTablesFindEveryCode(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, c := range []struct{ symbols, root, entries int }{
		{lengthSymbols, lengthRoot, lengthEntries},
		{distanceSymbols, distanceRoot, distanceEntries},
	} {
		table := make([]entry, c.entries)
		for range 300 {
			lengths := randomCode(rng, c.symbols)
			if !build(table, c.root, lengths, headerMeaning) {
				t.Fatalf("refused %v", lengths)
			}
			code := uint16(0)
			for length := uint8(1); length <= longestCode; length, code = length+1, code<<1 {
				for symbol := range lengths {
					if lengths[symbol] != length {
						continue
					}
					input := int(bits.Reverse16(code<<(16-length))) | rng.IntN(1<<(longestCode-length))<<length
					code++
					e := table[input&(1<<c.root-1)]
					if e&isLink != 0 {
						e = table[e.base()+input>>c.root]
					}
					if e.base() != symbol || e.size() != uint(length) {
						t.Fatalf("symbol %d of %v has entry %#x", symbol, lengths, e)
					}
				}
			}
			lengths[slices.Index(lengths, slices.Max(lengths))]--
			if slices.Max(lengths) > 1 && build(table, c.root, lengths, headerMeaning) {
				t.Fatalf("accepted %v", lengths)
			}
		}
	}
}
