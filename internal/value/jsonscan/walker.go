package jsonscan

import (
	"math/bits"
	"unsafe"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

const (
	// mostWalked is how many nodes a walker can tell apart, and how deep it goes.
	mostWalked = 64
	// longestWalked bounds the lines, and so the marks.
	longestWalked = 16 << 10
	// reach is how many marks one load gives.
	reach   = 56
	keyBits = 7
)

// A walker reads objects whose keys come in any order. What slows the scanner on
// those is branches on each key and each kind of value, so it takes neither: it
// finds their ends in lists of marks, and looks every key up in a perfect hash table.
// It vouches only for usual lines, and leaves the rest to the scanner.
type walker struct {
	stops, nonDigits [longestWalked/8 + 16]byte

	keys       [1 << keyBits]walkedKey
	multiplier uint64
	// Nodes are numbered from 1, the root. All other places are 0.
	nodes  []*node
	places [][]uint8 // for each path, as in Picker

	seen         uint64 // a bit for each node of the latest line
	starts, ends [mostWalked]int32
}

// A walkedKey is a node, by its key's first sixteen bytes, its length and its parent.
type walkedKey struct {
	low, high uint64
	shape     uint32
	id        uint32
}

func keyShape(parent uint32, length int) uint32 { return uint32(length)<<8 | parent }

func (w *walker) slot(low, high uint64, shape uint32) *walkedKey {
	return &w.keys[(low+bits.RotateLeft64(high, 29)+uint64(shape)<<20)*w.multiplier>>(64-keyBits)]
}

// newWalker returns nil if the paths do not suit one.
func newWalker(root *node, places [][]*node) *walker {
	nodes, ids := []*node{nil, root}, map[*node]uint8{root: 1}
	for i := 1; i < len(nodes); i++ {
		if len(nodes[i].elements) > 0 || len(nodes)+len(nodes[i].members) > mostWalked {
			return nil
		}
		for _, member := range nodes[i].members {
			ids[member], nodes = uint8(len(nodes)), append(nodes, member)
		}
	}
	w := &walker{nodes: nodes, places: make([][]uint8, len(places))}
	for i, candidates := range places {
		for _, n := range candidates {
			w.places[i] = append(w.places[i], ids[n])
		}
	}
	const golden, tries = 0x9e3779b97f4a7c15, 200
	w.multiplier = 1
	for range tries {
		w.multiplier *= golden
		if w.fill(ids) {
			return w
		}
	}
	return nil
}

// fill reports whether each node has got a slot of its own.
func (w *walker) fill(ids map[*node]uint8) bool {
	clear(w.keys[:])
	for _, n := range w.nodes[2:] {
		low, high := word.LoadPair(n.key)
		key := walkedKey{low, high, keyShape(uint32(ids[n.parent]), len(n.key)), uint32(ids[n])}
		slot := w.slot(low, high, key.shape)
		if slot.id != 0 {
			return false
		}
		*slot = key
	}
	return true
}

// run counts the unmarked bytes from i, which is at most a little beyond the line, up to reach.
func run(marks *[longestWalked/8 + 16]byte, i int) int {
	return bits.TrailingZeros64(*(*uint64)(unsafe.Add(unsafe.Pointer(marks), i>>3))>>(i&7) | 1<<reach)
}

// peek is s[i], where i may be up to overread beyond its end.
//
//go:nocheckptr
func peek(s string, i int) byte { return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i)) }

// allIfZero has all bits set if x is 0, and else none.
func allIfZero(x uint64) int { return int(int64(^x&(x-1)) >> 63) }

// walk reports whether s is surely a valid object, in which no wanted key comes twice.
// Positions may run a few bytes past its end, but a line that is accepted ends exactly.
//
//go:nocheckptr
//go:norace
func (w *walker) walk(s string) bool {
	if len(s) > longestWalked || !canOverread(s) || s[0] != '{' {
		return false
	}
	simd.MarkJSON(w.stops[:], w.nonDigits[:], s)
	var outer [mostWalked]uint8 // the nodes of what is open, each above a bit that marks an array
	var twice uint64
	depth, parent, inArray, i := 0, uint32(1), false, 1
	w.seen = 0
	for i < len(s) {
		if peek(s, i) == ' ' {
			i++
		}
		id := uint32(0)
		if !inArray {
			length := run(&w.stops, i+1)
			end := i + 1 + length
			if end >= len(s) || peek(s, i) != '"' || peek(s, end) != '"' || peek(s, end+1) != ':' {
				return false
			}
			lowMask, highMask := word.Masks(min(length, 16))
			low, high, shape := load(s, i+1)&lowMask, load(s, i+9)&highMask, keyShape(parent, length)
			key := w.slot(low, high, shape)
			id = key.id & uint32(allIfZero(key.low^low|(key.high^high)|uint64(key.shape^shape)))
			if length > 16 && id != 0 && w.nodes[id].key != s[i+1:end] {
				id = 0
			}
			twice, w.seen = twice|w.seen&(1<<(id%mostWalked)), w.seen|1<<(id%mostWalked)
			if i = end + 2; peek(s, i) == ' ' {
				i++
			}
		}

		// A plain string or a whole number, which a comma or a bracket follows.
		first, start := peek(s, i), i
		w.starts[id%mostWalked] = int32(i)
		isString, digits := allIfZero(uint64(first^'"')), run(&w.nonDigits, i)
		i += digits&^isString | (run(&w.stops, i+1)+2)&isString
		last := peek(s, min(i, len(s))-1)
		goodNumber := ^allIfZero(uint64(digits)) & (^allIfZero(uint64(first^'0')) | allIfZero(uint64(digits^1)))
		if good := goodNumber | isString&allIfZero(uint64(last^'"')); good == 0 || i >= len(s) || i-start >= reach || peek(s, i) == '.' {
			switch i = start; {
			case i >= len(s)-1:
				return false
			case first|0x20 != '{':
				if i = skipScalar(s, i); i < 0 {
					return false
				}
			case peek(s, i+1) == first+'}'-'{':
				i += 2
			case depth == mostWalked:
				return false
			default:
				outer[depth%mostWalked] = uint8(parent << 1)
				if inArray {
					outer[depth%mostWalked]++
				}
				depth, parent, inArray, i = depth+1, id, first == '[', i+1
				continue
			}
		}

		w.ends[id%mostWalked] = int32(i)
		for ; peek(s, i) != ','; depth-- {
			if c := peek(s, i); i >= len(s) || c|0x20 != '}' || (c == ']') != inArray {
				return false
			}
			if i++; depth == 0 {
				return i == len(s) && twice&^1 == 0
			}
			w.ends[parent%mostWalked] = int32(i)
			parent, inArray = uint32(outer[(depth-1)%mostWalked]>>1), outer[(depth-1)%mostWalked]&1 == 1
		}
		i++
	}
	return false
}

// value is the source of a path's value in the line just walked, or "".
func (w *walker) value(s string, path int) string {
	for _, id := range w.places[path] {
		if w.seen>>id&1 == 1 {
			return s[w.starts[id]:w.ends[id]]
		}
	}
	return ""
}
