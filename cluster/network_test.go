package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"mrx/cluster"
	"mrx/cluster/peer"
	"mrx/cluster/wire"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
)

type mishap string

const (
	failOnce   mishap = "once"
	failAlways mishap = "lasting"
	shortWrite mishap = "short write"
	flippedBit mishap = "flipped bit"
)

var errInjected = errors.New("injected fault")

// saboteur numbers the dials, reads and writes of all ends, and spoils one.
type saboteur struct {
	mishap mishap
	// left counts down to the operation that is spoilt.
	left atomic.Int64
}

func (s *saboteur) strikes() bool {
	left := s.left.Add(-1)
	return left == 0 || left < 0 && s.mishap == failAlways
}

type spoiltConn struct {
	net.Conn
	*saboteur
}

func (c spoiltConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && (c.mishap == failOnce || c.mishap == failAlways) && c.strikes() {
		return 0, errInjected
	}
	return n, err
}

func (c spoiltConn) Write(p []byte) (int, error) {
	if !c.strikes() {
		return c.Conn.Write(p)
	}
	switch c.mishap {
	case flippedBit:
		damaged := append([]byte(nil), p...)
		damaged[len(p)*2/3] ^= 4
		return c.Conn.Write(damaged)
	case shortWrite:
		n, _ := c.Conn.Write(p[:len(p)/2])
		return n, errInjected
	}
	return 0, errInjected
}

type spoiltListener struct {
	net.Listener
	*saboteur
}

func (l spoiltListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return spoiltConn{conn, l.saboteur}, err
}

func (s *saboteur) dial(ctx context.Context, address string) (net.Conn, error) {
	if s.strikes() {
		return nil, errInjected
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	return spoiltConn{conn, s}, err
}

// site is standing peers in this process. They see no files, so input is shipped.
type site struct {
	saboteur
	network   peer.Network
	addresses []peer.Address
	// started, if set, is called before a job's first task.
	started func()
}

// newSite lets adjust, if it is not nil, change each server before it starts.
func newSite(t *testing.T, peers int, plaintext bool, adjust func(int, *peer.Server)) *site {
	s := new(site)
	s.network = peer.Network{Security: wire.Security{Secret: "a secret for the tests", Plaintext: plaintext}, Dial: s.dial}
	var serving sync.WaitGroup
	for i := range peers {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		server := &peer.Server{Network: s.network, Budget: smallBudget(), Scratch: scratch.New([]string{t.TempDir()}).Create}
		server.BudgetFor = func(*plan.Plan, memory.Size) (memory.Budget, error) { return server.Budget, nil }
		if adjust != nil {
			adjust(i, server)
		}
		serving.Go(func() {
			if err := server.Serve(t.Context(), spoiltListener{listener, &s.saboteur}); err != nil {
				t.Error(err)
			}
		})
		s.addresses = append(s.addresses, peer.Address{Name: fmt.Sprint("p", i), Dial: listener.Addr().String()})
	}
	t.Cleanup(serving.Wait)
	return s
}

func (s *site) run(t *testing.T, job sample, addresses ...peer.Address) (answer, task.Stats) {
	var team *peer.Team
	defer func() {
		if team != nil {
			team.Close()
		}
	}()
	return job.run(t.Context(), t, func(j *cluster.Job, setup worker.Setup) (err error) {
		if team, err = peer.Join(t.Context(), addresses, s.network, 5*time.Second, func(string) {}); err != nil {
			return fmt.Errorf("joining: %w", err)
		}
		j.Workers, j.Peers = team.Workers(), team.Names()
		if err = team.Start(t.Context(), setup, j.Plan, j.Store, j.Room); s.started != nil {
			s.started()
		}
		return err
	})
}

func descriptors(t *testing.T) int {
	dir, err := os.Open("/dev/fd")
	check(t, err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	check(t, err)
	return len(names)
}

// baseline is what the process has before a job.
type baseline struct {
	ignored                 goleak.Option
	goroutines, descriptors int
}

// expectIdle waits for the peers to drop a job, with all its goroutines and descriptors.
func expectIdle(t *testing.T, what string, idle baseline) {
	t.Helper()
	// One clean look is enough: a peer may yet accept, and drop, a connection that its dialer gave up.
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) {
		late := time.Now().After(deadline)
		if runtime.NumGoroutine() > idle.goroutines && !late {
			continue
		}
		err, open := goleak.Find(idle.ignored), descriptors(t)
		if err == nil && open <= idle.descriptors {
			return
		} else if late {
			t.Fatalf("after %s, %d descriptors are open where %d were; %v", what, open, idle.descriptors, err)
		}
	}
}

func TestNetworkOperationsMayFail(t *testing.T) { failOperations(t, 7) }

// failOperations runs jobs once for each of their network operations that a stride reaches, and spoils that one.
func failOperations(t *testing.T, stride int64) {
	chain, prefetching := named(t, "hashed", 100), named(t, "many hashed runs", 100)
	chain.splitSize, chain.job.KeepRejects = 4*chain.splitSize, true
	prefetching.splitSize = chain.splitSize / 2
	for _, job := range []sample{chain, prefetching} {
		job.job.Writing.Parts = 2
		t.Run(job.name, func(t *testing.T) { failOperationsOf(t, job, stride) })
	}
}

func failOperationsOf(t *testing.T, job sample, stride int64) {
	want := job.alone(t)
	for i, c := range []struct {
		mishap    mishap
		plaintext bool
	}{{failOnce, true}, {failAlways, true}, {shortWrite, true}, {flippedBit, true}, {flippedBit, false}} {
		t.Run(fmt.Sprint(c.mishap, ", plaintext ", c.plaintext), func(t *testing.T) {
			s := newSite(t, 2, c.plaintext, nil)
			s.mishap = c.mishap
			idle := baseline{goleak.IgnoreCurrent(), runtime.NumGoroutine(), descriptors(t)}
			for n := 1 + int64(i)%stride; s.left.Load() <= 0; n += stride {
				what := fmt.Sprint("operation ", n)
				s.left.Store(n)
				got, _ := s.run(t, job, s.addresses...)
				excused := strings.HasPrefix(got.Error, "joining: peer p") || c.mishap == failAlways && strings.Contains(got.Error, "peer")
				if !excused || s.left.Load() > 0 {
					expectAnswer(t, what, got, want)
				}
				expectIdle(t, what, idle)
			}
		})
	}
}
