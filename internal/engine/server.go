package engine

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"mrx/bench"
	"mrx/cluster/launch"
	"mrx/cluster/peer"
	"mrx/cluster/tunnel"
	"mrx/cluster/wire"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
)

// A Server is a peer: it runs the tasks of other processes' jobs.
type Server struct {
	Resources
	Secret
	Listen string
	Ports  launch.Ports
	Root   string // the directory that jobs may read, if any
	// Attached says that a coordinator has launched this process, and holds its standard input.
	Attached      bool
	AllowCommands bool
}

// Serve listens, writes its address to announce, and serves until ctx ends.
func (s Server) Serve(ctx context.Context, process *Process, announce io.Writer) (err error) {
	if len(s.Tmp) > 0 {
		if err := scratch.New(s.Tmp).Check(); err != nil {
			return err
		}
	}
	own := s.withDefaults(1)
	memory.LimitRuntime(own.Memory, true)
	server := &peer.Server{
		Budget:  memory.Divide(own.Memory, memory.Reserved{Network: true}, own.Threads),
		Scratch: scratch.New(s.Tmp).Create, AllowCommands: s.AllowCommands, Tmp: s.Tmp,
	}
	server.Benchmark = bench.OnPeer{Threads: server.Budget.Threads, Memory: int(server.Budget.Tasks)}
	server.BudgetFor = func(p *plan.Plan, links memory.Size) (memory.Budget, error) {
		reserved := p.Reserved().Plus(memory.Reserved{Network: true, Held: links, EachTask: task.CodecMemory(p.Job)})
		return memory.Divide(own.Memory, reserved, own.Threads), reserved.Check(own.Memory)
	}
	if s.Attached {
		server.Disk, server.Security = peer.WholeDisk(), wire.Security{Plaintext: s.Plaintext}
		server.Secret, err = launch.ReadSecret(os.Stdin)
	} else {
		server.Log = func(from net.Addr, cause error) { process.reportf("turned away %s: %v", from, cause) }
		if server.Security, err = s.load(); err == nil && s.Root != "" {
			server.Disk, err = peer.RootedDisk(s.Root)
		}
	}
	if err != nil {
		return &UsageError{err}
	}
	var listeners []net.Listener
	listener, err := launch.Listen(s.Listen, s.Ports)
	switch {
	case err == nil:
		listeners = append(listeners, listener)
	case !s.Attached || !errors.Is(err, syscall.EADDRNOTAVAIL): // a launched peer can do without a port
		return err
	}
	if err := launch.Announce(announce, listener); err != nil {
		return err
	}
	if s.Attached {
		if ctx, server.Coordinator, err = launch.Attach(ctx, tunnel.WindowFor(own.Memory/memory.Size(own.Threads))); err != nil {
			return err
		}
		listeners = append(listeners, server.Coordinator)
	}
	// A signal waits for the job to be dropped, with its commands.
	served := make(chan struct{})
	defer close(served)
	process.atEnd(func() { <-served })
	return server.Serve(ctx, listeners...)
}
