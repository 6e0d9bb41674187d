package pattern

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecoderGivesEachCharacterItsColumn(t *testing.T) {
	// These need more columns and rows than an entry can name.
	var crowded strings.Builder
	for r := rune(0x4e00); r < 0x9f00; r += 65 {
		fmt.Fprintf(&crowded, "%c", r)
	}
	for source, complete := range map[string]bool{`a`: true, `\p{Lu}\p{Ll}|\pN`: true, `[\x{800}-\x{83f}\x{e000}]`: true, crowded.String(): false} {
		p, _ := compile(source, 0)
		walk := func(s string) (entry uint16) {
			for _, c := range []byte(s) {
				if entry = p.alphabet.decoder[entry&rowMask|uint16(c)]; uint8(entry) != partColumn {
					break
				}
			}
			return entry
		}
		for r := range rune(1 << 16) {
			if got := walk(string(r)); utf8.ValidRune(r) && int32(got) != p.alphabet.column(r) && (complete || got != wideColumn) {
				t.Fatalf("%.20q: %U has the entry %#x, but the column %d", source, r, got, p.alphabet.column(r))
			}
		}
		for _, s := range []string{"\x80", "\xc0\x80", "\xc3a", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xe4\xb8\xc3", "😀"} {
			if got := walk(s); got != wideColumn {
				t.Errorf("%.20q: %q has the entry %#x", source, s, got)
			}
		}
	}
}
