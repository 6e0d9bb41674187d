package parquet

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// drawValues returns so many values in which a stretch of bytes varies, behind a prefix.
func drawValues(r *rand.Rand, prefix, width, count int) []byte {
	page, first, varying, spread := make([]byte, prefix+width*count), r.IntN(width), r.IntN(width+1), 1+r.IntN(256)
	for i := range page {
		if place := i - prefix; place < width || (place+first)%width < varying {
			page[i] = byte(r.IntN(spread))
		} else {
			page[i] = page[i-width]
		}
	}
	return page
}

func TestStridedFramesAreZstd(t *testing.T) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	var coder strideCoder
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		prefix, width := r.IntN(20), 1+r.IntN(widestStride)
		page := drawValues(r, prefix, width, (leastStrided+r.IntN(pageBytes))/width+1)
		frame, err := coder.append(nil, page, prefix, width)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, err := decoder.DecodeAll(frame, nil); err != nil || !bytes.Equal(got, page) {
			t.Errorf("seed %d, width %d: the page does not come back: %v", seed, width, err)
		}
	}
}
