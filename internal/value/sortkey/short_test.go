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
