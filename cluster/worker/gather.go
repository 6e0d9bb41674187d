package worker

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"mrx/internal/memory"
)

// gathered is a task's inputs, all in the local store.
type gathered struct {
	local    []Input
	fetched  int64
	releases []func()
}

func (g *gathered) release() {
	for _, release := range g.releases {
		release()
	}
}

// gather copies what other workers hold, with one request to each.
func (l *Local) gather(ctx context.Context, inputs []Input, keep memory.Size) (*gathered, error) {
	g := &gathered{local: slices.Clone(inputs)}
	elsewhere := map[int][]int{}
	for i, in := range inputs {
		if in.Worker != l.Index {
			elsewhere[in.Worker] = append(elsewhere[in.Worker], i)
			continue
		}
		letGo, err := l.store.Hold(in.Run.ID)
		if err != nil {
			return g, err
		}
		g.releases = append(g.releases, letGo)
	}
	// Tasks that started together would otherwise all queue at one worker.
	holders := slices.Collect(maps.Keys(elsewhere))
	rand.Shuffle(len(holders), func(i, j int) { holders[i], holders[j] = holders[j], holders[i] })
	for _, holder := range holders {
		var wanted []Input
		for _, i := range elsewhere[holder] {
			wanted = append(wanted, inputs[i])
		}
		copies, bytes, err := l.Fetch(ctx, wanted, keep)
		g.releases = append(g.releases, func() { l.Release(copies) })
		if g.fetched += bytes; err != nil {
			return g, err
		}
		for n, i := range elsewhere[holder] {
			g.local[i].Run = copies[n]
			g.local[i].Run.Records = inputs[i].Run.Records
		}
	}
	return g, nil
}
