// Package task holds the rules that both engines follow: how a job's inputs lead
// to its plan, and how its tasks are cut, tried again and accepted.
package task

import (
	"context"

	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/mapstage"
	"mrx/split"
)

// Sides pairs each of a query's inputs with its files.
func Sides(q *plan.Query, files []split.List) []split.Side {
	sides := make([]split.Side, len(files))
	for i, input := range q.Inputs() {
		sides[i] = split.Side{Rules: split.Rules{Reading: input.Reading, Needs: input.Needs}, List: files[i]}
	}
	return sides
}

// Plan looks at the heads of a job's inputs, measures the right sides of its
// joins, and plans it. limit is the least memory of any process that will map.
func Plan(ctx context.Context, q *plan.Query, source *split.Source, limit memory.Size) (*plan.Plan, error) {
	firsts, err := source.Firsts(ctx)
	if err != nil {
		budget := source.Budget()
		budget.Others.Doubles = true // a file's head is read by doubling
		return nil, NewFailure(err, budget.Explain).Err(0, 0)
	}
	// Tables leave most of the memory to the tasks, and the least that a job needs to itself.
	inputs, room := q.Inputs(), (limit-memory.Least*3/4)/3
	for i := range inputs {
		inputs[i].First = firsts[i]
		if !q.MayBeTable(i) {
			continue
		}
		length, records, ok := source.Measure(ctx, i, min(int64(room), mapstage.MostTableBytes))
		if need := mapstage.JoinTableMemory(length, records); ok && need <= room {
			inputs[i].Table, room = int64(need), room-need
		}
	}
	return q.Plan(inputs)
}
