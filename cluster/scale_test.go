package cluster_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"mrx/cluster"
	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/task"
	"mrx/spill"
)

var (
	scalePeers = flag.Int("peers", 20, "peers in TestScale")
	scaleInput = flag.Int64("input", 200, "GiB of input in TestScale")
)

// scaleShrink is by how much a map task shrinks its input, as a count by ten thousand keys does.
const scaleShrink = 1024

// crowd is workers that do no work, and take a second over it by the fake clock.
type crowd struct {
	budget   memory.Budget
	mu       sync.Mutex
	messages *gob.Encoder
	encoded  bytes.Buffer

	tasks, running, mostRunning int64
	sent                        int64
	lastRun                     atomic.Uint64
}

func (c *crowd) Budget() memory.Budget  { return c.budget }
func (*crowd) Context() context.Context { return context.Background() }
func (*crowd) Release([]spill.Run)      {}

func (*crowd) Prefetch(context.Context, []worker.Input) error { return nil }

// count encodes a task as a connection would, since that is the coordinator's work too.
func (c *crowd) count(task worker.Task) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks, c.running, c.mostRunning = c.tasks+1, c.running+1, max(c.mostRunning, c.running+1)
	c.encoded.Reset()
	err = c.messages.Encode(task)
	c.sent += int64(c.encoded.Len())
	return err
}

func (c *crowd) Run(_ context.Context, a worker.Attempt) (result worker.Result, err error) {
	err = c.count(a.Task)
	run := spill.Run{ID: spill.RunID(c.lastRun.Add(1)), LongestBlock: spill.RecordBlock}
	random := rand.New(rand.NewPCG(uint64(a.Kind), uint64(a.Index)))
	switch a.Kind {
	case task.MapSplit:
		piece := a.Split.Pieces[0]
		result.Extent.Start, result.Extent.End, result.Records = piece.Start, piece.End, 1
		run.Records, run.Bytes = 1, (piece.End-piece.Start)/scaleShrink+1
		const samples = 8
		for range samples {
			run.Samples = append(run.Samples, spill.Sample{Key: string(binary.BigEndian.AppendUint64(nil, random.Uint64())), Bytes: run.Bytes / samples})
		}
	case task.Compact:
		for _, in := range a.Inputs {
			run.Records, run.Bytes = run.Records+in.Run.Records, run.Bytes+in.Run.Bytes
		}
	case task.Reduce:
		for i := 0; a.Index == 0 && i < len(a.Inputs); i++ {
			result.Records += a.Inputs[i].Run.Records
		}
	}
	result.Runs = []spill.Run{run}
	time.Sleep(time.Second*3/4 + time.Duration(random.Int64N(int64(time.Second/2))))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running--
	return result, err
}

// TestScale gives the figures in docs/cluster.md with -v -peers 1000 -input 10000.
func TestScale(t *testing.T) {
	// The input is holes, of which only the head is read.
	const files = 16
	s := sample{job: job.Job{Sort: &job.Sort{By: []string{"line()"}}, Reading: job.Reading{Format: job.Text}}}
	s.sides = []string{t.TempDir()}
	for name := range byte(files) {
		path := filepath.Join(s.sides[0], string('a'+name))
		check(t, os.WriteFile(path, bytes.Repeat([]byte("a line\n"), 1<<16), 0o600))
		check(t, os.Truncate(path, *scaleInput<<30/files))
	}
	c := &crowd{budget: memory.Divide(8*memory.GiB, memory.Reserved{Network: true}, 4)}
	c.messages = gob.NewEncoder(&c.encoded)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		got, stats := s.run(t.Context(), t, func(j *cluster.Job, _ worker.Setup) error {
			for range *scalePeers {
				j.Workers, j.Peers = append(j.Workers, c), append(j.Peers, "peer")
			}
			j.Room, j.Held = j.Budget.Runs, func(int, spill.Run) {}
			return nil
		})
		if got.Error != "" || got.RecordsIn < *scaleInput {
			t.Fatalf("%d map tasks were accepted, and the error is %q", got.RecordsIn, got.Error)
		}
		for i, p := range stats.Peers {
			if p.MapTasks == 0 {
				t.Fatalf("peer %d had no map task", i)
			}
		}
		slots := int64(*scalePeers * c.budget.Threads)
		if c.mostRunning != slots {
			t.Errorf("%d tasks ran at once on %d threads", c.mostRunning, slots)
		}
		t.Logf("%d tasks (%d maps) in %s by the fake clock, threads %.0f%% busy; %d MB of tasks sent; %d connections",
			c.tasks, got.RecordsIn, time.Since(began).Round(time.Second), 100*float64(c.tasks)/float64(slots)/time.Since(began).Seconds(),
			c.sent/1e6, c.mostRunning+int64(*scalePeers))
	})
	var usage syscall.Rusage
	check(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	t.Logf("the process has used %s of CPU, and its ru_maxrss is %d", time.Duration(usage.Utime.Nano()+usage.Stime.Nano()), usage.Maxrss)
}
