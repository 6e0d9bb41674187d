package peer

import (
	"context"
	"io"

	"mrx/cluster/worker"
	"mrx/spill"
)

// Export hands read whole runs that the peer holds, as spill.Store.Export writes them.
func (r *remote) Export(ctx context.Context, runs []spill.Run, read func(io.Reader) error) error {
	ctx, done := r.whileAlive(ctx)
	defer done()
	inputs := make([]worker.Input, len(runs))
	for i, run := range runs {
		inputs[i].Run = spill.Run{ID: run.ID}
	}
	return r.team.call(ctx, r.index, request{Fetch: newFetching(inputs)}, func(l *link) error {
		return l.receiveData(read)
	})
}
