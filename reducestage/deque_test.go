package reducestage

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/scratch"
	"mrx/spill"
)

func TestADequeHoldsWhatASliceDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	space := scratch.New([]string{t.TempDir()})
	store := spill.NewStore(job.SpillNone, memory.MiB, func() (spill.File, error) { return space.Create() })
	defer store.Close()
	d := &deque{task: &Task{Store: store}, segmentSize: 100}
	defer d.clear()
	var want []string
	spooled := false
	for i := range 20_000 {
		var got, wanted string
		var err error
		// It grows and shrinks by turns, so that both ends reach the spooled segments.
		switch pushes := 3 + 4*(1-i/1000%2); {
		case len(want) == 0 || r.IntN(10) < pushes:
			number, padding := fmt.Sprint(i), strings.Repeat("x", r.IntN(40))
			want, err = append(want, number+padding), d.push(number, padding)
		case r.IntN(2) == 0:
			wanted, want = want[0], want[1:]
			got, err = d.popFront()
		default:
			wanted, want = want[len(want)-1], want[:len(want)-1]
			got, err = d.popBack()
		}
		if err != nil || got != wanted || d.count != int64(len(want)) {
			t.Fatalf("step %d: got %q and %d left, want %q and %d; %v", i, got, d.count, wanted, len(want), err)
		}
		spooled = spooled || len(d.middle) > 1
	}
	if !spooled {
		t.Error("nothing was spooled")
	}
}
