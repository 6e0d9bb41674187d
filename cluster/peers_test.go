package cluster_test

import (
	"context"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"

	"mrx/cluster/peer"
	"mrx/internal/task"
)

func TestEveryKindOfJobOnPeers(t *testing.T) {
	s := newSite(t, 3, false, nil)
	for _, job := range samples(t, 4000) {
		got, stats := s.run(t, job, s.addresses...)
		expectAnswer(t, job.name, got, job.alone(t))
		if job.name == "many hashed runs" && stats.PrefetchedBytes == 0 {
			t.Errorf("none of its %d shuffled bytes came during the map", stats.ShuffleBytes)
		}
	}
}

func TestJobsTakeTurnsOnPeers(t *testing.T) {
	s, job := newSite(t, 3, false, nil), named(t, "group", 200)
	answers := make([]answer, 6)
	var running sync.WaitGroup
	for i := range answers {
		running.Go(func() { answers[i], _ = s.run(t, job, s.addresses[i%3], s.addresses[(i+1+i/3)%3]) })
	}
	running.Wait()
	for _, got := range answers {
		expectAnswer(t, "among other jobs", got, job.alone(t))
	}
	if got, _ := s.run(t, job, s.addresses[0], s.addresses[1], s.addresses[0]); !strings.Contains(got.Error, "p0 and p0 are one and the same") {
		t.Errorf("with a peer named twice, got the error %q", got.Error)
	}
}

func TestAFirewallBetweenPeers(t *testing.T) {
	job := named(t, "hashed", 200)
	behind := func(blocked ...int) (answer, task.Stats) {
		var s *site
		s = newSite(t, 3, false, func(_ int, server *peer.Server) {
			server.Dial = func(ctx context.Context, address string) (net.Conn, error) {
				for _, i := range blocked {
					if address == s.addresses[i].Dial {
						return nil, errInjected
					}
				}
				return s.dial(ctx, address)
			}
		})
		return s.run(t, job, s.addresses...)
	}
	got, stats := behind(1)
	expectAnswer(t, "with one peer blocked", got, job.alone(t))
	if lost := stats.Peers[1].Lost; !strings.Contains(lost, "peer p0 cannot reach it") || !strings.Contains(lost, "--peer-port") {
		t.Errorf("the blocked peer was lost with %q", lost)
	}
	if got, _ := behind(0, 1, 2); !strings.Contains(got.Error, "peer p2: peer p1 cannot reach it") {
		t.Errorf("with every peer blocked, got the error %q", got.Error)
	}
}

// A killed peer's port may close before the connection that carries its heartbeat does.
func TestAPeerThatRefusesConnectionsIsLostAtOnce(t *testing.T) {
	s, job := newSite(t, 2, false, nil), named(t, "group", 200)
	var dialed []net.Conn
	dead := false
	s.network.Dial = func(ctx context.Context, address string) (net.Conn, error) {
		if address != s.addresses[0].Dial {
			return s.dial(ctx, address)
		} else if dead {
			return nil, syscall.ECONNREFUSED
		}
		conn, err := s.dial(ctx, address)
		dialed = append(dialed, conn)
		return conn, err
	}
	s.started = func() {
		dead = true
		for _, conn := range dialed[1:] {
			conn.Close()
		}
	}
	got, stats := s.run(t, job, s.addresses...)
	expectAnswer(t, "without the first peer", got, job.alone(t))
	if lost := stats.Peers[0].Lost; lost != syscall.ECONNREFUSED.Error() {
		t.Errorf("it was lost with %q", lost)
	}
}
