package expr

import (
	"strings"
	"testing"

	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

func TestValues(t *testing.T) {
	for _, c := range []struct{ src, a, b, want string }{
		{`a + b`, "0.1", "0.2", "0.3"},
		{`a - b`, "-9223372036854775807", "9", "-9223372036854775816"},
		{`a - b`, "$1,204.50", "4", "1200.5"},
		{`a * b`, "NA", "2", "_"},
		{`a + b`, "1", "lots", `!"lots"`},
		{`-a`, "1,234", "", "!--decimal-comma"},
		{`a * a * a`, "1e999", "", "!too many digits"},
		{`a / b * b`, "1", "3", "0.9999999999999999"},
		{`a / b`, "1", "0", "_"},
		{`a % b`, "-7.5", "2", "-1.5"},
		{`(a > 1) + (b > 1)`, "2", "0", "1"},
		{`num(a)`, "lots", "", "_"},
		{`num(a)`, "1,5", "", "!--decimal-comma"},
		{`abs(a) + floor(a) * 10 + ceil(a) * 100`, "-1.5", "", "-118.5"},
		{`round(a)`, "-2.5", "", "-3"},
		{`round(a, b)`, "1250", "-2", "1300"},
		{`round(a, b)`, "1", "0.5", "!whole number"},
		{`fixed(a, 2)`, "1.005", "", "'1.01'"},
		{`fixed(a, 2)`, "", "", "_"},

		{`a == 42`, "0042.0", "", "true"},
		{`a == "42"`, "0042", "", "false"},
		{`5 < a`, "10", "", "true"},
		{`a >= 0.25`, "0.3", "", "true"},
		{`a < "5"`, "10", "", "true"},
		{`text(a) < b`, "10", "5", "true"},
		{`a != 1`, "-", "", "false"},
		{`a != 1`, "x", "", "!not a number"},
		{`a < b`, "9", "10", "true"},
		{`a != b`, "9", "", "true"},
		{`a >= b`, "", "", "false"},
		{`a < b`, "2024-01-05", "2024-02-01", "true"},
		{`a < b`, "1/7/2011", "2/1/2011", "!time(x)"},
		{`a == b`, "1/7/2011", "1/7/2011", "true"},
		{`a < b`, "1,234", "5", "!--decimal-point"},
		{`num(a) == ""`, "x", "", "true"},
		{`time(a) >= "2024-03-01"`, "1 Mar 2024", "", "true"},
		{`b < time(a)`, "1 Mar 2024", "2024/02/29", "true"},
		{`j == false`, "false", "", "true"},
		{`j == false`, "null", "", "false"},
		{`a and not b`, "TRUE", "", "true"},
		{`not a`, "yes", "", "!neither true nor false"},

		{`a == "x" or a > 1`, "x", "", "true"},
		{`a != "x" and a > 1`, "x", "", "false"},
		{`if(a == "x", 0, a + 1)`, "x", "", "0"},
		{`if(a > 1, "big", a + 1)`, "1", "", "2"},
		{`if(a > 1, "big", a + 1)`, "2", "", "'big'"},
		{`coalesce(a, b + 1)`, "7", "x", "'7'"},
		{`coalesce(a, b, 0)`, "n/a", "", "'0'"},
		{`coalesce(j, 0)`, "null", "", "0"},
		{`coalesce(a, "-")`, "", "", "'-'"},
		{`coalesce(time(a), "2024-03-01")`, "", "", "2024-03-01T00:00:00Z"},

		{`len(a)`, "twelve bytesñ\xff", "", "14"},
		{`len(j)`, "null", "", "0"},
		{`lower(a)`, "aBÄ\xffZ[", "", "'abä\xffz['"},
		{`upper(a)`, "añ{z", "", "'AÑ{Z'"},
		{`lower(j)`, "", "", "_"},
		{`trim(a)`, " \tx y ", "", "'x y'"},
		{`text(j)`, "42", "", "'42'"},
		{`concat(a, "-", b * 2, b > 1)`, "x", "1.50", "'x-3true'"},
		{`replace(a, ".", b)`, "1.2.", "--", "'1--2--'"},
		{`replace(a, b, "x")`, "abc", "", "'abc'"},
		{`substr(a, 2, 3)`, "añbcd", "", "'ñbc'"},
		{`substr(a, len(a) - 1)`, "0123456789ab", "", "'ab'"},
		{`substr(a, 0, 2)`, "abc", "", "'a'"},
		{`substr(a, 9, b)`, "abc", "-1", "''"},
		{`contains(a, "b") and starts(a, "a") and not ends(a, b)`, "abc", "b", "true"},
		{`a ~ "^abc$"`, "xabc", "", "false"},
		{`a ~ "(?i)abc"`, "xABC", "", "true"},
		{`a !~ "b"`, "abc", "", "false"},
		{`match(a, "ms=(\d+)") + 1`, "x ms=41", "", "42"},
		{`match(a, "\d+")`, "x 41", "", "'41'"},
		{`match(a, "(y)?x")`, "x", "", "_"},

		{`time(a)`, "-", "", "_"},
		{`time(a + 0)`, "1709251200500", "", "2024-03-01T00:00:00.5Z"},
		{`time(a)`, "Mar  1 12:00:00", "", "!--year"},
		{`time(a, "%m/%d/%Y") + 60`, "1/7/2011", "", "2011-01-07T00:01:00Z"},
		{`time((a - 25569) * 86400, "%s")`, "45352", "", "2024-03-01T00:00:00Z"},
		{`time(a) - time(b)`, "2024-03-01", "2024-02-28", "172800"},
		{`time(a) + b`, "2024-03-01", "1e15", "!outside the years"},
		{`bucket(a, "15m")`, "1969-12-31T23:59:59.5Z", "", "1969-12-31T23:45:00Z"},
		{`bucket(a, "250ms")`, "2024-03-01T00:00:00.6Z", "", "2024-03-01T00:00:00.5Z"},
		{`bucket(a, "1w")`, "2024-03-03", "", "2024-02-26T00:00:00Z"},
		{`bucket(a, "3mo")`, "2024-06-30", "", "2024-04-01T00:00:00Z"},
		{`bucket(a, "1y")`, "2024-06-30", "", "2024-01-01T00:00:00Z"},
		{`bucket(a, "1d")`, "", "", "_"},
		{`bucket(a, 10)`, "-0.5", "", "-10"},
		{`bucket(a, 0.25)`, "1.3", "", "1.25"},
		{`strftime(a, "%a %H")`, "01/Mar/2024:00:30:00 +0100", "", "'Thu 23'"},

		{`lower(words(line))`, " A\tb\r\n", "", "'a' 'b'"},
		{`split(a, b)`, "x,,y,", ",", "'x' '' 'y' ''"},
		{`split(a, "")`, "añ", "", "'a' 'ñ'"},
		{`split(a, ",")`, "", "", ""},
		{`split(a, ",") + b`, "1,2", "10", "11 12"},
		{`split(a, ",") + b`, "1,x", "10", `!"x"`},
		{`if(words(a) == "n", b + 1, 0)`, "x y", "bad", "0 0"},
		{`matches(a, "#(\w+)")`, "#x #yz", "", "'x' 'yz'"},
		{`each(j)`, `[1,"a\n",null,[2]]`, "", "1 'a\n' null [2]"},
		{`each(j)`, `[ ]`, "", ""},
		{`each(j)`, `null`, "", ""},
		{`each(j)`, `7`, "", "!not a JSON array"},
		{`each(a)`, `[1,`, "", "!not a JSON array"},
	} {
		p := mustCompile(t, Spec{Outputs: outputs(t, AsIs, c.src)})
		if got, _ := runBatch(t, p, newBatch([]string{c.a, c.b})); !agrees(got[0], c.want) {
			t.Errorf("%s of %q and %q: got %s, want %s", c.src, c.a, c.b, got[0], c.want)
		}
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []struct {
		spec         Spec
		use          Use
		src, a, want string
	}{
		{Spec{Exact: true}, AsIs, `a / 3 * 3`, "1", "1"},
		{Spec{Calendar: timestamp.Calendar{Year: 2024}}, AsIs, `time(a)`, "Feb 29 12:00:00", "2024-02-29T12:00:00Z"},
		{Spec{Mark: decimal.Comma}, AsNumber, `a`, "1.204,5", "1204.5"},
		{Spec{Mark: decimal.Comma}, AsNumber, `j`, "1.204", "1.204"},
		{Spec{Mark: decimal.Comma}, AsNumber, `fixed(a, 3)`, "1,5", "1.5"},
		{Spec{Mark: decimal.Comma}, AsNumber, `coalesce(a, 1.204)`, "", "1.204"},
		{Spec{}, AsExtreme, `a`, "1.50", "1.5 false"},
		{Spec{}, AsExtreme, `a`, "1970-01-02", "86400 true"},
		{Spec{}, AsExtreme, `a`, "rye", "!text(x)"},
		{Spec{}, AsExtreme, `text(a)`, "rye", "'rye'"},
		{Spec{}, AsOrder, `a`, "1/7/2011", "!time"},
	} {
		c.spec.Outputs = outputs(t, c.use, c.src)
		if got, _ := runBatch(t, mustCompile(t, c.spec), newBatch([]string{c.a, ""})); !agrees(got[0], c.want) {
			t.Errorf("%s of %q: got %s, want %s", c.src, c.a, got[0], c.want)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	for src, want := range map[string]string{
		`lowr(a) == "x"`:           `did you mean "lower"`,
		`sun(a) > 1`:               `did you mean "sum"`,
		`sum(a) > 1`:               "is a reducer",
		`1 < zip`:                  "no such column\n  1 < zip\n      ^",
		`substr(a) == ""`:          "substr(s, from[, count])",
		`a + "b" > 1`:              `field("b")`,
		`a + 1`:                    "a condition is wanted",
		`a ~ b`:                    "quoted string",
		`a ~ "("`:                  "missing closing )",
		`time(a) > "soon"`:         "not a time",
		`time(a, "dd.mm") > 1`:     "not a time format",
		`bucket(a, "1M") > 1`:      "the units are",
		`bucket(a, 0) > 1`:         "more than zero",
		`round(a, 1e9) > 1`:        "whole number",
		`words(a) == "x"`:          "`then`",
		`natural(a) < natural(b) `: "natural(x)",
	} {
		_, err := Compile(Spec{Where: mustParse(t, src), Reducers: []string{"sum"}}, testScope{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", src, err, want)
		}
	}
	if _, err := Compile(Spec{Outputs: outputs(t, AsIs, `words(a)`, `words(b)`)}, testScope{}); err == nil || !strings.Contains(err.Error(), "only one way") {
		t.Errorf("two explosions: got %v", err)
	}
}
