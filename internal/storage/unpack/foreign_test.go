package unpack

import (
	"compress/zlib"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/charmap"

	"mrx/internal/base/memory"
)

func (o Options) readAll(in string, room int) (string, error) {
	r, err := o.NewReader(iotest.HalfReader(strings.NewReader(in)), room)
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	return string(text), err
}

func randomText(size int, alphabet string) string {
	r, text := rand.New(rand.NewPCG(1, 2)), make([]byte, size)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func TestWhatIsNotTextIsNamed(t *testing.T) {
	zlibbed := func(text string, level int) string {
		return pack(text, func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriterLevel(w, level) })
	}
	for in, name := range map[string]string{
		"PAR1\x15\x04\x15\x10": "Parquet", "ORC\n\x06\x12\x04\x08": "ORC", "Obj\x01\x04\x16avro.schema": "Avro",
		"SEQ\x06\x19org.apache.hadoop.io.Text": "SequenceFile", "ARROW1\x00\x00\xff\xff\xff\xff\x10": "Arrow",
		"SQLite format 3\x00": "SQLite", "7z\xbc\xaf\x27\x1c": "7z", "Rar!\x1a\x07\x01\x00": "rar", "\x1f\x9d\x90a": "compress",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "xls", "\xff\x06\x00\x00sNaPpY": "snappy", "\x00\x00\x00\x02\x00\x00\x00\x04\x02\x04a\n": "snappy",
		"\x89LZO\x00\r\n\x1a\n": "lzo", "\x5d\x00\x00\x80\x00\xff\xff\xff\xff\xff\xff\xff\xff\x00\x30": "lzma",
		"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n": "PDF", "\x89PNG\r\n\x1a\n": "PNG",
		zlibbed("a\n", 2): "zlib", zlibbed(randomText(9000, "abc\n"), 9): "zlib", zlibbed(randomText(9000, "abc\n"), 0): "zlib",
	} {
		for _, source := range []io.Reader{iotest.OneByteReader(strings.NewReader(in)), strings.NewReader(gzipped(in))} {
			_, err := Options{}.NewReader(source, room)
			if foreign, ok := errors.AsType[*ForeignError](err); !ok || !strings.Contains(foreign.Name, name) {
				t.Errorf("%.20q: got %v, want %s", in, err, name)
			}
		}
		if got, err := (Options{AsIs: true}).readAll(in, room); got != in {
			t.Errorf("%.20q as it is: %v", in, err)
		}
	}
}

func TestTextMayStartLikeASignature(t *testing.T) {
	tera := "\x00\x11" + strings.Repeat("0", 32) + "\x88\x99\xaa\xbb" + strings.Repeat("A", 48) + "\xcc\xdd\xee\xff"
	texts := []string{"\x1f\x8b\x08\x00abcdef" + tera, lz4Magic + "abcdef" + tera, zipEntry + "abcdef" + tera}
	for _, start := range []string{
		"PAR1", "PAR1\x00", "ORC", "ORC\x01", "SEQ", "x^", "x^2", "x\x01", "Obj\x01", "PK", "RIFF", "GIF89a", "FEA1", "%PDF-1.4", "12345678DUCK", "BZh9",
		strings.Repeat("m", 257) + "ustar",
	} {
		texts = append(texts, start, start+"\n", start+",n\n"+randomText(2000, "abcdefgh 0123,\n"))
	}
	for _, text := range texts {
		if got, err := (Options{}).readAll(text, room); got != text || IsZip([]byte(text)) {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

func lz4ed(text string, options ...lz4.Option) string {
	return pack(text, func(w io.Writer) (io.WriteCloser, error) {
		packer := lz4.NewWriter(w)
		return packer, packer.Apply(append([]lz4.Option{lz4.BlockSizeOption(lz4.Block64Kb)}, options...)...)
	})
}

func TestLZ4Frames(t *testing.T) {
	long := randomText(200_000, "ab\n")
	frames := lz4ed(long, lz4.BlockChecksumOption(true)) + skippable + lz4ed("") + lz4ed(line, lz4.ChecksumOption(false), lz4.SizeOption(uint64(len(line))))
	if got, err := (Options{}).readAll(frames, 128<<10); got != long+line || err != nil {
		t.Errorf("%d bytes: %v", len(got), err)
	}
	frame := lz4ed(line)
	for n := 1; n < len(frame); n++ {
		if _, err := (Options{}).readAll(frame+frame[:n], room); !errors.Is(err, errCut) {
			t.Errorf("cut after %d bytes: %v", n, err)
		}
	}
	_, err := Options{}.readAll(frame+lz4ed(line, lz4.BlockSizeOption(lz4.Block4Mb)), 1<<20)
	if short, ok := errors.AsType[*memory.ShortError](err); !ok || short.Need != 8*memory.MiB {
		t.Errorf("a later frame of large blocks: %v", err)
	}
}

func TestTheRoomThatLayersAskForIsEnough(t *testing.T) {
	in, room := zstded(xzed(lz4ed(line), 1<<20, 0), 1<<20), 512<<10
	for range 4 {
		got, err := Options{}.readAll(in, room)
		short, ok := errors.AsType[*memory.ShortError](err)
		if !ok {
			if got != line {
				t.Errorf("got %q, %v", got, err)
			}
			return
		}
		room = int(short.Need)
	}
	t.Errorf("%d bytes are still not enough", room)
}

func TestSingleBytesDecodeAsTheLibraryDoes(t *testing.T) {
	for _, alphabet := range []string{"\xe4\x80", "abcdefghijklmnopqrstuvwxyz\n\xe4\x80"} {
		in := randomText(50_000, alphabet)
		want, _ := charmap.Windows1252.NewDecoder().String(in)
		if got, err := (Options{Encoding: "cp1252"}).readAll(in, room); got != want {
			t.Errorf("%d bytes of %d: %v", len(got), len(want), err)
		}
	}
}
