// Package keytest draws keys for the tests of the sort and the hash table.
package keytest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"mrx/internal/base/processor"
)

// BothWays runs a test with the vector code, where there is any, and with its twins.
func BothWays(test func()) {
	test()
	defer func(vectors, compress bool) { processor.HasVectors, processor.HasCompress = vectors, compress }(processor.HasVectors, processor.HasCompress)
	processor.HasVectors, processor.HasCompress = false, false
	test()
}

// Shapes are the kinds of keys that take different ways through the sort and the table.
var Shapes = map[string]func(r *rand.Rand) string{
	"random":  func(r *rand.Rand) string { return Bytes(r, 10, 256) },
	"numbers": func(r *rand.Rand) string { return fmt.Sprint(r.IntN(5000)) },
	"equal":   func(*rand.Rand) string { return "one key for all of them" },
	"zeros":   func(r *rand.Rand) string { return Bytes(r, r.IntN(20), 2) },
	"nested":  func(r *rand.Rand) string { return strings.Repeat("a", r.IntN(300)) },
	"urls": func(r *rand.Rand) string {
		return fmt.Sprintf("https://example.com/%d/a/long/stretch/that/ties/%d", r.IntN(5), r.IntN(3000))
	},
	"stray": func(r *rand.Rand) string {
		const stem = "nearly all start alike"
		if r.IntN(500) == 0 {
			return stem[:r.IntN(len(stem))] + Bytes(r, r.IntN(3), 2)
		}
		return stem + Bytes(r, 3, 256)
	},
}

// Bytes returns n bytes below alphabet.
func Bytes(r *rand.Rand, n, alphabet int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.IntN(alphabet))
	}
	return string(b)
}

// Draw returns n keys of a shape.
func Draw(seed, n int, shape func(*rand.Rand) string) []string {
	r, keys := rand.New(rand.NewPCG(uint64(seed), uint64(n))), make([]string, n)
	for i := range keys {
		keys[i] = shape(r)
	}
	return keys
}
