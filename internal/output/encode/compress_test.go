package encode

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestMembersConcatenate(t *testing.T) {
	members := []string{"", awkward(rand.New(rand.NewPCG(1, 1)), 600_000, 9), "end"}
	for name, open := range map[string]func(io.Reader) (io.Reader, error){
		"a.gz.csv":  func(r io.Reader) (io.Reader, error) { return r, nil },
		"a.csv.GZ":  func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		"a.csv.zst": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
	} {
		packed := bytes.NewBuffer(make([]byte, 0, 1<<20))
		data := [][]byte{[]byte(members[0]), []byte(members[1]), []byte(members[2])}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		c, err := NewCompressor(CodecOfName(name))
		must(t, err)
		for _, member := range data {
			w := c.Start(packed)
			_, err := w.Write(member)
			must(t, err)
			must(t, w.Close())
			if packed.Len() == 0 && CodecOfName(name) != Plain {
				t.Errorf("%s: an empty member has no bytes", name)
			}
		}
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 2_500_000 {
			t.Errorf("%s took %d bytes of memory", name, used)
		}
		r, err := open(packed)
		must(t, err)
		if got, err := io.ReadAll(r); err != nil || string(got) != strings.Join(members, "") {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
	}
	if _, err := NewCompressor("lz4"); err == nil {
		t.Error("lz4 was accepted")
	}
}
