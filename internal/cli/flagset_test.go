package cli

import (
	"slices"
	"testing"
)

func TestWordsAreNotCopiedForEachOther(t *testing.T) {
	args := append(slices.Repeat([]string{"word"}, 5000), "--count", "-", "--", "--last")
	var words []string
	allocations := testing.AllocsPerRun(1, func() {
		f := newFlagSet("search")
		f.Bool("count", false, "")
		words, _ = f.parse(args)
	})
	if len(words) != 5002 || words[5000] != "-" || words[5001] != "--last" || allocations > 100 {
		t.Errorf("%d words took %v allocations", len(words), allocations)
	}
}
