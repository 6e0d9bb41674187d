package decimal

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Runs are long here, so that they reach the loops that take several numbers at a time.
func TestLongRunsReadAsSingleNumbersDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		mark, texts := []Mark{Point, Comma}[r.IntN(2)], make([]string, r.IntN(200))
		for i := range texts {
			text := make([]byte, 1+r.IntN(16))
			for at := range text {
				text[at] = '0' + byte(r.IntN(10))
			}
			for _, odd := range []struct {
				c         byte
				at, oneIn int
			}{{mark.char(), r.IntN(len(text)), 2}, {'-', 0, 3}, {".,-+e /:\xff"[r.IntN(9)], r.IntN(len(text)), 30}} {
				if r.IntN(odd.oneIn) == 0 {
					text[odd.at] = odd.c
				}
			}
			texts[i] = string(text)
		}
		values := make([]Num, len(texts))
		for at := 0; at < len(texts); at++ {
			for end := at + ParseRun(values[at:], texts[at:], mark); at < end; at++ {
				if want, status := Parse(texts[at], mark); status != OK || values[at] != want {
					t.Fatalf("%q reads as %#v in a run, and alone as %#v", texts[at], values[at], want)
				}
			}
		}
	}
}

func TestAddRunAgreesWithItsPortableTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		groups, values := make([]uint32, r.IntN(100)), []Num{}
		for i := range groups {
			n := New((r.Int64()-r.Int64())>>r.IntN(64), []int{0, 2, 2, 2, 6, 19, 300}[r.IntN(5+r.IntN(3))])
			groups[i], values = r.Uint32N(9), append(values, []Num{{}, Quo(n, Int(7)), n}[min(r.IntN(40), 2)])
		}
		got, want := make([]Sum, 9), make([]Sum, 9)
		for i := 0; i < len(groups); i++ {
			end := i + addRun(got, groups[i:], values[i:])
			for ; i < end; i++ {
				if addRunPortable(want, groups[i:i+1], values[i:]) == 0 && !want[groups[i]].Add(values[i], 1).Missing() {
					t.Fatalf("%v was added, and does not fit", values[i])
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("the sums are %v, want %v", got, want)
			}
		}
	}
}

func TestParseAllWithGaps(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		texts, oneIn := make([]string, r.IntN(700)), 1+r.IntN(40)
		for i := range texts {
			if r.IntN(oneIn) > 0 {
				texts[i] = []string{"x", "NA", "12", "-0.5", "123456789012345678901"}[min(r.IntN(600), 1+r.IntN(4))]
			}
		}
		values := slices.Repeat([]Num{Int(7)}, len(texts))
		if problems := ParseAll(values, texts, Point); problems != slices.Contains(texts, "x") {
			t.Fatalf("%q: problems is %v", texts, problems)
		}
		for i, text := range texts {
			if want, _ := Parse(text, Point); Cmp(values[i], want) != 0 {
				t.Fatalf("%q reads as %v", text, values[i])
			}
		}
	}
}

func TestQuoRowsAgreesWithQuo(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	draw := func() Num { return New((r.Int64()-r.Int64())>>r.IntN(64), r.IntN(10)) }
	taken := 0
	for range 100_000 {
		a, b, out := draw(), draw(), make([]Num, 1)
		if r.IntN(4) == 0 {
			a = Mul(a, b)
		}
		if QuoRows(out, []Num{a}, []Num{b}, []int32{0}) == 0 {
			continue
		}
		taken++
		if want := Quo(a, b).Settle(); Cmp(out[0], want) != 0 {
			t.Fatalf("%v / %v is %#v, want %#v", a, b, out[0], want)
		}
	}
	if taken < 10_000 {
		t.Errorf("only %d quotients were taken", taken)
	}
}

func TestEncodeAllAgreesWithAppendEncoded(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	numbers, texts := make([]Num, 5000), make([]string, 5000)
	for i := range numbers {
		numbers[i] = []Num{{}, randomNum(r), Int(r.Int64N(200) - 20), New(r.Int64()>>r.IntN(64), r.IntN(25))}[r.IntN(4)]
	}
	EncodeAll(nil, texts, numbers)
	for i, n := range numbers {
		if want := string(n.AppendEncoded(nil)); texts[i] != want {
			t.Fatalf("%v is encoded as %x, want %x", n, texts[i], want)
		}
	}
}
