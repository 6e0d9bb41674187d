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
		if vectors, _ := p.Width(); vectors != want {
			t.Errorf("%.40s has %d vectors, want %d", src, vectors, want)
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
