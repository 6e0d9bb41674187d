package words

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func keysOf(text []byte) (keys []Key) {
	for s, more := NewScanner(text), true; more; {
		keys, more = s.Next(keys)
	}
	return keys
}

// FuzzNeeded checks that a text has every key that is asked for a phrase in it.
func FuzzNeeded(f *testing.F) {
	f.Add([]byte("x 1.198.18.0.7.5 Connection_Refused é/a"))
	f.Add([]byte(strings.Repeat("a", 60) + " across64 10.0.0.1"))
	f.Fuzz(func(t *testing.T, text []byte) {
		text = Lower(nil, text[:min(len(text), 100)])
		for shift := 0; shift < 600; shift += 149 {
			keys := keysOf(append(bytes.Repeat([]byte{' '}, shift), text...))
			for from := range text {
				for to := from + 1; to <= len(text) && (from == 0 || !IsPart(text[from-1])); to++ {
					for _, r := range Needed(text[from:to], to < len(text) && IsPart(text[to])) {
						if !slices.ContainsFunc(keys, func(k Key) bool { return r.First <= k && k <= r.Last }) {
							t.Fatalf("%q lacks %x for %q", text, r, text[from:to])
						}
					}
				}
			}
		}
	})
}

func TestEveryByteIsClassedAsGrepDoes(t *testing.T) {
	for c := range 256 {
		text, lower := bytes.Repeat([]byte{byte(c)}, 9), byte(c)
		if 'A' <= c && c <= 'Z' {
			lower += 'a' - 'A'
		}
		part := strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789_", lower) >= 0
		if text = Lower(nil, text); bytes.Count(text, []byte{lower}) != 9 || IsPart(byte(c)) != part || (len(keysOf(text)) == 1) != part {
			t.Errorf("byte %#x", c)
		}
	}
}

func TestTheDocumentedEntry(t *testing.T) {
	var got []byte
	w := PageWriter{Emit: func(_ Key, page []byte) error { got = page; return nil }}
	_ = w.Add(keysOf([]byte("gate"))[0], []uint16{1})
	_ = w.Add(keysOf([]byte("get"))[0], []uint16{2, 2, 7})
	if _ = w.Flush(); string(got) != "\x04gate\x01\x01"+"\x12et\x02\x02\x05" {
		t.Errorf("got %x", got)
	}
}
