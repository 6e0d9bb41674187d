package expr

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/itchyny/timefmt-go"

	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

func TestRememberedTimesAreThoseOfTheFormat(t *testing.T) {
	lordHowe, err := timestamp.LoadZone("Australia/Lord_Howe") // its clocks move by half an hour
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for letter := byte('!'); letter <= '~'; letter++ {
		for _, zone := range []*time.Location{time.UTC, lordHowe} {
			format := "%d%%%-" + string(letter) + "S"
			memo := timeMemo{unit: finestUnit(format), zone: zone, misses: missesBeforeMemo}
			for range 300 {
				const clocksGoBack = 1712415600
				at := decimal.New(clocksGoBack*10+(r.Int64N(4e6)-2e6)>>r.IntN(12), 1)
				want := timefmt.Format(timestamp.Time(at).In(zone), format)
				if got := memo.get(memo.period(at)); got == "" {
					memo.put(memo.period(at), want, 8<<10)
				} else if got != want {
					t.Fatalf("%s of %v in %v is %q, not %q", format, at, zone, want, got)
				}
			}
		}
	}
}
