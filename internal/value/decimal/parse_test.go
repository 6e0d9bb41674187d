package decimal

import (
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mrx/internal/base/word"
	"mrx/internal/testkit/keytest"
)

func reading(s string, mark Mark) string {
	n, status := Parse(s, mark)
	return n.String() + [...]string{OK: "", Missing: "missing", NotNumber: "text", Doubtful: "doubt", TooLarge: "large"}[status]
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ text, unknown, point, comma string }{
		{"0042", "42", "42", "42"},
		{"-0", "0", "0", "0"},
		{"+7", "7", "7", "7"},
		{" 12\t", "12", "12", "12"},
		{"\u22125", "-5", "-5", "-5"},
		{"1E3", "1000", "1000", "1000"},
		{"-1.5e-3", "-0.0015", "-0.0015", "doubt"},
		{".5", "0.5", "0.5", "doubt"},
		{"5.", "5", "5", "doubt"},
		{"1.5", "1.5", "1.5", "doubt"},
		{"0.123", "0.123", "0.123", "doubt"},
		{"1.204", "1.204", "1.204", "1204"},
		{"1,234", "doubt", "1234", "1.234"},
		{"$1,234", "doubt", "1234", "1.234"},
		{"0,123", "doubt", "doubt", "0.123"},
		{"1,5", "doubt", "doubt", "1.5"},
		{"1.204,50", "doubt", "doubt", "1204.5"},
		{"1\u00a0204,50 €", "doubt", "doubt", "1204.5"},
		{"$1,204.50", "1204.5", "1204.5", "doubt"},
		{"4,787,699", "4787699", "4787699", "doubt"},
		{"₹12,34,567", "1234567", "1234567", "doubt"},
		{"1'234'567", "1234567", "1234567", "1234567"},
		{"1 234", "1234", "1234", "1234"},
		{"-$5", "-5", "-5", "-5"},
		{"£ -5", "-5", "-5", "-5"},
		{"-5¥", "-5", "-5", "-5"},
		{"192.168.100.200", "text", "text", "192168100200"},
		{"9223372036854775808", "9223372036854775808", "9223372036854775808", "9223372036854775808"},
		{"-9223372036854775808", "-9223372036854775808", "-9223372036854775808", "-9223372036854775808"},
	} {
		for mark, want := range []string{Unknown: c.unknown, Point: c.point, Comma: c.comma} {
			if got := reading(c.text, Mark(mark)); got != want {
				t.Errorf("%q with mark %d reads as %s, want %s", c.text, mark, got, want)
			}
		}
	}
}

func TestNoNumbers(t *testing.T) {
	for want, texts := range map[string][]string{
		"missing": {"", " ", "-", "NA", "n/a", " NaN ", "NULL"},
		"text": {
			"12%", "(5.00", "(-5)", "()", "10.0.0.1", "1,2,3", "1,23,4567", "1,234 567", "12 34", "$", "$5$", "--5", "-5-", "5-5", ".", "-.", "+", "e5",
			"1e", "1e+", "0x10", "inf", "1_000", "2024-03-01", "1/2", "none", "- 5", "\xff",
		},
		"large": {"1e1001", "1e-1001", "1e99999999999999999999", strings.Repeat("7", MaxDigits+1), strings.Repeat("0", MaxDigits+1)},
	} {
		for _, text := range texts {
			for _, mark := range []Mark{Unknown, Point, Comma} {
				if got := reading(text, mark); got != want || IsMissing(text) != (want == "missing") {
					t.Errorf("%q with mark %d reads as %s, want %s", text, mark, got, want)
				}
			}
		}
	}
}

func TestExplainNamesTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"1,5": "--decimal-comma (1.234,5) or --decimal-point", "1,2,3": "--decimal-comma", "1.204.567": "--decimal-comma",
		"lots": "num(x)", "1e5000": "exponent",
	} {
		_, status := Parse(text, Unknown)
		if got := Explain(text, status).Error(); !strings.Contains(got, want) || !strings.Contains(got, text) {
			t.Errorf("%q is explained as %s", text, got)
		}
	}
}

var plainNumber = regexp.MustCompile(`^[-+]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,3})?$`)

// checkParse compares the fast paths with the general one, and that with math/big.
func checkParse(t *testing.T, s string) {
	for _, mark := range []Mark{Unknown, Point, Comma} {
		want, wantStatus := parseAnySpelling(s, mark)
		got, status := Parse(s, mark)
		all := []Num{Int(1)}
		problems := ParseAll(all, []string{s}, mark)
		if status != wantStatus || Cmp(got, want) != 0 || Cmp(all[0], want) != 0 || problems != (status > Missing) {
			t.Fatalf("%q with mark %d: Parse %v (%d), ParseAll %v, want %v (%d)", s, mark, got, status, all[0], want, wantStatus)
		}
		for _, run := range []func([]Num, []string, byte) int{parseRun, parseRunPortable} {
			// The digits after the text must not be taken for part of it.
			if run(all, []string{(s + "1.234567890123456")[:len(s)]}, mark.char()) == 1 && all[0] != got {
				t.Fatalf("%q with mark %d is %v in a run, want %v", s, mark, all[0], got)
			}
		}
		if got.Missing() != (status != OK) || got.TooLarge() || status != Missing && status != NotNumber && !CanStart(s[0]) {
			t.Fatalf("%q with mark %d: %v does not go with status %d", s, mark, got, status)
		}
		if mark != Comma && plainNumber.MatchString(s) {
			if exact, _ := new(big.Rat).SetString(s); status != OK || rational(got).Cmp(exact) != 0 {
				t.Fatalf("%q reads as %v", s, got)
			}
		}
	}
}

func TestParsersAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		text := make([]byte, random.IntN(2+random.IntN(26)))
		for i := range text {
			text[i] = "0001234567899"[random.IntN(13)]
		}
		for i := random.IntN(3); i > 0 && len(text) > 0; i-- {
			text[random.IntN(len(text))*random.IntN(2)] = "...,,--+e /:\x00\xb0\xae"[random.IntN(15)]
		}
		checkParse(t, string(text))
	}
}

func TestParseAllReplacesEveryValue(t *testing.T) {
	texts := append(samples(priceText), "NA", "1e40", "7")
	values := make([]Num, len(texts))
	values[5] = parsed("1e40")
	if ParseAll(values, texts, Unknown) || values[5].wide != nil {
		t.Error("a problem was found, or an old value kept")
	}
	for i, text := range texts {
		if Cmp(values[i], parsed(text)) != 0 {
			t.Fatalf("%q reads as %v", text, values[i])
		}
	}
}

func TestRunsStayInsideTheirPage(t *testing.T) {
	size := os.Getpagesize()
	pages := keytest.Guarded(t, size)
	for gap := range 20 {
		end := size - gap
		copy(pages[end-4:], "-1.5")
		values := make([]Num, 1)
		if ParseAll(values, []string{word.String(pages[end-4 : end])}, Unknown); values[0] != New(-15, 1) {
			t.Errorf("%d bytes before the end of a page, -1.5 reads as %v", gap, values[0])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-1234.56", "$1,204.50", "1.204,50 €", "1e-7", "0.00012345678901234567", "n/a"} {
		f.Add(seed)
	}
	f.Fuzz(checkParse)
}

func samples(format func(*rand.Rand) string) []string {
	random, texts := rand.New(rand.NewPCG(3, 4)), make([]string, 4096)
	for i := range texts {
		texts[i] = format(random)
	}
	return texts
}

func integerText(r *rand.Rand) string { return strconv.Itoa(r.IntN(100_000)) }
func priceText(r *rand.Rand) string   { return New(r.Int64N(400_000)-200_000, 2).String() }
func microText(r *rand.Rand) string   { return New(r.Int64N(1e8), 6).String() }
func floatText(r *rand.Rand) string   { return strconv.FormatFloat(r.Float64()*r.Float64(), 'g', -1, 64) }

func TestFloatsAddUpWithoutAllocating(t *testing.T) {
	texts := samples(floatText)
	values, groups, sums := make([]Num, len(texts)), make([]uint32, len(texts)), make([]Sum, 1)
	buffer := make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(3, func() {
		ParseAll(values, texts, Unknown)
		AddEach(sums, groups, values, func(uint32, Num) { t.Error("the sum overflowed") })
		buffer = Quo(Int(1234567), Int(89)).Append(buffer[:0])
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkParseAll(b *testing.B) {
	for name, format := range map[string]func(*rand.Rand) string{"integer": integerText, "price": priceText, "micro": microText, "float": floatText} {
		b.Run(name, func(b *testing.B) {
			texts := samples(format)
			values := make([]Num, len(texts))
			b.ResetTimer()
			for i := 0; i < b.N; i += len(texts) {
				ParseAll(values, texts, Unknown)
			}
		})
	}
}
