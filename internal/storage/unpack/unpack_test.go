package unpack

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"mrx/internal/base/memory"
)

const (
	room = 16 << 20

	line = "oat,1\n"
	// bzip2Line is line as bzip2 writes it; Go has no encoder.
	bzip2Line = "\x42\x5a\x68\x31\x31\x41\x59\x26\x53\x59\xe6\xb0\xbe\xcb\x00\x00\x02\x59\x80\x00\x10\x00\x04\x20\x00\x20\x00\x84\x00\x20\x00\x22\x18\x68\x30\x06\x42\x98\x5d\xc9\x14\xe1\x42\x43\x9a\xc2\xfb\x2c"
	skippable = "\x53\x2a\x4d\x18\x03\x00\x00\x00abc"
)

func pack(data string, open func(io.Writer) (io.WriteCloser, error)) string {
	var packed bytes.Buffer
	w, err := open(&packed)
	if err == nil {
		_, err = io.WriteString(w, data)
		err = errors.Join(err, w.Close())
	}
	if err != nil {
		panic(err)
	}
	return packed.String()
}

func gzipped(data string) string {
	return pack(data, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil })
}

func zstded(data string, window int) string {
	return pack(data, func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithWindowSize(window)) })
}

func xzed(data string, window int, blockSize int64) string {
	return pack(data, func(w io.Writer) (io.WriteCloser, error) {
		return xz.WriterConfig{DictCap: window, BlockSize: blockSize}.NewWriter(w)
	})
}

func utf16ed(data string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + data)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func readAll(source io.Reader, raw bool, room int) (string, error) {
	return readWith(Options{KeepMark: raw, AsIs: true}, source, room)
}

func readWith(options Options, source io.Reader, room int) (string, error) {
	r, err := options.NewReader(source, room)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(r)
	return string(data), errors.Join(err, r.Close())
}

// mixed returns text, one repeated byte and noise, which zstd stores in its three kinds of block.
func mixed() string {
	noise := make([]byte, 140_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return strings.Repeat(line, 10_000) + strings.Repeat("x", 300_000) + string(noise)
}

func TestDecodes(t *testing.T) {
	const wide = "é,表,\U0001f600\r\n"
	long, little := mixed(), utf16ed(wide, binary.LittleEndian)
	for name, c := range map[string]struct {
		in, want string
		raw      bool
	}{
		"empty":          {},
		"plain":          {in: long, want: long},
		"UTF-8 mark":     {in: "\ufeffa", want: "\ufeffa"},
		"BZh as text":    {in: "BZh9 is not an archive", want: "BZh9 is not an archive"},
		"gzip members":   {in: gzipped("a") + gzipped("") + gzipped(long), want: "a" + long},
		"gzip padded":    {in: gzipped(line) + strings.Repeat("\x00", 70_000), want: line},
		"gzip empty":     {in: gzipped("")},
		"zstd frames":    {in: skippable + zstded(long, 1<<17) + skippable + zstded(line, 1<<10) + skippable, want: long + line},
		"bzip2 streams":  {in: bzip2Line + bzip2Line, want: line + line},
		"xz streams":     {in: xzed(line+line, 4096, 5) + "\x00\x00\x00\x00" + xzed(line, 4096, 0) + strings.Repeat("\x00", 16), want: line + line + line},
		"UTF-16LE":       {in: little, want: wide},
		"UTF-16BE":       {in: utf16ed(wide, binary.BigEndian), want: wide},
		"UTF-32LE":       {in: "\xff\xfe\x00\x00a\x00\x00\x00", want: "a"},
		"UTF-16 in gzip": {in: gzipped(little[:1]) + gzipped(little[1:]), want: wide},
		"raw":            {in: little, want: little, raw: true},
		"raw in gzip":    {in: gzipped(little), want: little, raw: true},
	} {
		if needed := Needed([]byte(c.in[:min(len(c.in), HeadSize)]), c.raw); needed != (c.in != c.want) {
			t.Errorf("%s: Needed is %v", name, needed)
		}
		for _, source := range []io.Reader{strings.NewReader(c.in), iotest.OneByteReader(strings.NewReader(c.in))} {
			if got, err := readAll(source, c.raw, room); err != nil || got != c.want {
				t.Errorf("%s: got %.40q, %v; want %.40q", name, got, err, c.want)
			}
		}
	}
}

func TestRealTools(t *testing.T) {
	want := mixed()
	for _, tool := range []string{"gzip", "zstd", "bzip2", "xz"} {
		t.Run(tool, func(t *testing.T) {
			command := exec.Command(tool, "-1")
			command.Stdin = strings.NewReader(want)
			packed, err := command.Output()
			if err != nil {
				t.Skip(err)
			}
			if got, err := readAll(bytes.NewReader(packed), false, room); err != nil || got != want {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
		})
	}
}

func smallArchives() []string {
	return []string{gzipped(line), zstded(line, 1<<10), skippable, bzip2Line, xzed(line, 4096, 4)}
}

func TestEveryCutIsAnError(t *testing.T) {
	for _, archive := range smallArchives() {
		for n := 1; n < len(archive); n++ {
			_, err := readAll(strings.NewReader(archive+archive[:n]), false, room)
			if err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%q cut at %d: got %v", archive[:4], n, err)
			}
		}
	}
}

func TestTrailingDataIsAnError(t *testing.T) {
	for _, archive := range smallArchives() {
		for _, tail := range []string{"\n", "more lines of text\n", "\x00\x00\x00\x00x"} {
			if _, err := readAll(strings.NewReader(archive+tail), false, room); err == nil {
				t.Errorf("%q followed by %q was accepted", archive[:4], tail)
			}
		}
	}
}

func TestReadErrorsAreKept(t *testing.T) {
	broken := errors.New("disk on fire")
	for _, archive := range append(smallArchives(), line) {
		source := io.MultiReader(strings.NewReader(archive), iotest.ErrReader(broken))
		if _, err := readAll(source, false, room); !errors.Is(err, broken) {
			t.Errorf("%q: got %v", archive[:4], err)
		}
	}
}

func TestWindowBeyondRoom(t *testing.T) {
	const emptyLastBlock = "\x01\x00\x00"
	for in, want := range map[string]memory.ShortError{
		"\x28\xb5\x2f\xfd\x00\xa8" + emptyLastBlock:                                   {What: "the zstd window", Need: 2 * memory.GiB},
		zstded(line, 1<<10) + "\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x01" + emptyLastBlock: {What: "the zstd window", Need: 16 * memory.MiB},
		xzed(line, 1<<17, 0): {What: "the xz window", Need: 128 * memory.KiB},
		xzed(strings.Repeat(line, 9), 4096, 0) + xzed(line, 1<<18, 0): {What: "the xz window", Need: 256 * memory.KiB},
	} {
		want.Window = true
		_, err := readAll(strings.NewReader(in), false, 1<<16)
		if short, ok := errors.AsType[*memory.ShortError](err); !ok || *short != want {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
}

func TestZstdTakesLittleMoreThanItsWindow(t *testing.T) {
	const window = 4 << 20
	archive := zstded(strings.Repeat(line, 2<<20), window)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := NewReader(strings.NewReader(archive), false, window)
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > window+2<<20 {
		t.Errorf("allocated %d bytes, %v", used, err)
	}
}

func FuzzNewReader(f *testing.F) {
	for _, archive := range slices.Concat(smallArchives(), []string{line, utf16ed(line, binary.BigEndian)}) {
		f.Add([]byte(archive))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		r, err := NewReader(bytes.NewReader(in), false, 1<<20)
		if err != nil {
			return
		}
		got, err := io.ReadAll(io.LimitReader(r, int64(len(in))+1<<20))
		if !Needed(in, false) && (err != nil || !bytes.Equal(got, in)) {
			t.Errorf("plain input became %q, %v", got, err)
		}
	})
}
