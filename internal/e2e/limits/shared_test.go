package limits

import (
	"fmt"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// TestItemsThatReuseEarlierOnes would not end if a shared part were planned or
// computed once for each way to reach it.
func TestItemsThatReuseEarlierOnes(t *testing.T) {
	const steps, groups = 60, 500
	var input, want strings.Builder
	for k := range groups {
		fmt.Fprintf(&input, "%d\n", k)
		fmt.Fprintf(&want, "%d\n", k)
	}
	for _, step := range []string{"@ + @ - @", "if(k % # > 0, @, 0) + if(k % (# + 1) > 0, @, 0) - if(k % # > 0, @, 0) + if(k % (# + 1) > 0, 0, @)"} {
		items := "a0 = sum($1)"
		for i := range steps {
			items += fmt.Sprintf(", a%d = %s", i+1, strings.NewReplacer("@", fmt.Sprint("a", i), "#", fmt.Sprint(i+2)).Replace(step))
		}
		got := mrxtest.Run(t, t.TempDir(), input.String(), "run", "--memory", "32M", "--key", "k = $1", "--reduce", items, "then", "--map", fmt.Sprint("a", steps))
		if got.Stdout != want.String() {
			t.Errorf("%s: exit %d: %.80q %.400s", step, got.Status, got.Stdout, got.Stderr)
		}
	}
}
