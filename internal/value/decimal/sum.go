package decimal

import (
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
	if coef, ok := n.coef128(); ok && s.add(coef, int(n.scale)) {
		return Num{}
	}
	return n
}

// AddProduct adds a * b, and reports whether it fitted. Neither may be missing.
func (s *Sum) AddProduct(a, b Num) bool {
	s.tally += countOne
	return a.form == formSmall && b.form == formSmall && s.add(product128(a.coef, b.coef), int(a.scale+b.scale))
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

// AddProductRun is addRun for the products of pairs.
func AddProductRun(sums []Sum, groups []uint32, left, right []Num) int {
	left, right = left[:len(groups)], right[:len(groups)]
	for i, group := range groups {
		s, a, b := &sums[group], &left[i], &right[i]
		places := s.tally&scaleMask - uint64(a.scale+b.scale)
		if a.form != formSmall || b.form != formSmall || places > 18 || magnitude(a.coef) > scalable[places] {
			return i
		}
		product := product128(a.coef*int64(pow10[places]), b.coef)
		if (magnitude(product.hi)|magnitude(s.value.hi))>>59 != 0 {
			return i
		}
		s.value, s.tally = s.value.add(product), s.tally+countOne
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
