package peer

import (
	"context"
	"io"

	"mrx/cluster/worker"
	"mrx/spill"
)

// Export writes whole runs that the peer holds, as spill.Store.Export does.
func (r *remote) Export(ctx context.Context, w io.Writer, runs []spill.Run) error {
	ctx, done := r.whileAlive(ctx)
	defer done()
	inputs := make([]worker.Input, len(runs))
	for i, run := range runs {
		inputs[i].Run = spill.Run{ID: run.ID}
	}
	return r.team.call(ctx, r.index, request{Fetch: &fetching{inputs}}, func(l *link) error {
		return l.receiveData(func(data io.Reader) error {
			_, err := io.Copy(w, data)
			return err
		})
	})
}
