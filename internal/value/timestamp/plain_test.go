package timestamp

import (
	"math/rand/v2"
	"testing"
	"time"

	"mrx/internal/value/decimal"
)

func TestParsePlainAgreesWithParse(t *testing.T) {
	r, taken := rand.New(rand.NewPCG(1, 1)), 0
	layouts := []string{time.DateOnly, time.DateTime, time.RFC3339}
	const trials = 100_000
	for range trials {
		text := []byte(time.Unix(r.Int64N(315e9)-62e9, 0).UTC().Format(layouts[r.IntN(len(layouts))]))
		if r.IntN(2) == 0 {
			text[r.IntN(len(text))] = "0123456789:-/,; TZ\x00\xb1\xff"[r.IntN(21)]
		}
		if got := make([]decimal.Num, 1); ParsePlain(got, []string{string(text)}, []int32{0}) == 1 {
			taken++
			if want, err := Parse(string(text), Calendar{}); err != nil || want != got[0] {
				t.Fatalf("%q gives %v, and Parse gives %v, %v", text, got, want, err)
			}
		}
	}
	if taken < trials/2 {
		t.Errorf("only %d of %d were taken", taken, trials)
	}
}
