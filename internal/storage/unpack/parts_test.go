package unpack

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/dsnet/compress/bzip2"
)

const ampleRoom = 1 << 30

// varied returns text with repeats near and far, runs, noise and periods.
func varied(size int) string {
	r, text := rand.New(rand.NewPCG(1, uint64(size))), []byte("first line\n")
	for len(text) < size {
		n := 1 + r.IntN(1<<r.IntN(13))
		switch r.IntN(8) {
		case 0:
			for range n {
				text = append(text, byte(r.Uint32()))
			}
		case 1:
			text = append(text, bytes.Repeat(text[len(text)-1-r.IntN(4):], n)...)
		case 2:
			from := r.IntN(len(text))
			text = append(text, text[from:min(from+n, len(text))]...)
		default:
			for range n / 16 {
				text = fmt.Appendf(text, "%d,row %x\n", r.IntN(1000), r.IntN(n))
			}
		}
	}
	return string(text[:size])
}

func inPieces(data string, size int, pack func(string) string) string {
	var packed strings.Builder
	for ; data != ""; data = data[min(size, len(data)):] {
		packed.WriteString(pack(data[:min(size, len(data))]))
	}
	return packed.String()
}

func bgzipped(data string) string {
	member := []byte(pack(data, func(w io.Writer) (io.WriteCloser, error) {
		z, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
		z.Extra = []byte("BC\x02\x00\x00\x00")
		return z, err
	}))
	binary.LittleEndian.PutUint16(member[16:], uint16(len(member)-1))
	return string(member)
}

func bzipped(data string, level int) string {
	return pack(data, func(w io.Writer) (io.WriteCloser, error) {
		return bzip2.NewWriter(w, &bzip2.WriterConfig{Level: level})
	})
}

func smallFrame(data string) string { return zstded(data, 1<<17) }

func byTool(t *testing.T, data, commandLine string) string {
	words := strings.Fields(commandLine)
	command := exec.Command(words[0], words[1:]...)
	command.Stdin = strings.NewReader(data)
	packed, err := command.Output()
	if err != nil {
		t.Skip(err)
	}
	return string(packed)
}

func checkEachWay(t *testing.T, archive, want string) {
	t.Helper()
	for _, way := range []struct{ threads, room int }{{1, room}, {3, ampleRoom}, {2, 64 << 20}} {
		options := Options{AsIs: true, Threads: way.threads}
		if got, err := readWith(options, strings.NewReader(archive), way.room); err != nil || got != want {
			t.Errorf("%+v: got %d of %d bytes, %v", way, len(got), len(want), err)
		}
	}
	options, broken := Options{AsIs: true, Threads: 3}, errors.New("disk on fire")
	cut := archive[:len(archive)-7]
	if got, err := readWith(options, strings.NewReader(cut), ampleRoom); err == nil || !strings.HasPrefix(want, got) {
		t.Errorf("cut short: got %d bytes, %v", len(got), err)
	}
	if _, err := readWith(options, io.MultiReader(strings.NewReader(cut), iotest.ErrReader(broken)), ampleRoom); !errors.Is(err, broken) {
		t.Errorf("with a read error: got %v", err)
	}
	if got, err := readWith(options, strings.NewReader(archive+"more lines of text\n"), ampleRoom); err == nil || got != want {
		t.Errorf("with more after it: got %d bytes, %v", len(got), err)
	}
}

func TestThreadsGiveTheSameData(t *testing.T) {
	long, short, periodic := varied(3<<20), varied(350_000), strings.Repeat("abc", 30_000)
	// The list of the bytes that these blocks use spells a block's mark.
	const marking = "\x21\x23\x24\x27\x2a\x2d\x2e\x31\x33\x36\x37\x39\x3b\x3c\x3f\x70\x90\xf0"
	marked := strings.Repeat(marking, 15_000)
	for name, c := range map[string]struct{ archive, want string }{
		"BGZF":            {inPieces(long, 60_000, bgzipped) + bgzipped(""), long},
		"BGZF, then gzip": {inPieces(short, 60_000, bgzipped) + gzipped(line) + bgzipped(line), short + line + line},
		"zstd frames":     {skippable + inPieces(long, 300_000, smallFrame) + skippable + smallFrame(long) + smallFrame(line), long + long + line},
		"bzip2":           {bzipped(short, 1) + bzipped("", 9) + bzipped(periodic, 1) + bzipped(short, 2), short + periodic + short},
		"bzip2 marks":     {bzipped(marked, 1), marked},
		"xz":              {xzed(short, 4096, 100_000) + xzed(short, 1<<20, 0), short + short},
	} {
		t.Run(name, func(t *testing.T) { checkEachWay(t, c.archive, c.want) })
	}
	for _, tool := range []string{
		"bzip2 -9", "xz -T1 -1 --check=sha256", "xz -T2 -0 --block-size=300000 --check=crc32",
		"xz -T1 --lzma2=dict=12KiB,lc=1,lp=3,pb=4 --check=none", "xz -T2 --block-size=600000 --lzma2=dict=1MiB,lc=4,pb=0",
	} {
		t.Run(tool, func(t *testing.T) { checkEachWay(t, byTool(t, long[:1<<20], tool), long[:1<<20]) })
	}
}

func TestDamageNeverGivesOtherData(t *testing.T) {
	want := varied(1500)
	check := func(t *testing.T, archive string) {
		for at := len("BZh91AY&SY"); at < len(archive); at++ {
			damaged := []byte(archive)
			damaged[at] ^= 1 << (at % 8)
			if got, err := readWith(Options{AsIs: true, Threads: 1 + at%2}, bytes.NewReader(damaged), ampleRoom); err == nil && got != want {
				t.Fatalf("%q with byte %d damaged gave other data", archive[:4], at)
			}
		}
	}
	for _, archive := range []string{inPieces(want, 800, bgzipped), inPieces(want, 800, smallFrame), bzipped(want, 1), xzed(want, 4096, 800)} {
		check(t, archive)
	}
	t.Run("xz", func(t *testing.T) { check(t, byTool(t, want, "xz -T2 -0 --block-size=800")) })
}
