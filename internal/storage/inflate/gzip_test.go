package inflate

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	klauspost "github.com/klauspost/compress/gzip"

	"mrx/internal/base/processor"
)

func pack(t testing.TB, data []byte, level int, header gzip.Header) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		t.Fatal(err)
	}
	w.Header = header
	if _, err := w.Write(data); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func unpack(packed []byte) ([]byte, error) {
	return io.ReadAll(NewGzipReader(bytes.NewReader(packed)))
}

func logLines(size int) []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	var b []byte
	for len(b) < size {
		b = fmt.Appendf(b, "198.18.%d.%d - - \"GET /item/%x HTTP/1.1\" 200 %d\n", rng.IntN(256), rng.IntN(256), rng.IntN(999), rng.IntN(99999))
	}
	return b[:size]
}

// varied has matches of every length and distance, and literals so uneven in
// frequency that some get the longest codes.
func varied(size int) []byte {
	rng := rand.New(rand.NewPCG(2, 2))
	b := []byte{0}
	for len(b) < size {
		for range rng.IntN(60) {
			b = append(b, byte(bits.TrailingZeros32(rng.Uint32())*8+rng.IntN(8)))
		}
		distance := 1 + rng.IntN(min(len(b), 1<<rng.IntN(16)))
		for range rng.IntN(1 << rng.IntN(10)) {
			b = append(b, b[len(b)-distance])
		}
	}
	return b
}

func samples() map[string][]byte {
	noise := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return map[string][]byte{
		"empty":    nil,
		"short":    []byte("abcabcabcabc\xff"),
		"log":      logLines(400_000),
		"varied":   varied(600_000),
		"zeros":    make([]byte, 500_000),
		"noise":    noise,
		"base64":   base64.StdEncoding.AppendEncode(nil, noise),
		"farthest": bytes.Repeat(noise[:windowSize], 12),
	}
}

func TestReadsWhatGzipWrites(t *testing.T) {
	for name, data := range samples() {
		for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.BestSpeed, gzip.DefaultCompression} {
			packed := pack(t, data, level, gzip.Header{})
			withEachKernel(func() {
				trickle := io.MultiReader(iotest.OneByteReader(bytes.NewReader(packed[:len(packed)/8])), iotest.HalfReader(bytes.NewReader(packed[len(packed)/8:])))
				for _, r := range []io.Reader{bytes.NewReader(packed), iotest.DataErrReader(trickle)} {
					if got, err := io.ReadAll(NewGzipReader(r)); err != nil || !bytes.Equal(got, data) {
						t.Errorf("%s at level %d from %T: %d bytes of %d, %v", name, level, r, len(got), len(data), err)
					}
				}
			})
		}
	}
}

// member wraps a DEFLATE stream that stands for data.
func member(stream []byte, data string) []byte {
	b := append([]byte(magic+"\x08\x00\x00\x00\x00\x00\x00\x00"), stream...)
	b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE([]byte(data)))
	return binary.LittleEndian.AppendUint32(b, uint32(len(data)))
}

func withHeaderCRC(packed []byte) []byte {
	header := slices.Clone(packed[:10])
	header[3] |= hasHeaderCRC
	return append(binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header))), packed[10:]...)
}

func TestMembersHeadersAndPadding(t *testing.T) {
	long := gzip.Header{Name: strings.Repeat("n", inputSize+5), Comment: "c", Extra: make([]byte, 65535)}
	packed := slices.Concat(
		pack(t, []byte("one "), 6, long), pack(t, nil, 6, gzip.Header{}), make([]byte, 3),
		withHeaderCRC(pack(t, []byte("two"), 6, gzip.Header{})), make([]byte, 2*inputSize))
	if err := iotest.TestReader(NewGzipReader(bytes.NewReader(packed)), []byte("one two")); err != nil {
		t.Error(err)
	}
}

func TestEveryCutIsReported(t *testing.T) {
	data := logLines(1500)
	for _, level := range []int{gzip.NoCompression, gzip.DefaultCompression} {
		first := pack(t, data[:20], level, gzip.Header{})
		packed := append(first, pack(t, data[20:], level, gzip.Header{Name: "n", Extra: []byte("xx")})...)
		for n := range packed {
			got, err := unpack(packed[:n])
			if n != len(first) && !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(data, got) {
				t.Fatalf("level %d, cut at %d: %q, %v", level, n, got, err)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	good := pack(t, []byte("aaaa"), 6, gzip.Header{})
	flip := func(packed []byte, i int) []byte {
		packed = slices.Clone(packed)
		packed[i] ^= 0x80
		return packed
	}
	for want, packed := range map[string][]byte{
		"does not start":     []byte("text"),
		"other bytes follow": slices.Concat(good, []byte("\x00\n")),
		"method or flag":     flip(good, 3),
		"header's checksum":  flip(withHeaderCRC(good), 4),
		"its checksum":       flip(good, len(good)-5),
		"its length":         flip(good, len(good)-1),
		"no known kind":      member([]byte{7}, ""),
		"two sizes":          member([]byte{1, 0, 0, 0, 0}, ""),
		"codes are invalid":  member([]byte{0xfd, 0xff, 0xff}, ""),
		"stands for nothing": member([]byte{0x1b, 0x03}, ""),
		// A match of three at distance one, which only the member before could supply.
		"before the start": slices.Concat(good, member([]byte{0x03, 0x02, 0x00}, "aaa")),
	} {
		if _, err := unpack(packed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadErrorsPassThrough(t *testing.T) {
	broken := errors.New("broken")
	packed := pack(t, logLines(1000), 6, gzip.Header{})
	for _, n := range []int{0, 100, len(packed)} {
		r := io.MultiReader(bytes.NewReader(packed[:n]), iotest.ErrReader(broken))
		if _, err := io.ReadAll(NewGzipReader(r)); err != broken {
			t.Errorf("after %d bytes: %v", n, err)
		}
	}
}

// withEachKernel runs check with the assembly, where there is any, and without.
func withEachKernel(check func()) {
	had := processor.HasVectors
	defer func() { processor.HasVectors = had }()
	check()
	processor.HasVectors = false
	check()
}

// checkAgainstGzip gives a stream, valid or not, the trailer that fits what
// compress/gzip makes of it, so that the checksum does not hide a difference.
func checkAgainstGzip(t *testing.T, stream []byte) (valid bool) {
	t.Helper()
	reference := func(packed []byte) ([]byte, int, error) {
		rest := bytes.NewReader(packed)
		r, err := gzip.NewReader(rest)
		if err != nil {
			t.Fatal(err)
		}
		r.Multistream(false)
		data, err := io.ReadAll(r)
		return data, rest.Len(), err
	}
	packed := member(stream, "")
	want, unread, err := reference(packed)
	if err == nil || errors.Is(err, gzip.ErrChecksum) {
		packed, err = member(stream[:len(stream)-unread], string(want)), nil
	}
	withEachKernel(func() {
		got, gotErr := unpack(packed)
		if (gotErr == nil) != (err == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%x: %d bytes, %v; compress/gzip has %d, %v", stream, len(got), gotErr, len(want), err)
		}
	})
	return err == nil
}

func smallStreams(t testing.TB) (streams [][]byte) {
	for _, data := range [][]byte{[]byte("abcabcabcabc\xff"), logLines(600), varied(5000)} {
		for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.DefaultCompression} {
			packed := pack(t, data, level, gzip.Header{})
			streams = append(streams, packed[10:len(packed)-8])
		}
	}
	return streams
}

func TestDamagedStreamsAreJudgedAsGzipDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, stream := range smallStreams(t) {
		for range 100 {
			damaged := slices.Clone(stream)
			damaged[rng.IntN(min(len(stream), 4<<rng.IntN(10)))] ^= 1 << rng.IntN(8)
			checkAgainstGzip(t, damaged)
		}
	}
}

func FuzzDeflate(f *testing.F) {
	for _, stream := range smallStreams(f) {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream []byte) { checkAgainstGzip(t, stream) })
}

func FuzzGzip(f *testing.F) {
	packed := pack(f, logLines(200), 6, gzip.Header{Name: "n", Comment: "c", Extra: []byte("x")})
	f.Add(slices.Concat(packed, withHeaderCRC(member([]byte{3, 0}, ""))))
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, gotErr := unpack(packed)
		r, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return
		}
		// Unlike gzip itself, compress/gzip lets reserved flags pass.
		want, err := io.ReadAll(r)
		if err == nil && !bytes.Equal(got, want) && !strings.Contains(fmt.Sprint(gotErr), "flag") {
			t.Fatalf("%d bytes, %v; compress/gzip has %d", len(got), gotErr, len(want))
		}
	})
}

// BenchmarkGzipReader sets this package beside the library that it would give way to, if it were not 1.5 times as fast.
func BenchmarkGzipReader(b *testing.B) {
	data := logLines(8 << 20)
	packed := pack(b, data, 6, gzip.Header{})
	for name, open := range map[string]func(io.Reader) (io.Reader, error){
		"inflate":   func(r io.Reader) (io.Reader, error) { return NewGzipReader(r), nil },
		"klauspost": func(r io.Reader) (io.Reader, error) { return klauspost.NewReader(r) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				r, err := open(bytes.NewReader(packed))
				if err == nil {
					_, err = io.Copy(io.Discard, r)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
