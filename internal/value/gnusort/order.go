// Package gnusort orders lines exactly as GNU sort 9.1 does under LC_ALL=C,
// except that -h also knows the units R and Q of later releases.
//
// Rather than compare two lines, it turns each into a key whose bytes compare
// the same way, which a radix sort can use. No key is a prefix of another.
package gnusort

import (
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/value/sortkey"
	"mrx/internal/value/timestamp"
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
	salt       Salt

	arena    []byte
	results  []string
	slots    [][integerRoom]byte // for the keys of plain lines
	plain    []bool              // see PlainLines
	filtered []byte              // a key's text after -d, -f and -i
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
	o := &Order{separator: separator, lineEnd: '\n', unique: options.Unique, reverse: global.reverse, salt: options.Salt}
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
// the next call. A large key of more than longest bytes may give a *memory.ShortError.
func (o *Order) Keys(lines []string, longest int) (_ []string, err error) {
	clear(o.results)
	if o.HasPlainLines() {
		return o.integerKeys(lines), nil
	}
	arena, results := emptied(o.arena), o.results[:0]
	for _, line := range lines {
		grown, whole := o.appendKey(arena, line, o.keys, keysAtOnce)
		if !whole {
			if len(results) > 0 {
				break
			}
			if grown, err = o.largeKey(grown, line, longest); err != nil {
				return nil, err
			}
		}
		arena, results = grown, append(results, word.String(grown[len(arena):]))
	}
	o.arena, o.results = arena, results
	return results, nil
}

// largeKey makes a key in buffer, or in one of just its size. It is measured
// first, since growing to that size would leave much garbage.
func (o *Order) largeKey(buffer []byte, line string, longest int) ([]byte, error) {
	size := 0
	for one := range slices.Chunk(o.keys, 1) {
		buffer, _ = o.appendKey(buffer[:0], line, one, 0)
		size += len(buffer)
	}
	if size > longest {
		return nil, &memory.ShortError{What: "a line's sort key", Need: memory.Size(size)}
	}
	key, _ := o.appendKey(slices.Grow(buffer[:0], size), line, o.keys, size)
	return key, nil
}

// emptied returns a buffer to use again, unless it is better freed.
func emptied(buffer []byte) []byte {
	if cap(buffer) > largestKept && len(buffer) < cap(buffer)/4 {
		return nil
	}
	return buffer[:0]
}

// appendKey gives up if dst has more than stop bytes before one of the keys.
func (o *Order) appendKey(dst []byte, line string, keys []key, stop int) (_ []byte, whole bool) {
	for i := range keys {
		k, start := &keys[i], len(dst)
		if start > stop {
			return dst, false
		}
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
			month, _ := timestamp.NameStarting(text[skipBlanks(text, 0):])
			dst = append(dst, byte(month))
		case k.random:
			dst = o.appendRandom(dst, text)
		case k.version:
			dst = appendVersion(dst, text)
		default:
			dst = sortkey.AppendBytes(dst, text)
		}
		if k.reverse {
			sortkey.Invert(dst[start:])
		}
	}
	return dst, true
}
