package cli

import (
	"context"

	programs "mrx/internal/command"
	"mrx/internal/job"
)

// ship gives the job the files that its commands need.
func (e *engine) ship(ctx context.Context, wanted []job.File) (err error) {
	if e.job.Files, err = programs.Gather(ctx, wanted); err != nil || !e.peers.wanted() {
		return err
	}
	peers := e.peers.local + len(e.peers.ssh.Hosts) + len(e.peers.standing)
	return programs.Load(e.job.Files, peers, e.settle(1+e.peers.local).memory)
}
