package decimal

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// WideSum adds up numbers of any size in place. Its zero value is zero.
type WideSum struct {
	// near has a two's complement total, low word first, at nearScale. Squares and products of
	// float64s fit there, and spare math/big.
	near      [5]uint64
	nearScale int32
	finest    int32 // the greatest scale of a term in near
	far       *bigSum
}

// pow10Wide has the powers of ten that are roomy.
var pow10Wide = func() (powers [38]int128) {
	for i := range powers {
		powers[i], _ = widen(1).scaleUp(i)
	}
	return powers
}()

// Add adds n, settled. It must not be missing.
func (s *WideSum) Add(n Num) {
	n = n.Settle()
	if coef, ok := n.coef128(); !ok || !s.addNear(coef, int(n.scale)) {
		coef, _ := n.parts()
		s.addFar(coef, int(n.scale))
	}
}

// AddProduct adds the product of a and b, each settled. They must not be missing.
func (s *WideSum) AddProduct(a, b Num) {
	if a.form != formSmall || b.form != formSmall || !s.addNear(product128(a.coef, b.coef), int(a.scale+b.scale)) {
		s.Add(Mul(a.Settle(), b.Settle()))
	}
}

// AddWideProductRun adds each product to the sum of its group, until one has none or needs
// AddProduct, and returns how many it has passed. A pair with a missing number is left out.
func AddWideProductRun(sums []*WideSum, groups []uint32, left, right []Num) int {
	left, right = left[:len(groups)], right[:len(groups)]
	for i, group := range groups {
		a, b := &left[i], &right[i]
		if a.form != formSmall || b.form != formSmall {
			if a.Missing() || b.Missing() {
				continue
			}
			return i
		}
		scale := a.scale + b.scale
		if int(group) >= len(sums) || sums[group] == nil || scale > sums[group].nearScale || !sums[group].addNear(product128(a.coef, b.coef), int(scale)) {
			return i
		}
	}
	return len(groups)
}

func product128(a, b int64) int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int128{lo, int64(hi) - a>>63&b - b>>63&a}
}

// addNear reports whether it could add coef / 10^scale. A term has under 253 bits, so the total cannot overflow.
func (s *WideSum) addNear(coef int128, scale int) bool {
	if int32(scale) > s.nearScale {
		// Finer numbers are likely to follow.
		const ahead = 8
		if s.near != [5]uint64{} {
			s.addFar(s.nearTotal(), int(s.finest))
		}
		s.near, s.nearScale = [5]uint64{}, int32(scale)+ahead
	}
	places := int(s.nearScale) - scale
	if places >= len(pow10Wide) {
		return false
	}
	s.finest = max(s.finest, int32(scale))
	m, power, sign := coef.abs(), pow10Wide[places], uint64(coef.hi>>63)
	w1, w0 := bits.Mul64(m.lo, power.lo)
	w3, w2 := bits.Mul64(uint64(m.hi), uint64(power.hi))
	aHigh, aLow := bits.Mul64(m.lo, uint64(power.hi))
	bHigh, bLow := bits.Mul64(uint64(m.hi), power.lo)
	aLow, carry := bits.Add64(aLow, bLow, 0)
	aHigh, _ = bits.Add64(aHigh, bHigh, carry)
	w1, carry = bits.Add64(w1, aLow, 0)
	w2, carry = bits.Add64(w2, aHigh, carry)
	w3 += carry
	s.near[0], carry = bits.Add64(s.near[0], w0^sign, sign&1)
	s.near[1], carry = bits.Add64(s.near[1], w1^sign, carry)
	s.near[2], carry = bits.Add64(s.near[2], w2^sign, carry)
	s.near[3], carry = bits.Add64(s.near[3], w3^sign, carry)
	s.near[4], _ = bits.Add64(s.near[4], sign, carry)
	return true
}

// nearTotal is at the finest scale.
func (s *WideSum) nearTotal() *big.Int {
	var bytes [8 * len(s.near)]byte
	sign := uint64(int64(s.near[4]) >> 63)
	for i, w := range s.near {
		binary.BigEndian.PutUint64(bytes[len(bytes)-8-8*i:], w^sign)
	}
	total := new(big.Int).SetBytes(bytes[:])
	if sign != 0 {
		total.Not(total)
	}
	return total.Quo(total, bigPow10(int(s.nearScale-s.finest)))
}

// bigSum is total / 10^scale.
type bigSum struct {
	total, term, factor big.Int
	scale               int
}

func (s *WideSum) addFar(coef *big.Int, scale int) {
	if s.far == nil {
		s.far = new(bigSum)
	}
	far := s.far
	coarser := far.term.Set(coef)
	if scale > far.scale {
		coarser, scale, far.scale = &far.total, far.scale, scale
	}
	for places := far.scale - scale; places > 0; places -= 19 {
		coarser.Mul(coarser, far.factor.SetUint64(pow10[min(places, 19)]))
	}
	far.total.Add(&far.total, &far.term)
}

// Total is the sum.
func (s *WideSum) Total() Num {
	total := fromBig(s.nearTotal(), nil, int(s.finest))
	if s.far == nil {
		return total
	}
	return Add(total, fromBig(&s.far.total, nil, s.far.scale))
}

// Heap is about how many bytes s takes.
func (s *WideSum) Heap() int {
	if s.far == nil {
		return 64
	}
	return 192 + bits.UintSize/8*(cap(s.far.total.Bits())+cap(s.far.term.Bits()))
}
