package unpack

import (
	"bytes"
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
	case startsWith(head, "\xff\xfe"), startsWith(head, "\xfe\xff"):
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
		decoder = singleByte{Charmap: table}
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

// singleByte decodes a superset of ASCII eight bytes at a time where it can, so
// that one thread keeps the others supplied.
type singleByte struct {
	transform.NopResetter
	*charmap.Charmap
}

func (s singleByte) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	const highBits = 0x8080808080808080
	for text := word.String(src); read < len(text); read++ {
		plain, end := read, min(len(text), read+len(dst)-written)
		for plain+8 <= end && word.Load(text[plain:plain+8])&highBits == 0 {
			plain += 8
		}
		for plain < end && text[plain] < utf8.RuneSelf {
			plain++
		}
		written += copy(dst[written:], text[read:plain])
		if read = plain; read == len(text) {
			break
		}
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], s.DecodeByte(text[read]))
	}
	return written, read, nil
}
