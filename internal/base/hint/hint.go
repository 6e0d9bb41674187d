// Package hint words the parts of a message that come from users' data.
package hint

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"mrx/internal/base/word"
)

const longestShown = 60

// Value quotes data for a message: cut short, and with control characters
// escaped. The result does not refer to the memory of s.
func Value(s string) string {
	if len(s) > longestShown {
		return strconv.Quote(strings.ToValidUTF8(s[:longestShown], "")) + "..."
	}
	return strconv.Quote(s)
}

// Nearest returns the name most like the one given, or "" if none is near.
// Letter case aside, near is a slip in about every fourth letter, another
// ending, or else more around the word, as "Unit price (EUR)" has around "price".
func Nearest(given string, names []string) string {
	const shortestWord, shortestStem = 3, 4
	given = fold(given)
	letters := utf8.RuneCountInString(given)
	var nearest, longer string
	least := math.MaxInt
	for _, name := range names {
		folded := fold(name)
		n := slips(given, folded)
		if strings.HasPrefix(folded, given+" (") {
			n = 0 // Only the unit is left out, which is likelier than any slip.
		}
		if n < least && (n <= (letters+1)/4 || n == 2 && word.CommonPrefix(given, folded) >= shortestStem) {
			nearest, least = name, n
		}
		if letters >= shortestWord && holdsWord(folded, given) && (longer == "" || len(name) < len(longer)) {
			longer = name
		}
	}
	return cmp.Or(nearest, longer)
}

func fold(s string) string {
	return strings.ToLower(strings.TrimLeft(s[:min(len(s), longestShown)], "-"))
}

// slips is the edit distance, with one swap of neighbours as one slip.
func slips(a, b string) int {
	i := word.CommonPrefix(a, b)
	if len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// holdsWord reports whether part starts name, or a word in it.
func holdsWord(name, part string) bool {
	before, _, found := strings.Cut(name, part)
	last, _ := utf8.DecodeLastRuneInString(before)
	return found && !unicode.IsLetter(last)
}

// DidYouMean offers a near name, if there is one, as the end of a message.
func DidYouMean(given string, names []string) string {
	if nearest := Nearest(given, names); nearest != "" {
		return "; did you mean " + Value(nearest) + "?"
	}
	return ""
}
