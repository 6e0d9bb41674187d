package oneanswer

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/oracle"
)

var keepIn = flag.String("keep", "", "a directory in which the input of each failing job is left")

// TestOneAnswer runs drawn jobs under drawn resources, against the oracle.
func TestOneAnswer(t *testing.T) {
	var seen coverage
	drawn.EachSeed(t, func(t *testing.T, seed uint64) {
		seen.jobs.Add(1)
		c, r := oracle.Draw(seed, drawn.SizeOf(seed)), rand.New(rand.NewPCG(seed, 0))
		dir, inputSize := t.TempDir(), len(c.Stdin)
		drawn.WriteInput(t, dir, c)
		for _, content := range c.Files {
			inputSize += len(content)
		}
		var args []string
		defer func() {
			if t.Failed() {
				t.Logf("again: go test ./internal/e2e/oneanswer -seed %d -draws 1 -keep DIR\nmrx %s <stdin", seed, shellquote.Join(args...))
			}
			if t.Failed() && *keepIn != "" {
				drawn.WriteInput(t, filepath.Join(*keepIn, fmt.Sprint(seed)), c)
			}
		}()
		var before drawn.Result
		for round := range 2 {
			args = slices.Concat(c.Args, []string{"--stats", drawn.StatsFile}, drawn.Resources(r, inputSize, round == 0))
			got := drawn.Run(t, dir, c, args)
			// A long value or a wide job may be refused, but only with the memory that it needs.
			for range 3 {
				if need := needsMemory.FindStringSubmatch(got.Stderr); need != nil && (need[1] == "the job" || drawn.SizeOf(seed) >= oracle.Long) {
					args[slices.Index(args, "--memory")+1] = need[2]
					got = drawn.Run(t, dir, c, args)
				}
			}
			got.Check(t, c)
			if round > 0 {
				got.CheckSameAs(t, c, before)
			}
			before = got
			seen.note(got, args)
		}
	})
	jobs := seen.jobs.Load()
	t.Logf("%d jobs, each run twice: %d runs spilled, %d had over %d map tasks, %d were on peers, %d stopped at a bad record",
		jobs, seen.spilled.Load(), seen.manyTasks.Load(), manyTasks, seen.onPeers.Load(), seen.stopped.Load())
	if jobs >= 96 && min(seen.spilled.Load(), seen.manyTasks.Load(), seen.onPeers.Load(), seen.stopped.Load()) == 0 {
		t.Error("the draws no longer reach all of these")
	}
}

var needsMemory = regexp.MustCompile(`(it|the job) needs --memory (\w+)`)

// manyTasks is more runs than one merge takes under the least memory.
const manyTasks = 500

type coverage struct{ jobs, spilled, manyTasks, onPeers, stopped atomic.Int64 }

func (c *coverage) note(got drawn.Result, args []string) {
	tasks := 0
	for _, peer := range got.Stats.Peers {
		tasks += peer.MapTasks
	}
	for counter, reached := range map[*atomic.Int64]bool{
		&c.spilled: got.Stats.SpillRuns > 0, &c.manyTasks: tasks > manyTasks,
		&c.onPeers: slices.Contains(args, "--local-peers"), &c.stopped: got.Status != 0,
	} {
		if reached {
			counter.Add(1)
		}
	}
}
