package engine

import (
	"context"

	"mrx/cluster"
	"mrx/cluster/peer"
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/split"
)

// A delegate finds out, once the peers have the job, what they can write themselves.
type delegate func(context.Context, *split.Source) (cluster.Delegation, error)

func partFrame(frame publish.Frame) publish.PartFrame {
	return publish.PartFrame{Preamble: frame.Preamble, Codec: frame.Codec, Array: frame.Array}
}

// delegateRows returns nil for output that only the coordinator can put together.
func (e *Engine) delegateRows(p *plan.Plan, destination *publish.Destination, rows *publish.Framed) delegate {
	switch {
	case !rows.Packed || rows.Parquet != nil || e.Job.Writing.Folders():
		return nil
	case rows.Parts > 0:
		return e.delegateParts(p, destination, partFrame(rows.Frame), rows.Take)
	// A late attempt may still write its stretch, so every attempt must give the same bytes.
	case rows.Codec != encode.Plain || rows.Array || e.Job.RunsCommands():
		return nil
	}
	return func(ctx context.Context, _ *split.Source) (d cluster.Delegation, _ error) {
		if e.team.ShareFile(ctx, destination) {
			d.Kind = cluster.Extents
		}
		return d, nil
	}
}

func (e *Engine) delegateParts(p *plan.Plan, destination *publish.Destination, frame publish.PartFrame, take func(int, publish.Filled) error) delegate {
	return func(ctx context.Context, source *split.Source) (d cluster.Delegation, _ error) {
		// The rows of a pipe that is only mapped all go to the first part, and need not wait for its end.
		flows := source.Streams() && len(p.Stages) == 1 && p.Stages[0].Shape == plan.Map
		if !flows && e.team.ShareParts(ctx, destination, frame) {
			d.Kind = cluster.SharedParts
			d.Take = func(_, part int, filled publish.Filled) error { return take(part, filled) }
		}
		return d, nil
	}
}

// resultsOnPeers is for --peer-output.
func (e *Engine) resultsOnPeers(target publish.Target, frame publish.Frame) results {
	target.Path = e.Peers.Output
	var portions *peer.Portions
	return results{
		delegate: func(ctx context.Context, _ *split.Source) (_ cluster.Delegation, err error) {
			portions, err = e.team.OpenPortions(ctx, target, partFrame(frame))
			return cluster.Delegation{Kind: cluster.OwnParts, Take: portions.Take}, err
		},
		commit: func() error { return portions.Commit() },
	}
}
