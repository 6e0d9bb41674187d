package inflate

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// readGuessing reads as if helpers had come first to every chunk. It returns the number of tokens that they gave.
func readGuessing(packed []byte) (data []byte, guessed int, err error) {
	z := &archive{decoder: decoder{chunks: newChunks(bytes.NewReader(packed), 1<<30, 3)}}
	z.in.r = z.chunks
	z.chunks.queue.Helpers = 0
	for z.chunks.sourceErr == nil {
		z.chunks.depth++
		z.chunks.readAhead()
	}
	for _, c := range z.chunks.queue.Drop() {
		c.Run()
		z.chunks.queue.Add(c, false)
	}
	for err == nil {
		before := z.guessed
		var more []byte
		if more, err = z.advance(); z.guessed && !before {
			guessed += len(slices.Concat(z.runs...))
		}
		data = append(data, more...)
	}
	if err == io.EOF {
		err = nil
	}
	return data, guessed, err
}

func TestGuessedBlocksGiveTheSameData(t *testing.T) {
	text := logLines(6 << 20)
	packed := pack(t, text, gzip.BestSpeed, gzip.Header{})
	var flushed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&flushed, 2)
	for part := range slices.Chunk(text, 9000) {
		if _, err := w.Write(part); errors.Join(err, w.Flush()) != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		packed, want []byte
		guessable    bool
	}{
		"one member": {packed, text, true},
		"flushed":    {flushed.Bytes(), text, true},
		"members":    {slices.Concat(packed, make([]byte, 5), packed), slices.Concat(text, text), true},
		"literals":   {pack(t, text[:2<<20], gzip.HuffmanOnly, gzip.Header{}), text[:2<<20], true},
		// Its stored blocks are full of real headers, none of which is the stream's own.
		"an archive in an archive": {pack(t, packed, gzip.NoCompression, gzip.Header{}), packed, false},
	} {
		if got, guessed, err := readGuessing(c.packed); err != nil || !bytes.Equal(got, c.want) || guessed > chunkSize/16 != c.guessable {
			t.Errorf("%s: %d bytes of %d, with %d guessed tokens, %v", name, len(got), len(c.want), guessed, err)
		}
		if got, err := io.ReadAll(NewSharedGzipReader(bytes.NewReader(c.packed), 1<<30, 4)); err != nil || !bytes.Equal(got, c.want) {
			t.Errorf("%s on four threads: %d bytes of %d, %v", name, len(got), len(c.want), err)
		}
	}
}

func TestGuessesDoNotChangeTheVerdictOnDamage(t *testing.T) {
	packed, rng := pack(t, logLines(4<<20), gzip.BestSpeed, gzip.Header{}), rand.New(rand.NewPCG(6, 6))
	for i := range 24 {
		damaged, at := slices.Clone(packed), rng.IntN(len(packed))
		if i%4 == 0 {
			damaged = damaged[:at]
		} else {
			copy(damaged[at:], make([]byte, 1+rng.IntN(1<<rng.IntN(16))))
		}
		_, want := unpack(damaged)
		if _, _, got := readGuessing(damaged); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("damaged at %d: %v, but %v without guesses", at, got, want)
		}
	}
}
