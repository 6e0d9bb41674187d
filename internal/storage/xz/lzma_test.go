package xz

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"mrx/internal/base/processor"
)

// Any bits stand for some symbols, so noise takes the decoder down every path, until a match is out of reach.
func TestKernelsAgreeOnNoise(t *testing.T) {
	had := processor.HasVectors
	defer func() { processor.HasVectors = had }()
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		z := &lzma{window: make([]byte, 1+r.IntN(1<<(1+r.IntN(18)))), contextBits: r.IntN(3), literalMask: 1<<r.IntN(3) - 1, placeMask: 1<<r.IntN(5) - 1}
		noise := rand.NewChaCha8([32]byte{byte(r.Uint32()), byte(r.Uint32())})
		_, _ = noise.Read(z.in[:])
		_, _ = noise.Read(z.window)
		z.reset()
		z.rc, z.oldest = rangeDecoder{width: 1<<32 - 1, code: r.Uint32()}, -r.IntN(2)*len(z.window)
		twin := *z
		twin.window = bytes.Clone(z.window)
		for range 60 {
			end := min(z.at+1+r.IntN(300), len(z.window))
			processor.HasVectors = had
			sound := z.decode(end)
			processor.HasVectors = false
			if twin.decode(end) != sound || z.rc != twin.rc || z.at != twin.at || z.owed != twin.owed || z.distances != twin.distances || z.model != twin.model {
				t.Fatalf("the kernels differ before %d in a window of %d", end, len(z.window))
			}
			if !sound {
				z.distances, z.owed, z.state = [4]uint32{}, 0, 0
				twin.distances, twin.owed, twin.state = z.distances, 0, 0
			}
			if !bytes.Equal(z.window[:z.at], twin.window[:z.at]) {
				t.Fatalf("the kernels give other bytes before %d", z.at)
			}
			if z.at == len(z.window) {
				break
			}
		}
	}
}
