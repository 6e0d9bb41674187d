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
	field, char, letters, err := cutObsoletePosition(text)
	if !signed || err != nil {
		return "", 0, nil
	}
	// These positions count what is passed over, and those of -k count from 1.
	spec = fmt.Sprintf("%d.%d%s", field+1, char+1, letters)
	if len(words) < 2 || len(words[1]) < 2 || words[1][0] != '-' || !word.IsDigit(words[1][1]) {
		return spec, 1, nil
	}
	field, char, letters, err = cutObsoletePosition(words[1][1:])
	if err != nil {
		return "", 0, fmt.Errorf("invalid key %s: %w; write it as in +1n -2", hint.Value(words[0]+" "+words[1]), err)
	}
	if char > 0 || field == 0 {
		field++
	}
	return fmt.Sprintf("%s,%d.%d%s", spec, field, char, letters), 2, nil
}

func cutObsoletePosition(text string) (field, char int, letters string, err error) {
	if field, text, err = cutCount(text, "field", 0); err != nil {
		return 0, 0, "", err
	}
	if rest, dotted := strings.CutPrefix(text, "."); dotted {
		if char, text, err = cutCount(rest, "character", 0); err != nil {
			return 0, 0, "", err
		}
	}
	return field, char, text, new(key).setLetters(new(position), text)
}
