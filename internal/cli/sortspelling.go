package cli

import (
	"slices"
	"strings"

	"mrx/internal/value/gnusort"
)

// gnuLongFlags are all of GNU sort's. Those that mrx lacks are here so that an
// abbreviation never means something else than it does there.
const gnuLongFlags = `batch-size buffer-size check compress-program debug dictionary-order field-separator files0-from
	general-numeric-sort help human-numeric-sort ignore-case ignore-leading-blanks ignore-nonprinting key merge month-sort
	numeric-sort output parallel random-sort random-source reverse sort stable temporary-directory unique version
	version-sort zero-terminated`

// respellGNU rewrites the words that GNU sort reads otherwise than pflag does:
// a long flag may be cut short, the value in -t=x is "=x", and +1 -2 is a key.
func (f *flagSet) respellGNU(args []string) (words []string, _ error) {
	isValue := false
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case !isValue && strings.HasPrefix(word, "+"):
			key, used, err := gnusort.ObsoleteKey(args[i:])
			if err != nil {
				return nil, err
			}
			if used > 0 {
				word, i = "--key="+key, i+used-1
			}
			words = append(words, word)
		case isValue || !strings.HasPrefix(word, "-"):
			words, isValue = append(words, word), false
		case word == "--":
			return append(words, args[i:]...), nil
		case strings.HasPrefix(word, "--"):
			given, _, hasValue := strings.Cut(word[2:], "=")
			name := f.inFull(given)
			flag := f.Lookup(name)
			words, isValue = append(words, "--"+name+word[2+len(given):]), flag != nil && flag.NoOptDefVal == "" && !hasValue
		default:
			end := f.valueStart(word)
			isValue = end == len(word)
			if end < 0 || isValue {
				words = append(words, word)
			} else {
				words = append(words, word[:end], word[end:])
			}
		}
	}
	return words, nil
}

// inFull returns the one long flag of GNU sort that name abbreviates, or else name.
func (f *flagSet) inFull(name string) string {
	fitting := slices.DeleteFunc(strings.Fields(gnuLongFlags), func(long string) bool { return !strings.HasPrefix(long, name) })
	if len(fitting) != 1 || f.Lookup(name) != nil {
		return name
	}
	return fitting[0]
}

// valueStart returns the end of the first of a word's letters that takes a value, or -1.
func (f *flagSet) valueStart(word string) int {
	for i := 1; i < len(word); i++ {
		flag := f.ShorthandLookup(word[i : i+1])
		if flag == nil {
			break
		}
		if flag.NoOptDefVal == "" {
			return i + 1
		}
	}
	return -1
}
