package sortkey

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"mrx/internal/testkit/keytest"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func TestVectorKeysAreThoseOfTheGeneralCode(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	numbers, texts := &column.Vector{Type: column.Number}, &column.Vector{}
	for range 30000 {
		coef := (1 + r.Int64N(1<<r.IntN(46))) * []int64{1, -1, 1, -1, 10, 100}[r.IntN(6)]
		numbers.Num = append(numbers.Num, decimal.New(coef, r.IntN(1+r.IntN(68))))
		text := []string{"", "", "May 5", "sun 5 May 2020", "null", "a:05", "7", "[", "Z"}[r.IntN(9)]
		for range r.IntN(2) * r.IntN(36) {
			text += []string{"abcXYZ019 :-é", "ab\x00\x01\x02\xff"}[r.IntN(40)/39][r.IntN(6):][:1]
		}
		texts.Text = append(texts.Text, text)
		if r.IntN(50) == 0 {
			numbers.Num = append(numbers.Num, decimal.Num{}, decimal.Int(0), decimal.Int(1e8-1), decimal.Int(1e8), decimal.Int(3e12), decimal.New(1e13-1, 1), decimal.Int(1e13))
		}
	}
	mixed := &column.Vector{Type: column.Mixed, Text: texts.Text}
	tagged := &column.Vector{Type: column.Mixed, Text: texts.Text}
	for range texts.Text {
		tagged.Tags = append(tagged.Tags, column.Tag(r.IntN(2)))
	}
	for _, v := range []*column.Vector{numbers, texts, mixed, tagged} {
		for _, desc := range []bool{false, true} {
			var results []string
			keytest.BothWays(func() {
				keys, faults := new(Encoder).Order(v, desc)
				results = append(results, fmt.Sprintf("%q %v %q", keys, faults, new(Encoder).Group(v)))
			})
			if results[0] != results[1] {
				t.Errorf("the keys of type %v, descending %v, depend on the processor", v.Type, desc)
			}
		}
	}
}
