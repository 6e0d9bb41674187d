package worker

import (
	"context"
	"slices"

	"mrx/internal/base/memory"
	"mrx/spill"
)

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

// use puts a copy in the place of input i.
func (g *gathered) use(store *spill.Store, i int, copied Copy) {
	copied.Records = g.local[i].Run.Records
	g.local[i].Run = copied.Run
	g.fetched += copied.Crossed
	if copied.early {
		g.prefetched += copied.Crossed
	}
	g.releases = append(g.releases, func() { store.Release(copied.ID) })
}

// gather copies what other workers hold, and starts on the inputs of later tasks.
func (l *Local) gather(ctx context.Context, inputs []Input, later [][]Input, keep memory.Size, g *gathered) (err error) {
	g.local = slices.Clone(inputs)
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
		} else {
			missing = append(missing, i)
		}
	}
	if len(kept) > 0 {
		var copies []Copy
		copies, err = g.fetchKept(ctx, pick(inputs, kept), keep)
		for n, copied := range copies {
			g.use(l.Store, kept[n], copied)
		}
	}
	for missing = l.takeCopies(g, missing); err == nil && len(missing)+len(later) > 0; missing = l.takeCopies(g, missing) {
		err, later = l.fetch(newOrder(ctx), pick(inputs, missing), later, keep), nil
	}
	return err
}

// takeCopies uses those that have arrived of the inputs at some places, and returns the other places.
func (l *Local) takeCopies(g *gathered, places []int) (missing []int) {
	for _, i := range places {
		if copied, found := l.prefetched.take(g.local[i]); found {
			g.use(l.Store, i, copied)
		} else {
			missing = append(missing, i)
		}
	}
	return missing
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
		if err := l.gather(ctx, byTable[stage], nil, l.budget.Runs, g); err != nil {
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
