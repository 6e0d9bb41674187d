package worker

import (
	"context"
	"maps"
	"sync"

	"mrx/internal/plan"
	"mrx/mapstage"
	"mrx/spill"
)

// joinTables are the right sides of joins that this worker has loaded, by the stage that made each.
type joinTables struct {
	mu     sync.Mutex
	tables map[int]*mapstage.JoinTable
}

func (j *joinTables) loaded() map[int]*mapstage.JoinTable {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.tables)
}

func (j *joinTables) free() {
	for _, table := range j.loaded() {
		table.Free()
	}
}

// loadTables fetches and loads a map task's tables, unless an earlier task has,
// and returns its other inputs. It adds what it has fetched to counts.
func (l *Local) loadTables(ctx context.Context, t Task, counts *gathered) (rest []Input, _ error) {
	side := l.plan.Stages[t.Stage].Sides[t.Side]
	if side.Lookup == nil || t.Kind == Compact || t.Kind == Reduce {
		return t.Inputs, nil
	}
	byTable := map[int][]Input{}
	for _, in := range t.Inputs {
		if l.plan.Stages[in.Stage].IsTable {
			byTable[in.Stage] = append(byTable[in.Stage], in)
		} else {
			rest = append(rest, in)
		}
	}
	l.tables.mu.Lock()
	defer l.tables.mu.Unlock()
	for ; side.Lookup != nil; side = side.Lookup.Left {
		if l.tables.tables[side.Lookup.Table] != nil {
			continue
		}
		table, err := l.loadTable(ctx, side.Lookup, byTable[side.Lookup.Table], counts)
		if err != nil {
			return nil, err
		}
		l.tables.tables[side.Lookup.Table] = table
	}
	return rest, nil
}

func (l *Local) loadTable(ctx context.Context, lookup *plan.Lookup, inputs []Input, counts *gathered) (*mapstage.JoinTable, error) {
	g := new(gathered)
	defer g.release()
	if err := l.gather(ctx, inputs, l.budget.Runs, g); err != nil {
		return nil, err
	}
	counts.fetched += g.fetched
	return mapstage.LoadJoinTable(lookup, l.store, runsOf(g.local))
}

func runsOf(inputs []Input) []spill.Run {
	runs := make([]spill.Run, len(inputs))
	for i, in := range inputs {
		runs[i] = in.Run
	}
	return runs
}
