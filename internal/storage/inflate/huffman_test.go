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

// codesOf returns each symbol's code, with its first bit lowest.
func codesOf(lengths []uint8) []uint64 {
	codes, code := make([]uint64, len(lengths)), uint16(0)
	for length := uint8(1); length <= longestCode; length, code = length+1, code<<1 {
		for symbol := range lengths {
			if lengths[symbol] == length {
				codes[symbol] = uint64(bits.Reverse16(code << (16 - length)))
				code++
			}
		}
	}
	return codes
}

// bitWriter appends numbers, lowest bit first.
type bitWriter struct {
	data []byte
	bits int
}

func (w *bitWriter) put(value uint64, n uint8) {
	for i := range n {
		if w.bits%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.bits/8] |= byte(value>>i&1) << (w.bits % 8)
		w.bits++
	}
}

// randomBlock writes a block whose codes have nothing to do with how often their symbols occur, as no compressor would.
func randomBlock(rng *rand.Rand, w *bitWriter, symbols int) {
	lengths, distances := randomCode(rng, 286), randomCode(rng, 30)
	longest := slices.Index(lengths, slices.Max(lengths))
	lengths[256], lengths[longest] = lengths[longest], lengths[256]
	w.put(2<<1|29<<3|29<<8|15<<13, 17)
	w.put(0, 3*3) // no repeats, and four bits for each length
	for range 16 {
		w.put(4, 3)
	}
	for _, length := range slices.Concat(lengths, distances) {
		w.put(uint64(bits.Reverse8(length)>>4), 4)
	}
	lengthCodes, distanceCodes := codesOf(lengths), codesOf(distances)
	for range symbols {
		symbol, distance := rng.IntN(286), rng.IntN(30)
		if lengths[symbol] == 0 || symbol == 256 || symbol > 256 && distances[distance] == 0 {
			continue
		}
		if w.put(lengthCodes[symbol], lengths[symbol]); symbol > 256 {
			w.put(rng.Uint64(), uint8(lengthMeanings[symbol].extra()))
			w.put(distanceCodes[distance], distances[distance])
			w.put(rng.Uint64(), uint8(distanceMeanings[distance].extra()))
		}
	}
	w.put(lengthCodes[256], lengths[256])
}

func TestAnyCodesAreReadAsGzipDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 20 {
		// A stored block comes first, so that every distance is valid.
		w := &bitWriter{data: append([]byte{0, 0, 0x80, 0xff, 0x7f}, logLines(windowSize)...)}
		w.bits = 8 * len(w.data)
		for range 15 {
			randomBlock(rng, w, rng.IntN(1<<rng.IntN(16)))
		}
		w.put(1|1<<1, 3+7) // an empty last block
		if !checkAgainstGzip(t, w.data) {
			t.Fatal("compress/gzip refused the stream")
		}
	}
}

func TestAnOverfullCodeIsRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 300 {
		lengths := randomCode(rng, lengthSymbols)
		lengths[slices.Index(lengths, slices.Max(lengths))]--
		if slices.Max(lengths) > 1 && new(code).set(lengths) {
			t.Fatalf("accepted %v", lengths)
		}
	}
}
