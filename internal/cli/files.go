package cli

import (
	"context"

	programs "mrx/internal/command"
	"mrx/internal/job"
	"mrx/internal/memory"
)

// ship gives the job the files that its commands need.
func (e *engine) ship(ctx context.Context, wanted []job.File) (err error) {
	if e.job.Files, err = programs.Gather(ctx, wanted); err == nil && wanted != nil && e.peers.wanted() {
		peers := e.peers.local + len(e.peers.ssh.Hosts) + len(e.peers.standing)
		err = programs.Load(e.job.Files, peers, e.settle(1+e.peers.local).memory)
	}
	for _, file := range e.job.Files {
		e.held += memory.Size(len(file.Data))
	}
	return err
}
