package split

import (
	"golang.org/x/sync/errgroup"

	"mrx/internal/base/memory"
)

// headsAtOnce is how many files are opened together, which hides the latency of a store.
const headsAtOnce = 16

// lookAtHeads calls look for each of n files, several at a time, and returns its errors.
// A call that fails may have lacked room, so it is made again with all that there is.
func (s *Source) lookAtHeads(n int, look func(i int, room memory.Size) error) []error {
	errs := make([]error, n)
	var group errgroup.Group
	group.SetLimit(headsAtOnce)
	for i := range n {
		group.Go(func() error {
			errs[i] = look(i, s.budget.Tasks/2/headsAtOnce)
			return errs[i]
		})
	}
	if group.Wait() == nil {
		return errs
	}
	for i, err := range errs {
		if err != nil {
			errs[i] = look(i, s.budget.Tasks/2)
		}
	}
	return errs
}
