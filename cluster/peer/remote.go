package peer

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	stores "mrx/internal/storage/remote"
	"mrx/spill"
)

const (
	// queuePatience is the number of timeouts for which a job waits for a busy peer.
	queuePatience = 30
	busyNotice    = time.Second
	lateStart     = 3 * time.Second
)

// remote is one peer as a worker.
type remote struct {
	team     *Team
	index    int
	budget   memory.Budget
	machine  string
	process  string
	hosts    stores.Machine
	claimed  chan struct{}
	control  *link
	life     context.Context
	lose     context.CancelCauseFunc
	resident atomic.Int64
}

func (t *Team) join(ctx context.Context, index int) (*remote, error) {
	dial := t.dial
	if t.tunnel != nil {
		dial = t.dialTunnel // the peer lives only as long as that does
	}
	control, err := dial(ctx, index)
	// A peer that was started with the job may not listen yet.
	for until := time.Now().Add(min(t.timeout, lateStart)); errors.Is(err, syscall.ECONNREFUSED) && time.Now().Before(until); {
		time.Sleep(lateStart / 100)
		control, err = dial(ctx, index)
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { control.Close() })()
	var welcome answer
	if err = send(control, kindRequest, request{Job: t.job, Join: &joining{index, t.peers, t.timeout, t.tunnel != nil}}); err == nil {
		welcome, err = receive[answer](control, kindAnswer)
	}
	if err != nil {
		control.Close()
		return nil, err
	}
	r := &remote{team: t, index: index, budget: welcome.Budget, machine: welcome.Machine, process: welcome.Process, hosts: welcome.Hosts, control: control}
	r.claimed = make(chan struct{})
	life, end := context.WithCancelCause(context.Background())
	r.life, r.lose = life, func(cause error) { end(t.whyLost(cause)) }
	context.AfterFunc(r.life, func() {
		control.Close()
		if t.Tunnels != nil {
			t.Tunnels[index].Close() // others would wait on what is relayed to it for as long as they hear the coordinator
		}
	})
	control.progress = &r.resident
	t.pauses.look()
	beat := func() int64 {
		t.pauses.look()
		return 0
	}
	go func() { r.lose(t.inWords(control.beat(r.life, t.timeout/beatsInTimeout, beat))) }()
	go func() {
		err := control.expect(kindClaim)
		if err == nil {
			close(r.claimed)
			err = cmp.Or(control.expect(kindClaim), unexpected(kindClaim))
		}
		r.lose(t.inWords(err))
	}()
	return r, nil
}

// claim waits until the peer has no other job, and calls busy if that takes a while.
func (r *remote) claim(ctx context.Context, busy func()) error {
	if err := r.control.Send(kindClaim); err != nil {
		return r.team.inWords(err)
	}
	patience := queuePatience * r.team.timeout
	for notice, limit := time.After(busyNotice), time.After(patience); ; {
		select {
		case <-r.claimed:
			return nil
		case <-notice:
			busy()
		case <-limit:
			return fmt.Errorf("it is still busy with another job after %s; a longer --peer-timeout waits longer", patience)
		case <-r.life.Done():
			return context.Cause(r.life)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (r *remote) Budget() memory.Budget    { return r.budget }
func (r *remote) Context() context.Context { return r.life }

// Machine returns the names of the peer's host.
func (r *remote) Machine() stores.Machine { return r.hosts }

func (r *remote) Prefetch(ctx context.Context, inputs []worker.Input) error {
	_, err := r.ask(ctx, request{Prefetch: newFetching(inputs)})
	return err
}

func (r *remote) Release(runs []spill.Run) {
	var ids []byte
	for _, run := range runs {
		ids = binary.LittleEndian.AppendUint64(ids, uint64(run.ID))
	}
	if err := r.control.Send(kindRelease, ids); err != nil {
		r.lose(r.team.inWords(err))
	}
}

// whileAlive returns a context that also ends when the peer is lost.
func (r *remote) whileAlive(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(r.life, func() { cancel(context.Cause(r.life)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

func (r *remote) ask(ctx context.Context, q request) (answer, error) {
	ctx, done := r.whileAlive(ctx)
	defer done()
	return r.team.ask(ctx, r.index, q)
}
