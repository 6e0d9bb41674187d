package unpack

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestDecodesAsTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	units := []uint16{'a', 0x7f, 0x80, 0xe9, 0x7ff, 0x800, 0x4e16, 0x8000, 0xd7ff, 0xd83d, 0xde00, 0xe000, 0xfeff, 0xfffe, 0xffff}
	for range 300 {
		text, kinds := []byte("\xff\xfe"), 1+r.IntN(len(units))
		for range r.IntN(1 << r.IntN(14)) {
			text = binary.LittleEndian.AppendUint16(text, units[r.IntN(kinds)])
		}
		text = append(text, "x"[:r.IntN(2)]...)
		for _, e := range []encoding.Encoding{Options{}.encodingOf(text), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), charmap.KOI8R} {
			want, _ := e.NewDecoder().Bytes(text)
			for _, source := range []io.Reader{bytes.NewReader(text), iotest.OneByteReader(bytes.NewReader(text))} {
				if got, err := io.ReadAll(Options{}.decode(source, e)); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%v: %.80q gives %.80q and %v, want %.80q", e, text, got, err, want)
				}
			}
		}
	}
}
