package gnusort

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mrx/internal/base/hint"
)

// Options are sort's ordering flags, as the user wrote them.
type Options struct {
	Keys      []string // each -k
	Tab       string   // -t; empty if fields are cut at blanks
	Flags     string   // the global letters, out of bdfghiMnRrV
	Stable    bool     // -s
	Unique    bool     // -u
	ZeroEnded bool     // -z
	Salt      Salt     // of -R
}

// farthest stands for any field or character beyond it. Sums of it cannot overflow.
const farthest = math.MaxInt / 4

// A position is one end of a key. It counts from 1.
type position struct {
	field, char int // at the end, field 0 is the line's end and char 0 the field's
	skipBlanks  bool
}

// modifiers are the letters that say how a key compares, apart from b.
type modifiers struct {
	dictionary, printable, fold             bool // d, i, f
	numeric, general, human, month, version bool // n, g, h, M, V
	random, reverse                         bool // R, r
}

// A key is a stretch of each line and the way to compare it.
type key struct {
	start, end position
	modifiers
	filter *filter
}

// parseKey reads the argument of -k: F[.C][LETTERS][,F[.C][LETTERS]].
func parseKey(spec string) (key, error) {
	var k key
	start, end, bounded := strings.Cut(spec, ",")
	_, err := k.parsePosition(&k.start, start, 1, 1)
	if err == nil && bounded {
		_, err = k.parsePosition(&k.end, end, 1, 0)
	}
	if err != nil {
		return key{}, fmt.Errorf("invalid key %s: %w; write it as in -k2,2n or -k1.3,1.5", hint.Value(spec), err)
	}
	return k, nil
}

// parsePosition reads F[.C][LETTERS] into p and k, and returns the letters.
func (k *key) parsePosition(p *position, text string, leastField, leastChar int) (letters string, err error) {
	if p.field, text, err = cutCount(text, "field", leastField); err != nil {
		return "", err
	}
	p.char = leastChar
	if rest, dotted := strings.CutPrefix(text, "."); dotted {
		if p.char, text, err = cutCount(rest, "character", leastChar); err != nil {
			return "", err
		}
	}
	return text, k.setLetters(p, text)
}

// cutCount takes a number from the front of text, spelled as C's strtoul allows.
func cutCount(text, what string, least int) (count int, rest string, err error) {
	digits, rest := cutDigits(strings.TrimPrefix(strings.TrimLeft(text, whiteSpace), "+"))
	if digits == "" {
		return 0, "", fmt.Errorf("a %s number is missing", what)
	}
	count, _ = strconv.Atoi(digits) // too large a number gives the largest int
	if count < least {
		return 0, "", fmt.Errorf("the %s number is zero, but they count from 1", what)
	}
	return min(count, farthest), rest, nil
}

// setLetters applies the letters written after the position p.
func (k *key) setLetters(p *position, letters string) error {
	flags := map[rune]*bool{
		'b': &p.skipBlanks, 'd': &k.dictionary, 'f': &k.fold, 'g': &k.general, 'h': &k.human,
		'i': &k.printable, 'M': &k.month, 'n': &k.numeric, 'R': &k.random, 'r': &k.reverse, 'V': &k.version,
	}
	for _, letter := range letters {
		if flags[letter] == nil {
			return fmt.Errorf("%q is none of the ordering letters bdfghiMnRrV", letter)
		}
		*flags[letter] = true
	}
	return nil
}

func (k *key) wholeLine() bool { return k.end.field == 0 && k.start == position{field: 1, char: 1} }

// hasLetters reports whether the key is more than two positions.
func (k *key) hasLetters() bool {
	return k.modifiers != modifiers{} || k.start.skipBlanks || k.end.skipBlanks
}

// inherit gives the global letters to a key with none. One letter of its own,
// even b or r, shuts out them all.
func (k *key) inherit(global *key) {
	if !k.hasLetters() {
		k.modifiers = global.modifiers
		k.start.skipBlanks, k.end.skipBlanks = global.start.skipBlanks, global.start.skipBlanks
	}
}

// check refuses two ways of comparing in one key.
func (m modifiers) check() error {
	var ways []string
	add := func(given bool, flag string) {
		if given {
			ways = append(ways, flag)
		}
	}
	// These four go together, so the first speaks for them all.
	add(m.dictionary, "-d")
	add(m.printable && len(ways) == 0, "-i")
	add(m.version && len(ways) == 0, "-V")
	add(m.random && len(ways) == 0, "-R")
	add(m.general, "-g")
	add(m.human, "-h")
	add(m.month, "-M")
	add(m.numeric, "-n")
	if len(ways) > 1 {
		return fmt.Errorf("the options %s are incompatible; give a key only one of them", strings.Join(ways, " and "))
	}
	return nil
}

// parseTab reads the argument of -t.
func parseTab(text string) (separator, error) {
	switch {
	case text == "":
		return separator{blanks: true}, nil
	case text == `\0`:
		return separator{tab: 0}, nil
	case len(text) == 1:
		return separator{tab: text[0]}, nil
	}
	return separator{}, fmt.Errorf(`-t takes one byte, not %s; in most shells a tab is $'\t'`, hint.Value(text))
}
