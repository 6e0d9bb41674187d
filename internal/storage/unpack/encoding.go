package unpack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"mrx/internal/base/word"
)

// CheckEncoding fails unless name is one that Options.Encoding may have.
func CheckEncoding(name string) error {
	if e, err := htmlindex.Get(name); err != nil || e == encoding.Replacement {
		return fmt.Errorf("%q is not a known encoding, as are latin1, windows-1252, iso-8859-2, koi8-r, shift_jis, gbk, big5, euc-kr and utf-16le", name)
	}
	return nil
}

// encodingOf returns the encoding of a text that starts with head, or nil if its
// bytes stay as they are. A byte order mark knows better than the user.
func (o Options) encodingOf(head []byte) encoding.Encoding {
	switch {
	case o.KeepMark && o.Encoding == "", startsWith(head, "\xef\xbb\xbf"):
		return nil
	case startsWith(head, "\xff\xfe\x00\x00"), startsWith(head, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)
	case startsWith(head, "\xff\xfe"):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case startsWith(head, "\xfe\xff"):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case o.Encoding == "":
		return nil
	}
	if named, _ := htmlindex.Get(o.Encoding); named != unicode.UTF8 {
		return named
	}
	return nil
}

// decode returns r, which is in the encoding e, as UTF-8.
func (o Options) decode(r io.Reader, e encoding.Encoding) io.Reader {
	var decoder transform.Transformer = e.NewDecoder()
	if table, ok := e.(*charmap.Charmap); ok {
		decoder = newSingleByte(table)
	}
	if e == unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM) || e == unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM) {
		decoder = littleUTF16{decoder}
	}
	if _, err := e.NewEncoder().String(replacement); err != nil {
		decoder = strict{decoder, o.Encoding}
	}
	return transform.NewReader(r, decoder)
}

const replacement = string(utf8.RuneError)

// strict fails where the decoder of an encoding without U+FFFD writes one, as
// different texts would come out alike.
type strict struct {
	transform.Transformer
	name string
}

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	if at := bytes.Index(dst[:written], []byte(replacement)); at >= 0 {
		return at, read, fmt.Errorf("it has bytes that are not %s; is --encoding right?", s.name)
	}
	return written, read, err
}

// A spelling is a character of up to three bytes in UTF-8, below their count. A table of
// them spares a branch that text in another script would mispredict at every word.
type spelling uint32

func spellingOf(r rune) spelling {
	var text [utf8.UTFMax]byte
	size := utf8.EncodeRune(text[:], r)
	return spelling(binary.LittleEndian.Uint32(text[:])) | spelling(size)<<24
}

// put writes four bytes at dst[at], and returns the end of the character.
func (s spelling) put(dst []byte, at int) int {
	binary.LittleEndian.PutUint32(dst[at:at+4], uint32(s))
	return at + int(s>>24)
}

// singleByte decodes a superset of ASCII by a table, and ASCII eight bytes at a
// time, so that one thread keeps the others supplied.
type singleByte struct {
	transform.NopResetter
	spellings [256]spelling
}

func newSingleByte(table *charmap.Charmap) *singleByte {
	s := new(singleByte)
	for c := range s.spellings {
		s.spellings[c] = spellingOf(table.DecodeByte(byte(c)))
	}
	return s
}

func (s *singleByte) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < 8*utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		some := src[read:min(read+8, len(src))]
		read += len(some)
		if w := word.Load(word.String(some)); w&word.Highs == 0 {
			binary.LittleEndian.PutUint64(dst[written:], w)
			written += len(some)
			continue
		}
		for _, c := range some {
			written = s.spellings[c].put(dst, written)
		}
	}
	return written, read, nil
}
