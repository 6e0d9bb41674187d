package spill

import (
	"os"
	"strings"
	"testing"

	"mrx/internal/base/memory"
)

func TestBlocksAreCompressedOnceTheyOutgrowTheCache(t *testing.T) {
	s := NewStore(autoCodec, memory.MiB, func() (File, error) { return os.CreateTemp(t.TempDir(), "") })
	defer s.Close()
	s.codec = newCodecChoice(autoCodec, 4*memory.MiB)
	text := strings.Repeat("again and ", 1<<20)
	w := s.NewWriter(Options{BlockSize: RecordBlock})
	w.Put(text)
	run, err := w.Close()
	if err != nil || run.Spilled < 1<<20 || run.Spilled > 2<<20 {
		t.Fatalf("%d bytes are stored as %d: %v", len(text), run.Spilled, err)
	}
	var got strings.Builder
	if err := s.Copy(&got, run); err != nil || got.String() != text {
		t.Fatalf("%d bytes came back: %v", got.Len(), err)
	}
}
