package peer

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mrx/cluster/tunnel"
	"mrx/cluster/wire"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	stores "mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/watch/progress"
	"mrx/spill"
)

const (
	// firstRequestWait is how long a new connection may say nothing.
	firstRequestWait = 30 * time.Second
	// coordinatorPatience is the number of timeouts after which a silent
	// coordinator has gone. Nothing is gained by giving up on it sooner.
	coordinatorPatience = 3
)

// Server is a peer. It takes one job at a time, which may use all its memory;
// others wait their turn.
type Server struct {
	Benchmark Benchmark
	Network
	// Budget divides its memory for any job, and BudgetFor for one that is
	// planned and whose connections take so much.
	Budget        memory.Budget
	BudgetFor     func(p *plan.Plan, links memory.Size) (memory.Budget, error)
	Disk          Disk
	Scratch       func() (*scratch.File, error)
	AllowCommands bool
	Tmp           []string // for the files that a job ships
	// Coordinator, if set, leads to the one that has launched this peer.
	Coordinator *tunnel.Tunnel
	// Log, if set, is told of connections that are turned away.
	Log func(from net.Addr, cause error)

	process string
	index   atomic.Int64 // in the job that joined last
	vacancy chan struct{}
	mu      sync.Mutex
	job     *session
}

// Serve takes jobs, at one listener or more, until ctx ends, and returns when the last has been dropped.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) error {
	s.process, s.vacancy = rand.Text(), make(chan struct{}, 1)
	serve := func(listener net.Listener) error {
		defer context.AfterFunc(ctx, func() { listener.Close() })()
		return wire.Serve(listener, s.Security, func(conn *wire.Conn) { s.handle(ctx, newLink(conn)) }, s.Log)
	}
	var others errgroup.Group
	for _, listener := range listeners[1:] {
		others.Go(func() error { return serve(listener) })
	}
	err := cmp.Or(serve(listeners[0]), others.Wait())
	s.vacancy <- struct{}{}
	return err
}

func (s *Server) handle(ctx context.Context, l *link) {
	defer l.Close()
	defer context.AfterFunc(ctx, func() { l.Close() })()
	l.SetIdleTimeout(firstRequestWait)
	r, err := receive[request](l, kindRequest)
	if err != nil {
		return
	}
	if r.Identify {
		_ = send(l, kindAnswer, answer{Index: int(s.index.Load())}) // without it, the caller takes another way
		return
	}
	if r.Join != nil {
		s.host(ctx, l, r.Job, *r.Join)
		return
	}
	job := s.enter(r.Job)
	if job == nil {
		return // a refusal would end the whole job, which may go on without this peer
	}
	defer job.guests.Done()
	defer context.AfterFunc(job.ctx, func() { l.Close() })()
	for err == nil {
		if err = job.serve(l, r); err == nil {
			r, err = receive[request](l, kindRequest)
		}
	}
}

// enter returns the running job, if it is the one named, and keeps it from being dropped.
func (s *Server) enter(id string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.job == nil || s.job.job != id {
		return nil
	}
	s.job.guests.Add(1)
	return s.job
}

// host keeps a job for as long as its coordinator shows on the control link.
func (s *Server) host(ctx context.Context, control *link, id string, j joining) {
	if j.Timeout < beatsInTimeout || j.Index < 0 || j.Index >= len(j.Peers) {
		return
	}
	s.index.Store(int64(j.Index))
	control.SetIdleTimeout(coordinatorPatience * j.Timeout)
	if host, _, err := net.SplitHostPort(j.Peers[j.Index].Dial); err == nil {
		stores.CallHere(host)
	}
	if send(control, kindAnswer, answer{Budget: s.Budget, Machine: machineID(), Process: s.process, Hosts: stores.Here()}) != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_ = control.beat(ctx, min(j.Timeout/beatsInTimeout, time.Second), progress.OwnResident) // it is over either way
		control.Close()
		cancel()
	}()
	if control.expect(kindClaim) != nil {
		return
	}
	select {
	case s.vacancy <- struct{}{}:
		defer func() { <-s.vacancy }()
	case <-ctx.Done():
		return
	}
	job := s.newSession(ctx, id, j)
	s.setJob(job)
	defer func() {
		s.setJob(nil)
		job.drop()
		debug.FreeOSMemory()
	}()
	if control.Send(kindClaim) != nil {
		return
	}
	for {
		kind, ids, err := control.next(nil, longestMessage)
		if err != nil || kind != kindRelease {
			return
		}
		for started := job.started.Load(); started != nil && len(ids) >= 8; ids = ids[8:] {
			started.store.Release(spill.RunID(binary.LittleEndian.Uint64(ids)))
		}
	}
}

func (s *Server) setJob(job *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job = job
}
