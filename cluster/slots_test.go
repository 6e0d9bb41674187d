package cluster

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAWorkerGetsItsTasksWhenItsBackOffEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &slots{workers: []workerSlots{{membership: t.Context()}, {membership: t.Context()}}, alive: 2, free: []int{0}}
		s.backOff(0, time.Second)
		began, request := time.Now(), s.request(preference{pinned: anyWorker, prefer: 0, avoid: anyWorker, localityWait: longWait})
		time.Sleep(2 * time.Second)
		s.release(1)
		if w, err := request.wait(t.Context()); w != 0 || err != nil || time.Since(began) > 2*time.Second {
			t.Errorf("got worker %d and %v after %s", w, err, time.Since(began))
		}
	})
}
