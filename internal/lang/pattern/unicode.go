package pattern

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"mrx/internal/base/word"
)

var wideEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\\])(\\\\)*\\([pP]|x[89a-fA-F]|x\{0*([89a-fA-F]|[1-9a-fA-F][0-9a-fA-F])[0-9a-fA-F]+\})`)
})

// NamesUnicode reports whether a regular expression has characters beyond ASCII,
// or escapes for them. It would miss those in text of another encoding.
func NamesUnicode(source string) bool {
	return !word.IsASCII(source) && utf8.ValidString(source) || strings.Contains(source, `\`) && wideEscape().MatchString(source)
}
