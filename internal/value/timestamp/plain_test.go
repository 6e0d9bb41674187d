package timestamp

import (
	"math/rand/v2"
	"testing"
	"time"

	"mrx/internal/value/decimal"
)

func TestParsePlainAgreesWithParse(t *testing.T) {
	r, taken := rand.New(rand.NewPCG(1, 1)), 0
	layouts := []string{time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, "2006-01-02 15:04:05.000-07", "2006-01-02 15:04:05.999999"}
	const trials = 100_000
	for range trials {
		seconds, zone := r.Int64N(315e9)-62e9, time.UTC
		if r.IntN(3) > 0 {
			seconds, zone = r.Int64N(9.1e9), time.FixedZone("", r.IntN(2)*900*(r.IntN(112)-56))
		}
		text := []byte(time.Unix(seconds, r.Int64N(1e9)).In(zone).Format(layouts[r.IntN(len(layouts))]))
		if r.IntN(2) == 0 {
			text[r.IntN(len(text))] = "0123456789:-/,; TZ+.\x00\xb1\xff"[r.IntN(23)]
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

func TestTimesInUTCPrintAsRFC3339(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 50_000 {
		scale := r.IntN(10)
		unit := int64(powers[scale])
		coef := r.Int64N(min(253402300800, 9e18/unit)*unit) / int64(powers[r.IntN(10)])
		want := time.Unix(coef/unit, coef%unit*(1e9/unit)).UTC().Format(time.RFC3339Nano)
		if got := Append(nil, decimal.New(coef, scale), nil); string(got) != want {
			t.Fatalf("%s prints as %s", want, got)
		}
	}
}
