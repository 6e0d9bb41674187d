package expr

import (
	"fmt"
	"strings"
	"testing"
)

func chainOf(format, operator string, n int) string {
	operands := make([]string, n)
	for i := range operands {
		operands[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(operands, operator)
}

func TestAListNeedsNoVectorForEachValue(t *testing.T) {
	for src, want := range map[string]int{
		chainOf("a == %d", " or ", 5000):                                2,
		chainOf(`lower(a) != "%d"`, " and ", 50):                        3,
		chainOf("("+chainOf("a == %d", " or ", 40)+") == %d", "||", 40): 3,
		chainOf("a == %d", " and ", 50):                                 199,
		"a == 1 or b == 2 or a == 3":                                    11,
	} {
		p, err := Compile(Spec{Where: mustParse(t, src)}, testScope{})
		if err != nil {
			t.Fatal(err)
		}
		vectors, listed := p.Width()
		if guess := TermsOf(src); vectors != want || vectors+listed != guess.Vectors+guess.Listed {
			t.Errorf("%.40s has %d vectors and %d listed parts; want %d, of %d in all", src, vectors, listed, want, guess.Vectors+guess.Listed)
		}
	}
}

func TestTermsTellsListsFromColumns(t *testing.T) {
	for src, want := range map[string]Terms{
		chainOf("a == %d", " or ", 100):                 {1, 3, 396},
		chainOf("(a == -%d)", " or ", 100):              {1, 4, 495},
		chainOf(`substr(a, 1, 3) != "%d"`, " && ", 100): {1, 6, 693},
		chainOf("a == %d", ", ", 100):                   {100, 300, 0},
		chainOf("a > 0 and a == %d", ", ", 100):         {100, 700, 0},
		chainOf("(a + %d) == 1", " or ", 100):           {1, 599, 0},
		chainOf("c%d = a", ", ", 100):                   {100, 100, 0},
		"a == 1 or a > 0, b, c, a == 2":                 {4, 12, 0},
		strings.Repeat("abs(", 100*MaxNesting):          {1, MaxNesting + 1, 0},
	} {
		if got := TermsOf(src); got != want {
			t.Errorf("%.40s has %+v, want %+v", src, got, want)
		}
	}
}

func TestChainsKeepTheirOrder(t *testing.T) {
	if short := mustParse(t, "a or b or c or d"); !short.Equal(mustParse(t, "((a or b) or c) or d")) {
		t.Errorf("a short chain is %s", short)
	}
	src := chainOf("x%d", " or ", 3*MaxNesting)
	var names []string
	for n := range Parts(mustParse(t, src)) {
		if n.Op == OpName {
			names = append(names, n.Text)
		}
	}
	if got := strings.Join(names, " or "); got != src {
		t.Errorf("a long chain is %s", got)
	}
}
