package snappy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
)

func padded(data []byte) []byte { return append(make([]byte, 0, len(data)+Slack), data...) }

// page returns strings as Parquet stores them, among runs, repeats and noise if it is mixed.
func page(r *rand.Rand, size int, mixed bool) (data []byte) {
	for len(data) < size {
		text := fmt.Sprint("acct", r.IntN(1e7))
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(text))), text...)
		if n := r.IntN(1 << r.IntN(10)); mixed && r.IntN(2) == 0 {
			for distance := 1 + r.IntN(min(len(data), 1<<r.IntN(18))); n > 0; n-- {
				data = append(data, data[len(data)-distance])
			}
		} else if mixed {
			for range n {
				data = append(data, byte(r.Uint32()))
			}
		}
	}
	return data[:size]
}

func checkAgainstLibrary(t *testing.T, block []byte) {
	size, err := s2.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return
	}
	want, wantErr := s2.Decode(nil, block)
	got := make([]byte, size, size+Slack)
	if err := Decode(got, padded(block)); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("%.80x: %v, but the library has %v", block, err, wantErr)
	}
}

func TestBlocksWholeAndDamaged(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		data := page(r, r.IntN(1<<r.IntN(19)), i%4 > 0)
		block := s2.EncodeSnappy(nil, data)
		checkAgainstLibrary(t, block)
		if err := Decode(padded(append(data, 0)), padded(block)); err != ErrSize {
			t.Fatalf("a longer buffer gave %v", err)
		}
		for range 10 {
			damaged := bytes.Clone(block[:len(block)-r.IntN(2)*r.IntN(len(block))])
			damaged[r.IntN(len(damaged))] ^= 1 << r.IntN(9)
			checkAgainstLibrary(t, damaged)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(s2.EncodeSnappy(nil, page(rand.New(rand.NewPCG(2, 2)), 900, true)))
	f.Fuzz(checkAgainstLibrary)
}

// BenchmarkDecode sets this package beside the library that it would give way to, if it were not 1.5 times as fast.
func BenchmarkDecode(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	var prices []byte
	for len(prices) < 1<<20 {
		prices, _ = binary.Append(prices, binary.LittleEndian, float64(r.IntN(2e5))/100)
	}
	for name, data := range map[string][]byte{"strings": page(r, 1<<20, false), "doubles": prices} {
		var block []byte // written in pieces of 64 KiB, as Snappy does
		block = binary.AppendUvarint(block, uint64(len(data)))
		for at := 0; at < len(data); at += 1 << 16 {
			piece := s2.EncodeSnappyBetter(nil, data[at:at+1<<16])
			_, n := binary.Uvarint(piece)
			block = append(block, piece[n:]...)
		}
		block, dst := padded(block), padded(data)
		for decoder, decode := range map[string]func() error{
			"mrx": func() error { return Decode(dst, block) },
			"s2":  func() error { _, err := s2.Decode(dst, block); return err },
		} {
			b.Run(name+"/"+decoder, func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					if err := decode(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
