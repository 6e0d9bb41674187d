package decimal

import "testing"

func TestQuantities(t *testing.T) {
	for text, want := range map[string]string{
		"5%": "0.05", "-5 %": "-0.05", "(2.5%)": "-0.025", "3‰": "0.003", "18ms": "0.018", "1.5e3ns": "0.0000015", "2 hours": "7200",
		"1h30m": "5400", "-1m 0.5s": "-60.5", "2d3h": "183600", "512B": "512", "2KiB": "2048", "2kB": "2000", "1.5Gi": "1610612736",
		"1,024,000 bytes": "1024000", "$1.5M": "1500000", "8EiB": "9223372036854775808", "-inf": "-Inf", "+Infinity": "Inf", "∞": "Inf",
		"": "", "%": "", "ms": "", "5": "", "5kg": "", "5Mb": "", "5iB": "", "30s1m": "", "1s1s": "", "1h-5m": "", "1KB5s": "", "--5%": "", "info": "",
	} {
		if got, status := ParseQuantity(text, Unknown); got.String() != want || (status == OK) != (want != "") {
			t.Errorf("%q is %v with status %d, want %q", text, got, status, want)
		}
	}
	if _, status := ParseQuantity("1,5%", Unknown); status != Doubtful {
		t.Errorf("1,5%% has status %d without a decimal mark", status)
	}
	if got, _ := ParseQuantity("1,5%", Comma); got.String() != "0.015" {
		t.Errorf("1,5%% is %v with a decimal comma", got)
	}
}

func TestInfinitiesBoundEveryNumber(t *testing.T) {
	largest, _ := Parse("9e1000", Point)
	largest = Mul(largest, Mul(largest, largest))
	for _, negative := range []bool{false, true} {
		n := Infinity(negative)
		decoded, rest := Decode(string(n.AppendEncoded(nil)) + "rest")
		if !decoded.Infinite() || decoded.Sign() != n.Sign() || rest != "rest" {
			t.Errorf("%v decodes to %v and %q", n, decoded, rest)
		}
		if Cmp(n, largest) != n.Sign() || Cmp(n, largest.Neg()) != n.Sign() || largest.Infinite() {
			t.Errorf("%v is not beyond the largest number", n)
		}
	}
}
