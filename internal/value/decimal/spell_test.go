package decimal

import (
	"math/rand/v2"
	"testing"
)

func TestSpellRunAgreesWithAppend(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	numbers := make([]Num, 100_000)
	for i := range numbers {
		coef := r.Int64N(int64(pow10[r.IntN(10)])) * int64(pow10[r.IntN(9)])
		numbers[i] = New([]int64{coef, -coef, coef + 1, coef - 1}[r.IntN(4)], r.IntN(2)*r.IntN(10))
		if i%7 == 0 {
			numbers[i] = New(int64(r.Uint64())>>r.IntN(64), r.IntN(32))
		}
		if i%200 < 100 && r.IntN(30) > 0 {
			numbers[i] = Int(max(0, coef-r.Int64N(2)) % []int64{1e8, 1e14}[i/200%2])
		}
	}
	cells, spelled := make([]string, len(numbers)), 0
	var text []byte
	for at := 0; at < len(cells); at++ {
		var done int
		done, text = SpellRun(cells[at:min(at+50, len(cells))], numbers[at:], text)
		at, spelled = at+done, spelled+done
	}
	for i, cell := range cells {
		if want := numbers[i].String(); cell != "" && cell != want {
			t.Fatalf("%#v is spelled %s, want %s", numbers[i], cell, want)
		}
	}
	if spelled < len(numbers)*3/4 {
		t.Errorf("only %d of %d were spelled", spelled, len(numbers))
	}
}
