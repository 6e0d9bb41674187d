package engine

import (
	"context"

	"mrx/cluster"
	"mrx/cluster/peer"
	"mrx/internal/output/encode"
	"mrx/internal/output/parquet"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/split"
)

// A delegate finds out, once the peers have the job, what they can write themselves.
type delegate func(context.Context, *split.Source) (cluster.Delegation, error)

func (e *Engine) partFrame(frame publish.Frame) publish.PartFrame {
	return publish.PartFrame{Preamble: frame.Preamble, Codec: frame.Codec, Array: frame.Array, Folders: e.Job.Writing.Folders(), Parquet: frame.Parquet != nil}
}

// delegateRows returns nil for output that only the coordinator can put together.
func (e *Engine) delegateRows(p *plan.Plan, destination *publish.Destination, rows *publish.Framed) delegate {
	switch {
	case !rows.Packed && rows.Parquet == nil:
		return nil
	case rows.Parts > 0 || e.Job.Writing.Folders():
		return e.delegateParts(p, destination, e.partFrame(rows.Frame), e.sharedRows(rows))
	// A late attempt may still write its stretch, so every attempt must give the same bytes.
	case rows.Parquet != nil || rows.Codec != encode.Plain || rows.Array || e.Job.RunsCommands():
		return nil
	}
	return func(ctx context.Context, _ *split.Source) (d cluster.Delegation, _ error) {
		shared, err := e.team.ShareFile(ctx, destination)
		if shared {
			d.Kind = cluster.Extents
		}
		return d, err
	}
}

// sharedRows is how the parts or folders that peers write become those of rows.
func (e *Engine) sharedRows(rows *publish.Framed) cluster.Delegation {
	return cluster.Delegation{
		Take: func(_, part int, folders []string, filled []publish.Filled) (err error) {
			if folders == nil {
				return rows.Take(part, filled[0])
			}
			for i := 0; i < len(folders) && err == nil; i++ {
				err = rows.TakeFolder(folders[i], filled[i])
			}
			return err
		},
		Settle: func(columns parquet.Survey) {
			e.team.SettleColumns(columns)
			if rows.Parquet != nil {
				rows.Parquet.Settle(columns)
			}
		},
	}
}

func (e *Engine) delegateParts(p *plan.Plan, destination *publish.Destination, frame publish.PartFrame, d cluster.Delegation) delegate {
	return func(ctx context.Context, source *split.Source) (cluster.Delegation, error) {
		// The rows of a pipe that is only mapped all go to the first part, and need not wait for its end.
		flows := source.Streams() && len(p.Stages) == 1 && p.Stages[0].Shape == plan.Map
		if !flows && e.team.ShareParts(ctx, destination, frame) {
			d.Kind = cluster.SharedParts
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
			portions, err = e.team.OpenPortions(ctx, target, e.partFrame(frame))
			return cluster.Delegation{Kind: cluster.OwnParts, Take: portions.Take, Settle: e.team.SettleColumns}, err
		},
		commit: func() error { return portions.Commit() },
	}
}
