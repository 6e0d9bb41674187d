package expr

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for src, want := range map[string]string{
		`a + b * -c % 2`:               `(a + ((b * (- c)) % 2))`,
		`a - b - -1.50`:                `((a - b) - -1.5)`,
		`NOT a == 1 Or b and !c`:       `((not (a == 1)) or (b and (not c)))`,
		`$3 + FIELD(3)`:                `(field(3) + field(3))`,
		`field('unit price')`:          `field("unit price")`,
		`größe + @t + req.tags[0].x`:   `((größe + @t) + req.tags[0].x)`,
		`Line() ~ "\d+\t\"\\"`:         `(line() ~ "\\d+\t\"\\")`,
		`Count() / count(*) + zap(.5)`: `((count() / count()) + zap(0.5))`,
		`1e3*(a+TRUE)`:                 `(1000 * (a + true))`,
	} {
		n, err := Parse(src)
		if err != nil || n.String() != want || n.Text != src {
			t.Errorf("%s: got %v, %v; want %s", src, n, err, want)
		}
	}
}

func TestParseLists(t *testing.T) {
	show := func(items []Item, err error) (s string) {
		if err != nil {
			t.Fatal(err)
		}
		for _, item := range items {
			s += fmt.Sprintf("%s|%s|%v;", item.Name, item.Expr.Text, item.Desc)
		}
		return s
	}
	if got := show(ParseList(`n = count, "a b"=max(x - y) , a == 1`)); got != "n|count|false;a b|max(x - y)|false;|a == 1|false;" {
		t.Error(got)
	}
	if got := show(ParseOrder(`desc DESC, a+1 asc, b`)); got != "|desc|true;|a+1|false;|b|false;" {
		t.Error(got)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for src, want := range map[string]string{
		``:                                 "expected a value",
		`größe = 1`:                        "write ==\n  größe = 1\n        ^",
		`"日本" +* 1`:                        "\n          ^",
		`max(a`:                            "closing bracket",
		`"abc`:                             "never closed",
		`unit price`:                       `field("unit price")`,
		`a < b < c`:                        "do not chain",
		`$0`:                               "line()",
		`field(1.5)`:                       "from 1",
		`field(a)`:                         "quoted name",
		`5xx`:                              `"5xx"`,
		`1e99999`:                          "exponent",
		"a \x1b":                           "unexpected",
		strings.Repeat("(", 50000):         "nested too deeply",
		strings.Repeat("-", 50000) + "a":   "nested too deeply",
		strings.Repeat("f(", 50000):        "nested too deeply",
		strings.Repeat("a+", 50000) + "a":  "nested too deeply",
		strings.Repeat("not ", 5000) + "a": "nested too deeply",
	} {
		_, err := Parse(src)
		var placed *Error
		if !errors.As(err, &placed) || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%.20s: got %v; want %q", src, err, want)
		}
	}
	if _, err := Parse(strings.Repeat("abs(", MaxNesting) + "a" + strings.Repeat(")", MaxNesting)); err != nil {
		t.Error(err)
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{`if(a > 1, lower(words(b)), a / 3)`, `bucket(time(a, "%d.%m.%Y"), "1h")`, `n = matches(b, "\b\w"), $1 ~ 'x'`} {
		f.Add(seed, "1", "x y")
	}
	f.Fuzz(func(t *testing.T, src, a, b string) {
		items, err := ParseList(src)
		if err != nil {
			_ = err.Error()
			return
		}
		var spec Spec
		for i, item := range items {
			spec.Outputs = append(spec.Outputs, Output{Expr: item.Expr, Use: Use(i % 4)})
		}
		if p, err := Compile(spec, testScope{}); err == nil {
			_, _ = p.Run(newBatch([]string{a, b}, []string{b, a}), 1<<16, func(*Rows) error { return nil })
		}
	})
}
