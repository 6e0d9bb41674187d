package gnusort

import (
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
)

// ObsoleteKey reads a key written +POS [-POS] at the front of words. It returns
// the argument of -k that means the same, and how many words it stands for: none
// if the first is no +POS, which then names a file.
func ObsoleteKey(words []string) (spec string, used int, _ error) {
	text, signed := strings.CutPrefix(words[0], "+")
	var k key
	letters, err := k.parsePosition(&k.start, text, 0, 0)
	if !signed || err != nil {
		return "", 0, nil
	}
	// These positions count what is passed over, and those of -k count from 1.
	spec = fmt.Sprintf("%d.%d%s", k.start.field+1, k.start.char+1, letters)
	if len(words) < 2 || len(words[1]) < 2 || words[1][0] != '-' || !word.IsDigit(words[1][1]) {
		return spec, 1, nil
	}
	if letters, err = k.parsePosition(&k.end, words[1][1:], 0, 0); err != nil {
		return "", 0, fmt.Errorf("invalid key %s: %w; write it as in +1n -2", hint.Value(words[0]+" "+words[1]), err)
	}
	if k.end.char > 0 || k.end.field == 0 {
		k.end.field++
	}
	return fmt.Sprintf("%s,%d.%d%s", spec, k.end.field, k.end.char, letters), 2, nil
}
