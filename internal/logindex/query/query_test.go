package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for args, want := range map[string]string{
		"A b":               "[a][b]",
		"a AND b OR c*":     "[a][b c...]",
		"NOT a OR NOT b":    "[!a !b]",
		`NOT NOT a\* or`:    "[a*][or]",
		`*a* *b \*c \* *\*`: "[...a...][...b][*c][*][...*]",
		"OR a":              "OR needs a word before",
		"a OR OR b":         "OR needs a word before",
		"a NOT":             "NOT needs a word after",
		"*":                 "a word of the query is empty",
		"a\nb":              `"a\nb" holds a line end`,
	} {
		q, err := Parse(strings.Split(args, " "))
		got := ""
		for _, clause := range q.Clauses {
			var terms []string
			for _, condition := range clause {
				for _, term := range condition.List {
					dots := map[bool]string{true: "..."}
					terms = append(terms, map[bool]string{true: "!"}[condition.Not]+dots[term.OpenStart]+term.Text+dots[term.OpenEnd])
				}
			}
			got += fmt.Sprint(terms)
		}
		if err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %s, %v; want %s", args, got, err, want)
		}
	}
}

// FuzzQuery checks that skipping ahead passes over no line that matches.
func FuzzQuery(f *testing.F) {
	f.Add("a.b OR c* NOT d", "x\nA.b d\nab\ncat")
	f.Fuzz(func(t *testing.T, args, text string) {
		q, err := Parse(strings.Split(args, " "))
		if err != nil {
			return
		}
		text += "\n"
		var got, want []int
		NewMatcher(q).Lines([]byte(text), func(number int, _ []byte) { got = append(got, number) })
		for number, line := range slices.Collect(strings.Lines(text)) {
			if NewMatcher(q).Matches([]byte(line)) {
				want = append(want, number)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q: lines %v, not %v", args, text, got, want)
		}
	})
}
