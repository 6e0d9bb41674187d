package sortkey

import (
	"math/rand/v2"
	"testing"

	"mrx/internal/value/column"
)

func TestShortKeysAreThoseOfTheGeneralCode(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	alphabets := []string{"0123456789", "001", "0019.-", "0129/:", "ab:1\x00\x01\x02\xff", "az"}
	v := &column.Vector{Text: []string{"2024-03-01", "1:24-03-01", "9:05", "0", "10000000", "99999999", "100000000"}}
	for range 30000 {
		alphabet, text := alphabets[r.IntN(len(alphabets))], make([]byte, 1+r.IntN(18))
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		v.Text = append(v.Text, string(text))
	}
	var short, general Encoder
	for row, key := range short.Group(v) {
		if want := general.appendTimeAsWritten(nil, v.Text[row]); key != string(want) {
			t.Fatalf("the key of %q is %x, want %x", v.Text[row], key, want)
		}
	}
	checkRoundTrip(t, &short, v)
}

func TestUsualTimesHaveTheKeysOfTheGeneralCode(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	taken := 0
	for range 100000 {
		text := []byte([]string{"2024-02-28", "2023-12-31 23:59:59", "2024-01-30T00:00:00Z", "2100-02-21T20:00:01"}[r.IntN(4)])
		for range r.IntN(3) {
			text[r.IntN(len(text))] = "0123469:/- TZ\x00\xb0"[r.IntN(15)]
		}
		keys, desc := make([]string, 1), r.IntN(2) == 0
		if _, n := appendUsualTimes(make([]byte, 0, 32), keys, []string{string(text)}, desc); n == 0 {
			continue
		}
		taken++
		var general Encoder
		want := general.appendTime(nil, string(text), 0)
		if desc {
			reverse(want)
		}
		if keys[0] != string(want) || len(general.faults) > 0 {
			t.Fatalf("the key of %q is %q, want %q: %v", text, keys[0], want, general.faults)
		}
	}
	if taken < 30000 {
		t.Errorf("only %d texts were taken", taken)
	}
}
