package zstd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"mrx/internal/base/processor"
)

const ampleRoom = 256 << 20

// varied returns rows, repeats near and far, runs and noise.
func varied(seed uint64, size int) []byte {
	r, text := rand.New(rand.NewPCG(seed, 1)), []byte("first line\n")
	for len(text) < size {
		n := 1 + r.IntN(1<<r.IntN(19))
		switch r.IntN(8) {
		case 0:
			for range n {
				text = append(text, byte(r.Uint32()>>(seed%2*28)))
			}
		case 1:
			period := 1 + r.IntN(min(len(text), 70))
			text = append(text, bytes.Repeat(text[len(text)-period:], n/period+1)...)
		case 2:
			from := r.IntN(len(text))
			text = append(text, text[from:min(from+n, len(text))]...)
		case 3:
			for range n / 16 {
				text = fmt.Appendf(text, "fixed width %03d\n", r.IntN(1000))
			}
		default:
			for range n / 16 {
				text = fmt.Appendf(text, "%d,row %x\n", r.IntN(1000), r.IntN(n))
			}
		}
	}
	return text[:size]
}

// packed flushes after every piece of data, which ends a block.
func packed(t testing.TB, data []byte, piece int, options ...zstd.EOption) []byte {
	var archive bytes.Buffer
	w, err := zstd.NewWriter(&archive, append(options, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))...)
	if err != nil {
		t.Fatal(err)
	}
	for part := range slices.Chunk(data, piece) {
		_, err = w.Write(part)
		if err := errors.Join(err, w.Flush()); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func read(source io.Reader, threads int, most int64) ([]byte, error) {
	r := NewReader(source, ampleRoom, threads)
	data, err := io.ReadAll(io.LimitReader(r, most))
	return data, errors.Join(err, r.Close())
}

// withEachKernel runs check with the assembly, where there is any, and without.
func withEachKernel(check func()) {
	had := processor.HasVectors
	defer func() { processor.HasVectors = had }()
	check()
	processor.HasVectors = false
	check()
}

func checkEachWay(t *testing.T, archive, want []byte) {
	t.Helper()
	withEachKernel(func() {
		for _, threads := range []int{1, 3} {
			if got, err := read(iotest.HalfReader(bytes.NewReader(archive)), threads, 1<<30); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%d threads: got %d of %d bytes, %v", threads, len(got), len(want), err)
			}
		}
		got := make([]byte, len(want), len(want)+Slack)
		if n, err := Decode(got, archive); err != nil || !bytes.Equal(got[:n], want) {
			t.Errorf("Decode: got %d of %d bytes, %v", n, len(want), err)
		}
		if _, err := Decode(got[:max(0, len(got)-1)], archive); err == nil && len(want) > 0 {
			t.Error("Decode filled a buffer that is too short")
		}
	})
}

func TestFramesOfEveryLevelAndWindow(t *testing.T) {
	var archive, want []byte
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 2))
		data := varied(seed, r.IntN(1<<(10+seed/2)))
		level := zstd.WithEncoderLevel(zstd.SpeedFastest + zstd.EncoderLevel(seed%3))
		frame := packed(t, data, 100+r.IntN(1<<r.IntN(22)), level, zstd.WithWindowSize(1<<(10+r.IntN(11))), zstd.WithEncoderCRC(seed%2 == 0))
		archive, want = append(archive, frame...), append(want, data...)
	}
	checkEachWay(t, archive, want)
}

func TestWhatTheZstdProgramWrites(t *testing.T) {
	for seed, flags := range []string{"--fast=5", "-1", "-7 --long=24", "-16 --zstd=wlog=17,mml=3", "-13 --zstd=wlog=10", "-3 --stream-size=2000000"} {
		t.Run(flags, func(t *testing.T) {
			want := varied(uint64(seed), 2_000_000)
			command := exec.Command("zstd", strings.Fields(flags)...)
			command.Stdin = bytes.NewReader(want)
			archive, err := command.Output()
			if err != nil {
				t.Skip(err)
			}
			checkEachWay(t, archive, want)
		})
	}
}

// checkAgainstLibrary wants the same data from any archive that both read, and the same verdict from each kernel.
func checkAgainstLibrary(t *testing.T, library *zstd.Decoder, archive []byte) {
	const most = 4 << 20
	want, libraryErr := library.DecodeAll(archive, nil)
	var verdicts []bool
	withEachKernel(func() {
		got, err := read(bytes.NewReader(archive), 1+len(archive)%2, most)
		if verdicts = append(verdicts, err == nil); err == nil && libraryErr == nil && !bytes.Equal(got, want[:min(len(want), most)]) {
			t.Fatalf("%x gave other data than the library's", archive)
		}
		page := make([]byte, len(got), len(got)+Slack)
		if n, pageErr := Decode(page, archive); err == nil && len(got) < most && (pageErr != nil || !bytes.Equal(page[:n], got)) {
			t.Fatalf("%x gave other data from Decode: %v", archive, pageErr)
		}
	})
	if verdicts[0] != verdicts[1] {
		t.Fatalf("the kernels differ on %x", archive)
	}
}

func newLibrary(t testing.TB) *zstd.Decoder {
	library, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(16<<20))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(library.Close)
	return library
}

func unchecked(t testing.TB, seed uint64) []byte {
	return packed(t, varied(seed, 5000), 1500, zstd.WithWindowSize(1<<(10+seed%3)), zstd.WithEncoderCRC(false))
}

func TestDamageWithoutAChecksum(t *testing.T) {
	library, r := newLibrary(t), rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(12) {
		archive := unchecked(t, seed)
		for range 300 {
			damaged := bytes.Clone(archive)
			damaged[6+r.IntN(len(damaged)-6)] ^= 1 << r.IntN(8)
			checkAgainstLibrary(t, library, damaged)
		}
	}
}

func FuzzReader(f *testing.F) {
	library := newLibrary(f)
	for seed := range uint64(12) {
		f.Add(unchecked(f, seed))
	}
	f.Fuzz(func(t *testing.T, archive []byte) { checkAgainstLibrary(t, library, archive) })
}

// BenchmarkReader sets this decoder beside the library, each with as many threads as it can use.
func BenchmarkReader(b *testing.B) {
	r, data := rand.New(rand.NewPCG(5, 6)), []byte(nil)
	for len(data) < 32<<20 {
		data = fmt.Appendf(data, "S%03d,2024-%02d-%02d,%d.%02d,%d\n", r.IntN(500), 1+r.IntN(12), 1+r.IntN(28), r.IntN(900), r.IntN(100), r.IntN(1e5))
	}
	archive := packed(b, data, len(data), zstd.WithWindowSize(2<<20))
	for name, open := range map[string]func(io.Reader) io.ReadCloser{
		"mrx": func(source io.Reader) io.ReadCloser { return NewReader(source, ampleRoom, 4) },
		"klauspost": func(source io.Reader) io.ReadCloser {
			library, _ := zstd.NewReader(source, zstd.WithDecoderLowmem(false))
			return library.IOReadCloser()
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				r := open(bytes.NewReader(archive))
				if _, err := io.Copy(io.Discard, r); errors.Join(err, r.Close()) != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
