package column

import (
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/word"
)

func TestCopiesOutliveTheirOriginals(t *testing.T) {
	var arena Arena
	var copies, want []string
	for batch := range 40 {
		source := []byte(strings.Repeat("0123456789abcdefg", 3))
		for n := range batch {
			copies, want = append(copies, word.String(source[n%7:][:n])), append(want, string(source[n%7:][:n]))
		}
		arena.CopyAll(copies[len(copies)-batch:])
		clear(source)
	}
	if !slices.Equal(copies, want) || arena.Size() != len(strings.Join(want, "")) {
		t.Errorf("got %d bytes, as %.60q", arena.Size(), copies)
	}
}
