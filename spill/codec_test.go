package spill

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"mrx/internal/base/memory"
)

func TestASmallSavingCountsOnceBlocksOutgrowTheCache(t *testing.T) {
	const size = 8 << 20
	var halving strings.Builder
	for source, noise := rand.NewChaCha8([32]byte{}), make([]byte, 256); halving.Len() < size; {
		_, _ = source.Read(noise) // never fails
		halving.WriteString(strings.Repeat(string(noise), 2))
	}
	for _, c := range []struct {
		text        string
		available   memory.Size
		least, most int64
	}{
		{strings.Repeat("once more, again", size/16), memory.GiB, 0, size / 10},
		{halving.String(), memory.GiB, size, size + size/100},
		{halving.String(), 4 * memory.MiB, size / 2, size * 3 / 4},
	} {
		s := NewStore(autoCodec, memory.MiB, func() (File, error) { return os.CreateTemp(t.TempDir(), "") })
		defer s.Close()
		s.codec = newCodecChoice(autoCodec, c.available)
		w := s.NewWriter(Options{BlockSize: RecordBlock})
		w.Put(c.text)
		run, err := w.Close()
		if err != nil || run.Spilled < c.least || run.Spilled > c.most {
			t.Fatalf("with %s, %.20q is stored in %d bytes: %v", c.available, c.text, run.Spilled, err)
		}
		var got strings.Builder
		if err := s.Copy(&got, run); err != nil || got.String() != c.text {
			t.Fatalf("%d bytes came back: %v", got.Len(), err)
		}
	}
}
