package peer

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/storage"
	"mrx/spill"
	"mrx/split"
)

const (
	progressInterval = 100 * time.Millisecond
	// idleLinks is how many connections to other peers are kept.
	idleLinks = 32
)

// session is one job on a peer.
type session struct {
	caller
	server *Server
	index  int
	ctx    context.Context
	cancel context.CancelFunc
	guests sync.WaitGroup // the links that work for the job

	started   atomic.Pointer[startedJob]
	output    ownOutput
	generated atomic.Pointer[os.File]
}

type startedJob struct {
	starting
	plan   *plan.Plan
	store  *spill.Store
	worker *worker.Local
}

func (s *Server) newSession(ctx context.Context, id string, j joining) *session {
	job := &session{server: s, index: j.Index}
	job.Network, job.job, job.peers, job.timeout, job.mostIdle = s.Network, id, j.Peers, j.Timeout, idleLinks
	job.ctx, job.cancel = context.WithCancel(ctx)
	if j.Relay && s.Coordinator != nil {
		job.tunnel, job.routes = s.Coordinator.DialPeer, make([]route, len(j.Peers))
		go job.survey(job.ctx, j.Index, idleLinks)
	}
	return job
}

// drop ends the job's work and frees all that it has.
func (s *session) drop() {
	s.cancel()
	s.guests.Wait()
	s.close()
	s.output.close()
	if job := s.started.Load(); job != nil {
		job.worker.Close()
		job.store.Close()
	}
	if file := s.generated.Load(); file != nil {
		file.Close()
	}
}

// serve answers one request. An error ends the link.
func (s *session) serve(l *link, r request) error {
	// The work stops when whoever asked for it no longer listens.
	ctx, cancel := context.WithCancel(s.ctx)
	l.SetIdleTimeout(coordinatorPatience * s.timeout)
	defer l.SetIdleTimeout(0)
	var done atomic.Int64
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel()
	beating.Go(func() {
		if l.beat(ctx, min(progressInterval, s.timeout/beatsInTimeout), done.Load) != nil {
			cancel()
			l.Close()
		}
	})

	var a answer
	var err error
	switch job := s.started.Load(); {
	case r.Probe != nil:
		err = s.probe(ctx, r.Probe.Peer)
	case r.List != nil:
		a.Notes, err = s.list(l, *r.List)
	case r.Read != nil:
		return s.read(l, *r.Read)
	case r.Generate != nil:
		a, err = s.generate(ctx, *r.Generate)
	case r.Start != nil:
		a.Budget, err = s.start(*r.Start)
	case job == nil:
		err = errors.New("the job has not started")
	case r.Run != nil:
		return s.run(ctx, l, job, worker.Attempt{Task: *r.Run, Done: &done})
	case r.Output != nil:
		a.Result.Filled, err = s.prepareOutput(ctx, *r.Output)
	case r.Fetch != nil:
		return l.sendRuns(job.store, *r.Fetch)
	case r.Prefetch != nil:
		err = job.worker.Prefetch(ctx, r.Prefetch.Inputs)
	case r.Validate != nil:
		a, err = s.summarize(ctx, job.store, r.Validate.Runs)
	default:
		err = errors.New("an unknown request")
	}
	if err != nil {
		return l.refuse(err)
	}
	return send(l, kindAnswer, a)
}

// probe fails if no connection can be made. A peer that has stopped answering
// is the coordinator's to notice.
func (s *session) probe(ctx context.Context, peer int) error {
	if peer == s.index || peer < 0 || peer >= len(s.peers) {
		return nil
	}
	if _, err := s.ask(ctx, peer, request{Probe: &probing{peer}}); errors.As(err, new(*unreachedError)) {
		return err
	}
	return nil
}

// list sends the files in answers of a few each. The answer that follows has none.
func (s *session) list(l *link, wanted listing) (notes []string, _ error) {
	sendFiles := func(files []storage.File) error {
		a := answer{Files: make([]split.File, len(files))}
		for i, file := range files {
			a.Files[i] = split.File{File: file, Peer: s.index + 1}
		}
		return send(l, kindAnswer, a)
	}
	for _, pattern := range wanted.Patterns {
		more, err := s.server.Disk.list(pattern, wanted.AsIs, memory.NewAccount(s.server.Budget.Total, s.server.Budget.Reserved), sendFiles)
		if notes = append(notes, more...); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

func (s *session) openOwn(file split.File) (split.Bytes, error) {
	if generated := s.generated.Load(); generated != nil {
		return storage.Duplicate(generated.Fd(), generated.Name())
	}
	opened, err := s.server.Disk.openOwn(file.OnDisk())
	if err != nil {
		return nil, err
	}
	return file.Within(opened), nil
}

func (s *session) read(l *link, want stretch) error {
	opened, err := s.openOwn(want.File)
	if err != nil {
		return l.refuse(err)
	}
	defer opened.Close()
	return l.sendStretch(want.File, opened, want)
}

// start returns the division of this peer's memory that suits the job.
func (s *session) start(r starting) (budget memory.Budget, err error) {
	if r.Setup.Job.RunsCommands() && !s.server.AllowCommands {
		return budget, errors.New("it runs a job's own commands only if it was started with --allow-commands")
	}
	if s.server.Coordinator != nil {
		r.Grants.Use()
	}
	job := &startedJob{starting: r}
	if job.plan, err = plan.New(r.Setup.Job, r.Setup.Inputs, s.admit); err != nil {
		return budget, err
	}
	links, spare := linksMemory(len(s.peers)), spareFetches(s.server.Budget, len(s.peers))
	if r.Tunnelled && s.server.Coordinator != nil {
		// All its fetches may share one session.
		links, spare = links+tunnelMemory(s.server.Coordinator)*memory.Size(s.server.Budget.Threads), 0
	}
	links += fetchMemory * memory.Size(spare)
	if budget, err = s.server.BudgetFor(job.plan, links); err != nil {
		return budget, err
	}
	job.store = spill.NewStore(r.Setup.Job.SpillCodec, budget.Index, func() (spill.File, error) { return s.server.Scratch() })
	job.worker = worker.NewLocal(job.plan, budget, job.store)
	job.worker.Workspace.Scratch = s.server.Tmp
	job.worker.Index, job.worker.Fetch = s.index, s.fetch
	job.worker.SpareFetches = semaphore.NewWeighted(int64(spare))
	s.started.CompareAndSwap(nil, job)
	return budget, nil
}

// admit is the plan.Admit of a job on this peer.
func (s *session) admit(once, eachTask memory.Size) error {
	return memory.Reserved{Network: true, Held: once, EachTask: eachTask}.Check(s.server.Budget.Total)
}
