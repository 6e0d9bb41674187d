package sortkey

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

func randomNumber(r *rand.Rand) decimal.Num {
	n := decimal.New(int64(r.Uint64())>>r.IntN(64), r.IntN(1+r.IntN(22)))
	switch r.IntN(8) {
	case 0:
		return decimal.Mul(n, decimal.New(r.Int64(), r.IntN(400)-200))
	case 1:
		return decimal.Mul(n, decimal.New(1, r.IntN(300)-150))
	case 2:
		return decimal.Mul(decimal.New(r.Int64N(9000), r.IntN(5)), decimal.Int(1e15))
	}
	return n
}

func TestNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	previous, previousKey := decimal.Num{}, string(AppendNumber(nil, decimal.Num{}))
	for range 20_000 {
		n := randomNumber(random)
		key := string(AppendNumber(nil, n))
		if want := string(appendAnyNumber(nil, n)); key != want {
			t.Fatalf("%v has key %x, want %x", n, key, want)
		}
		if strings.Compare(key, previousKey) != decimal.Cmp(n, previous) {
			t.Fatalf("%v and %v have keys %x and %x", n, previous, key, previousKey)
		}
		if got, rest := DecodeNumber(key + "rest"); decimal.Cmp(got, n) != 0 || rest != "rest" || GroupLen(key+"rest", column.Number) != len(key) {
			t.Fatalf("%v decodes to %v and %q", n, got, rest)
		}
		previous, previousKey = n, key
	}
	if got := fmt.Sprintf("% x", AppendNumber(nil, decimal.New(12045, 1))); got != "c2 19 09 64" {
		t.Errorf("1204.5 has key %s", got)
	}
}

// compare is the one order, without keys.
func compare(a, b string, t column.Type, mark decimal.Mark, desc bool) int {
	var x, y decimal.Num
	if t != column.Bytes {
		x, _ = decimal.Parse(a, mark)
		y, _ = decimal.Parse(b, mark)
	}
	order := decimal.Cmp(x, y)
	switch {
	case x.Missing() != y.Missing():
		return order
	case a == "" || b == "":
		return -strings.Compare(a, b)
	case x.Missing():
		order = strings.Compare(a, b)
	}
	if desc {
		return -order
	}
	return order
}

func checkPair(t *testing.T, a, b string) {
	for _, mark := range []decimal.Mark{decimal.Unknown, decimal.Comma} {
		encoder := Encoder{Mark: mark}
		for _, kind := range []column.Type{column.Text, column.Mixed, column.Bytes, column.Natural} {
			v := &column.Vector{Type: kind, Text: []string{a, b}}
			checkRoundTrip(t, &encoder, v)
			if kind == column.Natural {
				continue
			}
			want := cmp.Or(compare(a, b, kind, mark, false), strings.Compare(a, b))
			if keys := encoder.Group(v); strings.Compare(keys[0], keys[1]) != want {
				t.Fatalf("%q of type %d have group keys %x", v.Text, kind, keys)
			}
			for _, desc := range []bool{false, true} {
				keys, _ := encoder.Order(v, desc)
				if strings.Compare(keys[0], keys[1]) != compare(a, b, kind, mark, desc) || keys[0] != keys[1] && strings.HasPrefix(keys[0], keys[1]) {
					t.Fatalf("%q of type %d, desc %t, have order keys %x", v.Text, kind, desc, keys)
				}
			}
		}
	}
}

func checkRoundTrip(t *testing.T, encoder *Encoder, v *column.Vector) {
	keys := slices.Clone(encoder.Group(v))
	for i, key := range keys {
		keys[i] += "\x00rest"
		if GroupLen(keys[i], v.Type) != len(key) {
			t.Fatalf("GroupLen of %x is %d", key, GroupLen(keys[i], v.Type))
		}
		for cut := range min(len(key), 40) {
			if GroupLen(key[:cut], v.Type) != -1 {
				t.Fatalf("%x seems to end within %d bytes", key, cut)
			}
		}
	}
	got := new(Decoder).Group(keys, v.Type)
	for i, rest := range keys {
		if got.Text[i] != v.Text[i] || got.Tag(i) != v.Tag(i) || rest != "\x00rest" {
			t.Fatalf("%q of type %d decodes to %q and %q", v.Text[i], v.Type, got.Text[i], rest)
		}
	}
}

func TestTextFollowsTheOneOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"0", "0", "1", "1", "5", ".", ",", "-", "+", " ", "$", "e", "a", "\x00", "\x01", "\x02", "\xff", "NA", "abcdefg", "123456789"}
	text := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(1+random.IntN(len(pieces)))]
		}
		return s
	}
	for range 8000 {
		shared := ""
		if random.IntN(2) == 0 {
			shared = text()
		}
		checkPair(t, shared+text(), shared+text())
	}
}

func TestTypedNumbersOrderAsTheirText(t *testing.T) {
	texts := &column.Vector{Text: []string{"-3", "0", "", "2.5", "1e200"}}
	numbers := &column.Vector{Type: column.Number, Num: make([]decimal.Num, texts.Len())}
	decimal.ParseAll(numbers.Num, texts.Text, decimal.Point)
	for _, desc := range []bool{false, true} {
		got, _ := new(Encoder).Order(numbers, desc)
		if want, _ := new(Encoder).Order(texts, desc); !slices.Equal(got, want) {
			t.Errorf("desc %t: keys %x, want %x", desc, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("0042", "42")
	f.Add("a\x00b", "-1.50")
	f.Fuzz(checkPair)
}

func TestNatural(t *testing.T) {
	v := &column.Vector{Type: column.Natural, Text: []string{
		"1.9", "1.10", "chr", "chr0", "chr2", "chr02a", "chr10",
		"chr" + strings.Repeat("9", 252), "chr" + strings.Repeat("8", 253), "chr" + strings.Repeat("1", 600), "chrX", "",
	}}
	var encoder Encoder
	keys, _ := encoder.Order(v, false)
	if !slices.IsSorted(keys) || !slices.IsSorted(encoder.Group(v)) {
		t.Error("the keys are out of order")
	}
}

func TestTags(t *testing.T) {
	v := &column.Vector{
		Type: column.Mixed,
		Text: []string{"42", "42", "null", "", "", "null", "1.234", "1.234"},
		Tags: []column.Tag{column.String, column.Literal, column.Literal, column.Absent, column.String, column.String, column.Literal, column.String},
	}
	encoder := Encoder{Mark: decimal.Comma}
	checkRoundTrip(t, &encoder, v)
	keys, faults := encoder.Order(v, false)
	if keys[0] != keys[1] || keys[2] != keys[3] || keys[3] != keys[4] || keys[5] >= keys[2] || len(faults) > 0 {
		t.Errorf("keys %x, faults %v", keys, faults)
	}
	if keys[6] >= keys[0] || keys[7] <= keys[0] {
		t.Error("--decimal-comma must apply to JSON's strings, and not to its numbers")
	}
}

func TestDoubtsAreFaults(t *testing.T) {
	v := &column.Vector{Text: []string{"1,234", "10.0.0.1", "1/7/2011", "192.168.100.200", "2011-07-01", "$1,204.50", "Mar 1, 2024", "NA"}}
	_, faults := new(Encoder).Order(v, false)
	want := map[int]string{0: "--decimal-comma", 2: "time(x)", 6: "text(x)"}
	if len(faults) != len(want) {
		t.Fatalf("faults %v", faults)
	}
	for _, fault := range faults {
		if fix := want[fault.Row]; fix == "" || !strings.Contains(fault.Err.Error(), fix) {
			t.Errorf("row %d: %v", fault.Row, fault.Err)
		}
	}
}

func samples() map[string]*column.Vector {
	random := rand.New(rand.NewPCG(5, 6))
	vectors := map[string]*column.Vector{"text": {}, "integer": {}, "price": {}, "address": {}, "date": {}}
	for range column.BatchRows {
		for name, s := range map[string]string{
			"text":    fmt.Sprintf("acct%07d", random.IntN(1e7)),
			"integer": strconv.Itoa(random.IntN(1e7)),
			"price":   fmt.Sprintf("%.2f", 1000*random.Float64()),
			"address": fmt.Sprintf("10.%d.%d.7", random.IntN(256), random.IntN(256)),
			"date":    fmt.Sprintf("2024-03-%02d", 1+random.IntN(31)),
		} {
			vectors[name].Text = append(vectors[name].Text, s)
		}
	}
	return vectors
}

func TestNoAllocations(t *testing.T) {
	var encoder Encoder
	var decoder Decoder
	for name, v := range samples() {
		run := func() {
			encoder.Order(v, true)
			decoder.Group(encoder.Group(v), v.Type)
		}
		if run(); testing.AllocsPerRun(3, run) != 0 {
			t.Errorf("%s allocates", name)
		}
	}
}

func BenchmarkEncoder(b *testing.B) {
	var encoder Encoder
	for name, v := range samples() {
		b.Run("Order/"+name, func(b *testing.B) {
			for i := 0; i < b.N; i += v.Len() {
				encoder.Order(v, false)
			}
		})
		b.Run("Group/"+name, func(b *testing.B) {
			for i := 0; i < b.N; i += v.Len() {
				encoder.Group(v)
			}
		})
	}
}
