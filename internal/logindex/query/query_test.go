package query

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for args, want := range map[string]string{
		"A b":            "[a][b]",
		"a AND b OR c*":  "[a][b c...]",
		"NOT a OR NOT b": "[!a !b]",
		`NOT NOT a\* or`: "[a*][or]",
		"OR a":           "OR needs a word before",
		"a OR OR b":      "OR needs a word before",
		"a NOT":          "NOT needs a word after",
		"*":              "a word of the query is empty",
		"a\nb":           `"a\nb" holds a line end`,
	} {
		q, err := Parse(strings.Split(args, " "))
		got := ""
		for _, clause := range q {
			var terms []string
			for _, term := range clause {
				terms = append(terms, map[bool]string{true: "!"}[term.Not]+string(term.Text)+map[bool]string{true: "..."}[term.Prefix])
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
		whole, single := NewMatcher(q), NewMatcher(q)
		whole.Reset([]byte(text))
		start, next := 0, whole.Skip(0)
		for line := range strings.Lines(text) {
			end, got := start+len(line), false
			if start == next {
				got, next = whole.Matches(start, end), whole.Skip(end)
			}
			if single.Reset([]byte(line)); got != single.Matches(0, len(line)) {
				t.Fatalf("%q in %q: %v", args, line, got)
			}
			start = end
		}
	})
}
