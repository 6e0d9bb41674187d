package memory

import "sync"

// listing is the account of the one Listing that runs.
var listing struct {
	turn sync.Mutex
	sync.Mutex
	tally
}

type tally struct {
	running, over     bool
	size, peak, later Size
}

// Listing runs list, which finds a job's files and tells Tally what they take.
// Once they pass the process's limit, list goes on but keeps nothing, so that the
// refusal can ask for enough for them all.
func Listing(list func() error) error {
	listing.turn.Lock()
	defer listing.turn.Unlock()
	swapTally(tally{running: true})
	err := list()
	if t := swapTally(tally{}); err == nil && t.over {
		// Files have been left out, so the job must not go on whatever else would fit.
		limit, others := accounted(max(t.peak, t.size+t.later), 0)
		return others.refuse(limit, 0)
	}
	return err
}

func swapTally(next tally) (before tally) {
	listing.Lock()
	defer listing.Unlock()
	before, listing.tally = listing.tally, next
	return before
}

// Tally counts memory that a Listing is about to take, or with a negative size
// that is gone. It reports false from the time that there was no room.
func Tally(size Size) bool {
	t := &listing
	t.Lock()
	defer t.Unlock()
	if t.running {
		t.size += size
		t.peak = max(t.peak, t.size)
		// No task runs yet, so the list may have their memory too.
		limit, others := accounted(ample(t.size), 0)
		t.over = t.over || limit != 0 && others.usable(limit) < 0
	}
	return !t.over
}

// Foresee adds what the job will need after a Listing to that one's refusal.
func Foresee(size Size) {
	listing.Lock()
	defer listing.Unlock()
	listing.later += size
}

// OfString is what a string takes as one of a growing list.
func OfString(s string) Size {
	const header, rounding = 2 * 16, 8
	return ample(Size(len(s))) + header + rounding
}
