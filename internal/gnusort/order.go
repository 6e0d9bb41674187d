// Package gnusort orders lines exactly as GNU sort 9.1 does under LC_ALL=C.
//
// Rather than compare two lines, it turns each into a key whose bytes compare
// the same way, which a radix sort can use. No key is a prefix of another.
package gnusort

import (
	"slices"

	"mrx/internal/memory"
	"mrx/internal/sortkey"
	"mrx/internal/word"
)

const (
	// largestKept is the most buffer that outlives the long line it grew for.
	largestKept = 1 << 20
	// keysAtOnce is the size of keys after which Keys takes no further line.
	keysAtOnce = 192 << 10
)

// An Order is a compiled set of Options, for use on one goroutine.
type Order struct {
	keys       []key
	separator  separator
	lineEnd    byte
	unique     bool
	lastResort bool
	reverse    bool

	arena    []byte
	results  []string
	filtered []byte // a key's text after -d, -f and -i
}

// Compile checks the options. Its errors are the user's.
func Compile(options Options) (*Order, error) {
	separator, err := parseTab(options.Tab)
	if err != nil {
		return nil, err
	}
	global := key{start: position{field: 1, char: 1}}
	if err := global.setLetters(&global.start, options.Flags); err != nil {
		return nil, err
	}
	o := &Order{separator: separator, lineEnd: '\n', unique: options.Unique, reverse: global.reverse}
	if options.ZeroEnded {
		o.lineEnd = 0
	}
	for _, spec := range options.Keys {
		k, err := parseKey(spec)
		if err != nil {
			return nil, err
		}
		k.inherit(&global)
		o.keys = append(o.keys, k)
	}
	forward := global
	forward.reverse = false
	if len(o.keys) == 0 && forward.hasLetters() {
		o.keys = []key{global}
	}
	for i, k := range o.keys {
		if err := k.check(); err != nil {
			return nil, err
		}
		o.keys[i].filter = newFilter(k.modifiers)
	}
	o.lastResort = len(o.keys) == 0 || !options.Stable && !options.Unique
	return o, nil
}

// LastResort reports whether the bytes of the whole line decide between equal
// keys, and in which direction. They always do in an order without keys.
func (o *Order) LastResort() (use, reversed bool) { return o.lastResort, o.reverse }

// HasKeys reports whether anything is compared before the last resort.
func (o *Order) HasKeys() bool { return len(o.keys) > 0 }

// Keys returns the keys of the leading lines, given without their line ends: of
// one at least, and of all unless the keys are large. The result is valid until
// the next call. A key of more than longest bytes gives a *memory.ShortError.
func (o *Order) Keys(lines []string, longest int) ([]string, error) {
	clear(o.results)
	arena, results := emptied(o.arena), o.results[:0]
	for _, line := range lines {
		start, size := len(arena), 0
		if arena, size = o.appendKey(arena, line, longest); size > longest {
			return nil, longKey(size)
		}
		if results = append(results, word.String(arena[start:])); len(arena) > keysAtOnce {
			break
		}
	}
	o.arena, o.results = arena, results
	return results, nil
}

func longKey(size int) error {
	return &memory.ShortError{What: "a line's sort key", Need: memory.Size(size)}
}

// emptied returns a buffer to use again, unless it is better freed.
func emptied(buffer []byte) []byte {
	if cap(buffer) > largestKept && len(buffer) < cap(buffer)/4 {
		return nil
	}
	return buffer[:0]
}

// appendKey also returns the key's size. If that is over longest, what is
// appended is of no use.
func (o *Order) appendKey(dst []byte, line string, longest int) (_ []byte, size int) {
	// A large key is measured first, since growing to its size would leave much garbage.
	first, room := len(dst), max(keysAtOnce, cap(dst)-len(dst))
	for i := range o.keys {
		k, start := &o.keys[i], len(dst)
		text := line
		if !k.wholeLine() {
			text = o.separator.cut(line, k)
		}
		if k.filter != nil {
			o.filtered = k.filter.apply(emptied(o.filtered), text)
			text = word.String(o.filtered)
		}
		switch {
		case k.numeric:
			dst = appendNumber(dst, text)
		case k.human:
			dst = appendHuman(dst, text)
		case k.general:
			dst = appendGeneral(dst, text)
		case k.month:
			dst = append(dst, monthOf(text))
		case k.version:
			dst = appendVersion(dst, text)
		default:
			dst = sortkey.AppendBytes(dst, text)
		}
		if k.reverse {
			sortkey.Invert(dst[start:])
		}
		if size += len(dst) - start; size > room {
			dst = dst[:first]
		}
	}
	if size > room && size <= longest {
		return o.appendKey(slices.Grow(dst, size), line, longest)
	}
	return dst, size
}
