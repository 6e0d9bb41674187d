package sortkey

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"mrx/internal/value/column"
)

func TestTimesOrderByInstant(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	home, err := time.LoadLocation("Asia/Kolkata")
	if err != nil {
		t.Fatal(err)
	}
	draw := func() (time.Time, string) {
		step := []time.Duration{24 * time.Hour, 30 * time.Minute, time.Second, 50 * time.Millisecond}[random.IntN(4)]
		at := time.Date(2023, 12, 31, 0, 0, 0, 0, home).Add(time.Duration(random.IntN(60)) * step)
		if step == 24*time.Hour {
			return at, at.Format([]string{time.DateOnly, "2006/01/02"}[random.IntN(2)])
		}
		if random.IntN(2) == 0 {
			return at, at.Format([]string{"2006-01-02 15:04:05.000", "2006/01/02T15:04:05.999"}[random.IntN(2)])
		}
		return at, at.In(time.FixedZone("", (random.IntN(5)-2)*5400)).Format(time.RFC3339Nano)
	}
	encoder, decoder := Encoder{Zone: home}, Decoder{}
	for range 5000 {
		a, aText := draw()
		b, bText := draw()
		v := &column.Vector{Text: []string{aText, bText}}
		if keys, _ := encoder.Order(v, true); strings.Compare(keys[0], keys[1]) != b.Compare(a) {
			t.Fatalf("%s and %s have the descending keys %q", aText, bText, keys)
		}
		keys := encoder.Group(v)
		if order := strings.Compare(keys[0], keys[1]); (order == 0) != (aText == bText) || !a.Equal(b) && order != a.Compare(b) {
			t.Fatalf("%s and %s have the group keys %q", aText, bText, keys)
		}
		if n := GroupLen(keys[0]+"rest", column.Text); n != len(keys[0]) {
			t.Fatalf("the key of %s has %d bytes, not %d", aText, len(keys[0]), n)
		}
		if got := decoder.Group(keys, column.Text).Text; got[0] != aText || got[1] != bText {
			t.Fatalf("%s and %s decode to %q", aText, bText, got)
		}
	}
}
