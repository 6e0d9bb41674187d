package worker

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"mrx/internal/base/memory"
	"mrx/spill"
)

// mostHelpers is how many of the SpareFetches one task may have.
const mostHelpers = 3

// Fetcher copies inputs that one other worker holds into the local store. With
// an error, it returns the copies of the first few.
type Fetcher func(ctx context.Context, inputs []Input, keep memory.Size) ([]Copy, error)

// Copy is another worker's input in the local store.
type Copy struct {
	spill.Run
	Crossed int64 // bytes on the network
	early   bool  // it came during the map
}

// gathered is a task's inputs, all in the local store.
type gathered struct {
	local               []Input
	fetched, prefetched int64
	releases            []func()
	fetchKept           Fetcher // nil in the coordinator's own process
}

func (g *gathered) release() {
	for _, release := range g.releases {
		release()
	}
}

// gather copies what other workers hold and has not been prefetched.
func (l *Local) gather(ctx context.Context, inputs []Input, keep memory.Size, g *gathered) error {
	g.local = slices.Clone(inputs)
	use := func(i int, copied Copy) {
		g.local[i].Run = copied.Run
		g.local[i].Run.Records = inputs[i].Run.Records
		g.fetched += copied.Crossed
		g.releases = append(g.releases, func() { l.Store.Release(copied.ID) })
	}
	var missing, kept []int
	for i, in := range inputs {
		if in.Worker == Coordinator && g.fetchKept != nil {
			kept = append(kept, i)
		} else if in.Worker == l.Index || in.Worker == Coordinator {
			letGo, err := l.Store.Hold(in.Run.ID)
			if err != nil {
				return err
			}
			g.releases = append(g.releases, letGo)
		} else if copied, found := l.prefetched.take(in); found {
			use(i, copied)
			if copied.early {
				g.prefetched += copied.Crossed
			}
		} else {
			missing = append(missing, i)
		}
	}
	if err := l.fetchSome(ctx, g.fetchKept, inputs, kept, keep, use); err != nil {
		return err
	}
	return l.fetchSome(ctx, l.Fetch, inputs, missing, keep, use)
}

// fetchSome hands the inputs at the wanted places to use, with one request to each of their holders.
func (l *Local) fetchSome(ctx context.Context, fetch Fetcher, inputs []Input, wanted []int, keep memory.Size, use func(int, Copy)) error {
	holders := byHolder(inputs, wanted)
	var mu sync.Mutex
	var first error
	fetchRest := func() {
		mu.Lock()
		defer mu.Unlock()
		for len(holders) > 0 && first == nil {
			at := holders[0]
			holders = holders[1:]
			mu.Unlock()
			copies, err := fetch(ctx, pick(inputs, at), keep)
			mu.Lock()
			for n, copied := range copies {
				use(at[n], copied)
			}
			first = cmp.Or(first, err)
		}
	}
	// One holder at a time would leave the links of some idle, while others serve several tasks.
	var helpers sync.WaitGroup
	for more := min(len(holders)-1, mostHelpers); more > 0 && l.SpareFetches.TryAcquire(1); more-- {
		helpers.Go(func() {
			defer l.SpareFetches.Release(1)
			fetchRest()
		})
	}
	fetchRest()
	helpers.Wait()
	return first
}

// byHolder groups the wanted places by the workers that hold those inputs.
func byHolder(inputs []Input, wanted []int) [][]int {
	places := map[int][]int{}
	for _, i := range wanted {
		places[inputs[i].Worker] = append(places[inputs[i].Worker], i)
	}
	// Tasks that started together would otherwise all queue at one worker.
	holders := slices.Collect(maps.Values(places))
	rand.Shuffle(len(holders), func(i, j int) { holders[i], holders[j] = holders[j], holders[i] })
	return holders
}

func pick(inputs []Input, places []int) []Input {
	picked := make([]Input, len(places))
	for n, i := range places {
		picked[n] = inputs[i]
	}
	return picked
}

// loadTables fetches and loads a map task's hash tables, unless an earlier task
// has, and returns its other inputs. It adds what it has fetched to counts.
func (l *Local) loadTables(ctx context.Context, t Task, counts *gathered) (rest []Input, _ error) {
	if !t.Kind.Maps() || l.Plan.Stages[t.Stage].Sides[t.Side].Lookup == nil {
		return t.Inputs, nil
	}
	byTable := map[int][]Input{}
	for _, in := range t.Inputs {
		if l.Plan.Stages[in.Stage].IsTable {
			byTable[in.Stage] = append(byTable[in.Stage], in)
		} else {
			rest = append(rest, in)
		}
	}
	return rest, l.LoadTables(&t.Spec, func(stage int) ([]spill.Run, func(), error) {
		g := &gathered{fetchKept: counts.fetchKept}
		if err := l.gather(ctx, byTable[stage], l.budget.Runs, g); err != nil {
			g.release()
			return nil, nil, err
		}
		counts.fetched += g.fetched
		return runsOf(g.local), g.release, nil
	})
}

func runsOf(inputs []Input) []spill.Run {
	runs := make([]spill.Run, len(inputs))
	for i, in := range inputs {
		runs[i] = in.Run
	}
	return runs
}
