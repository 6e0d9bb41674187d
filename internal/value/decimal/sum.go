package decimal

import (
	"math/big"
	"math/bits"

	"mrx/internal/base/word"
)

// Sum adds up and counts numbers exactly in 128 bits. It holds no pointers, and
// its zero value is empty. What does not fit is counted and handed back as
// excess, which is otherwise missing, for the caller to keep in a WideSum.
type Sum struct {
	value int128
	tally uint64 // count<<scaleBits | scale
}

const (
	scaleBits = 8
	scaleMask = 1<<scaleBits - 1
	countOne  = 1 << scaleBits
)

// Count is how many numbers were added.
func (s *Sum) Count() uint64 { return s.tally >> scaleBits }

func (s *Sum) scale() int { return int(s.tally & scaleMask) }

// Total is the sum, which is missing if nothing was added.
func (s *Sum) Total() Num {
	if s.tally < countOne {
		return Num{}
	}
	return s.value.num(s.scale())
}

// Add adds n, which is the total of count numbers, unless it is missing.
func (s *Sum) Add(n Num, count uint64) (excess Num) {
	if n.Missing() {
		return Num{}
	}
	s.tally += count << scaleBits
	if n.form == formSmall && s.add(widen(n.coef), int(n.scale)) {
		return Num{}
	}
	return n
}

// AddSquare adds n * n, and reports whether it fitted. n must not be missing.
func (s *Sum) AddSquare(n Num) bool {
	s.tally += countOne
	hi, lo := bits.Mul64(magnitude(n.coef), magnitude(n.coef))
	return n.form == formSmall && s.add(int128{lo, int64(hi)}, 2*int(n.scale))
}

// add reports whether value / 10^scale fitted. If not, the total is unchanged.
func (s *Sum) add(value int128, scale int) bool {
	total, ok := s.value, true
	switch own := s.scale(); {
	case scale > scaleMask:
		return false
	case scale > own:
		total, ok = total.scaleUp(scale - own)
	case scale < own:
		value, ok = value.scaleUp(own - scale)
		scale = own
	}
	if !ok || !total.roomy() || !value.roomy() {
		return false
	}
	s.value, s.tally = total.add(value), s.tally&^scaleMask|uint64(scale)
	return true
}

// scalable is, for each power of ten, a coefficient that can be multiplied by it.
var scalable = [19]uint64{9e18, 9e17, 9e16, 9e15, 9e14, 9e13, 9e12, 9e11, 9e10, 9e9, 9e8, 9e7, 9e6, 9e5, 9e4, 9e3, 9e2, 9e1, 9}

// AddEach adds each value to the sum of its group, and hands overflow any excess.
func AddEach(sums []Sum, groups []uint32, values []Num, overflow func(group uint32, excess Num)) {
	for i := 0; ; i++ {
		if i += addRun(sums, groups[i:], values[i:len(groups)]); i == len(groups) {
			return
		}
		if excess := sums[groups[i]].Add(values[i], 1); !excess.Missing() {
			overflow(groups[i], excess)
		}
	}
}

// addRunPortable adds values until one needs a call, and returns how many it added.
func addRunPortable(sums []Sum, groups []uint32, values []Num) int {
	values = values[:len(groups)]
	for i, group := range groups {
		s, n := &sums[group], &values[i]
		coef, tally := n.coef, s.tally
		if tally == 0 && n.scale <= scaleMask {
			tally = uint64(n.scale)
		}
		places := tally&scaleMask - uint64(n.scale)
		if n.form != formSmall || places > 18 || magnitude(coef) > scalable[places] {
			return i
		}
		s.value, s.tally = s.value.add(widen(coef*int64(pow10[places]))), tally+countOne
	}
	return len(groups)
}

// AddSquares adds the square of each value to the sum of its group, and hands
// overflow the values whose squares do not fit.
func AddSquares(sums []Sum, groups []uint32, values []Num, overflow func(group uint32, value Num)) {
	for i := 0; ; i++ {
		if i += addSquareRun(sums, groups[i:], values[i:]); i == len(groups) {
			return
		}
		if !values[i].Missing() && !sums[groups[i]].AddSquare(values[i]) {
			overflow(groups[i], values[i])
		}
	}
}

// addSquareRun is addRun for squares.
func addSquareRun(sums []Sum, groups []uint32, values []Num) int {
	values = values[:len(groups)]
	for i, group := range groups {
		s, n := &sums[group], &values[i]
		places := s.tally&scaleMask - 2*uint64(n.scale)
		if n.form != formSmall || places > 18 || magnitude(n.coef) > scalable[places] {
			return i
		}
		hi, lo := bits.Mul64(magnitude(n.coef), magnitude(n.coef)*pow10[places])
		if (hi|uint64(s.value.hi))>>60 != 0 {
			return i
		}
		s.value, s.tally = s.value.add(int128{lo, int64(hi)}), s.tally+countOne
	}
	return len(groups)
}

// AppendEncoded appends the total, without the count, in a form that Decode reads.
func (s *Sum) AppendEncoded(dst []byte) []byte {
	if s.value.narrow() {
		return s.Total().AppendEncoded(dst)
	}
	return appendInt128(dst, s.value, s.scale())
}

// AddEncoded is Add for the encoded number at the front of encoded.
func (s *Sum) AddEncoded(encoded string, count uint64) (excess Num, rest string) {
	if encoded[0] == tagInt128 {
		value, scale, rest := decodeInt128(encoded)
		s.tally += count << scaleBits
		if s.add(value, scale) {
			return Num{}, rest
		}
		return value.num(scale), rest
	}
	n, rest := Decode(encoded)
	if s.tally == 0 && n.scale <= scaleMask {
		s.tally = uint64(n.scale)
	}
	if places := s.tally&scaleMask - uint64(n.scale); n.form == formSmall && places <= 18 && magnitude(n.coef) <= scalable[places] {
		s.value, s.tally = s.value.add(widen(n.coef*int64(pow10[places]))), s.tally+count<<scaleBits
		return Num{}, rest
	}
	return s.Add(n, count), rest
}

// AddEncodedRun is AddEncoded with a count of one, for as long as each number is short
// and has the scale of its sum. It advances the texts past those, and returns how many.
//
//go:noinline
func AddEncodedRun(sums []Sum, groups []uint32, encoded []string) int {
	encoded = encoded[:len(groups)]
	for i, group := range groups {
		s, text := &sums[group], encoded[i]
		tag := uint64(text[0])
		coef, scale, size := int64(tag-tagTiny), uint64(0), 1
		if tag < tagTiny {
			if size = int(2 + tag%8); tag < tagShort || size > 8 {
				return i
			}
			zigzag := word.Load(text) << ((64 - 8*size) & 63) >> ((72 - 8*size) & 63)
			coef, scale = int64(zigzag>>1)^-int64(zigzag&1), (tag-tagShort)/8
		}
		tally := s.tally
		if tally == 0 {
			tally = scale
		}
		if tally&scaleMask != scale {
			return i
		}
		s.value, s.tally, encoded[i] = s.value.add(widen(coef)), tally+countOne, text[size:]
	}
	return len(groups)
}

// WideSum adds up numbers of any size in place. Its zero value is zero.
type WideSum struct {
	total, term, factor big.Int
	scale               int
}

// Add adds n, settled. It must not be missing.
func (s *WideSum) Add(n Num) { s.add(s.load(n)) }

// AddSquare adds the square of n, settled. It must not be missing.
func (s *WideSum) AddSquare(n Num) {
	scale := s.load(n)
	s.term.Mul(s.factor.Set(&s.term), &s.factor)
	s.add(2 * scale)
}

func (s *WideSum) load(n Num) (scale int) {
	if n = n.Settle(); n.form == formWide {
		s.term.Set(n.wide.coef)
	} else {
		s.term.SetInt64(n.coef)
	}
	return int(n.scale)
}

// add adds term / 10^scale.
func (s *WideSum) add(scale int) {
	coarser := &s.term
	if scale > s.scale {
		coarser, scale, s.scale = &s.total, s.scale, scale
	}
	for places := s.scale - scale; places > 0; places -= 19 {
		coarser.Mul(coarser, s.factor.SetUint64(pow10[min(places, 19)]))
	}
	s.total.Add(&s.total, &s.term)
}

// Total is the sum.
func (s *WideSum) Total() Num { return fromBig(new(big.Int).Set(&s.total), nil, s.scale) }

// Heap is about how many bytes s takes.
func (s *WideSum) Heap() int {
	return 112 + bits.UintSize/8*(cap(s.total.Bits())+cap(s.term.Bits())+cap(s.factor.Bits()))
}
