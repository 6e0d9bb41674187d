package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"mrx/internal/testkit/oracle"
)

var (
	soak      = flag.Duration("soak", 0, "draw jobs for this long instead of a fixed number of them")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first drawn job")
	draws     = flag.Uint64("draws", 96, "how many jobs are drawn")
	keepIn    = flag.String("keep", "", "a directory in which the input of each failing job is left")
)

// eachSeed runs check on successive seeds, side by side, and returns how many it took.
func eachSeed(t *testing.T, check func(t *testing.T, seed uint64)) uint64 {
	const mostFailures = 10
	var taken, checked, failures atomic.Uint64
	deadline := time.Now().Add(*soak)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for failures.Load() < mostFailures {
				n := taken.Add(1) - 1
				if *soak == 0 && n >= *draws || *soak > 0 && time.Now().After(deadline) {
					return
				}
				seed := *firstSeed + n
				if checked.Add(1); !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { check(t, seed) }) {
					failures.Add(1)
				}
			}
		})
	}
	workers.Wait()
	return checked.Load()
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// sizeOf makes most draws small, since those find the most for their time.
func sizeOf(seed uint64) oracle.Size {
	switch {
	case seed%24 == 0:
		return oracle.Large
	case seed%24 == 12:
		return oracle.Long
	case seed%6 == 3:
		return oracle.Medium
	case seed%3 == 1:
		return oracle.Tiny
	}
	return oracle.Small
}

// drawResources draws the flags that must not change an answer. With tight, memory is the least.
func drawResources(r *rand.Rand, inputSize int, tight bool) []string {
	memory := pick(r, "32M", "32M", "48M", "128M", "1G")
	if tight {
		memory = "32M"
	}
	flags := []string{"--memory", memory, "--threads", pick(r, "1", "2", "3", "8", "64"), "--spill-codec", pick(r, "s2", "zstd", "none")}
	mostTasks := 1000
	if r.IntN(5) == 0 {
		flags, mostTasks = append(flags, "--local-peers", pick(r, "1", "2", "3")), 300
	}
	if r.IntN(4) > 0 {
		tasks := pick(r, 2, 7, 7, 40, 40, mostTasks)
		flags = append(flags, "--split-size", strconv.Itoa(1+r.IntN(1+2*inputSize/tasks)))
	}
	return flags
}

// TestOneAnswer runs drawn jobs under drawn resources, against the oracle.
func TestOneAnswer(t *testing.T) {
	var seen coverage
	jobs := eachSeed(t, func(t *testing.T, seed uint64) {
		c, r := oracle.Draw(seed, sizeOf(seed)), rand.New(rand.NewPCG(seed, 0))
		dir, inputSize := t.TempDir(), len(c.Stdin)
		writeInput(t, dir, c)
		for _, content := range c.Files {
			inputSize += len(content)
		}
		var args []string
		defer func() {
			if t.Failed() {
				t.Logf("again: go test . -run TestOneAnswer -seed %d -draws 1 -keep DIR\nmrx %s <stdin", seed, shellquote.Join(args...))
			}
			if t.Failed() && *keepIn != "" {
				writeInput(t, filepath.Join(*keepIn, fmt.Sprint(seed)), c)
			}
		}()
		var before jobResult
		for round := range 2 {
			args = slices.Concat(c.Args, []string{"--stats", statsFile}, drawResources(r, inputSize, round == 0))
			got := runCase(t, dir, c, args)
			// A long value or a wide job may be refused, but only with the memory that it needs.
			for range 3 {
				if need := needsMemory.FindStringSubmatch(got.stderr); need != nil && (need[1] == "the job" || sizeOf(seed) >= oracle.Long) {
					args[slices.Index(args, "--memory")+1] = need[2]
					got = runCase(t, dir, c, args)
				}
			}
			got.check(t, c)
			if round > 0 {
				got.checkSameAs(t, c, before)
			}
			before = got
			seen.note(got, args)
		}
	})
	t.Logf("%d jobs, each run twice: %d runs spilled, %d had over %d map tasks, %d were on peers, %d stopped at a bad record",
		jobs, seen.spilled.Load(), seen.manyTasks.Load(), manyTasks, seen.onPeers.Load(), seen.stopped.Load())
	if jobs >= 96 && min(seen.spilled.Load(), seen.manyTasks.Load(), seen.onPeers.Load(), seen.stopped.Load()) == 0 {
		t.Error("the draws no longer reach all of these")
	}
}

var needsMemory = regexp.MustCompile(`(it|the job) needs --memory (\w+)`)

// manyTasks is more runs than one merge takes under the least memory.
const manyTasks = 500

type coverage struct{ spilled, manyTasks, onPeers, stopped atomic.Int64 }

func (c *coverage) note(got jobResult, args []string) {
	tasks := 0
	for _, peer := range got.stats.Peers {
		tasks += peer.MapTasks
	}
	for counter, reached := range map[*atomic.Int64]bool{
		&c.spilled: got.stats.SpillRuns > 0, &c.manyTasks: tasks > manyTasks,
		&c.onPeers: slices.Contains(args, "--local-peers"), &c.stopped: got.status != 0,
	} {
		if reached {
			counter.Add(1)
		}
	}
}

func writeInput(t *testing.T, dir string, c oracle.Case) {
	writeFile(t, filepath.Join(dir, "stdin"), c.Stdin)
	for name, content := range c.Files {
		writeFile(t, filepath.Join(dir, name), content)
	}
}

func writeFile(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// runCase takes a job's files away again, so that the next run starts as it did.
func runCase(t *testing.T, dir string, c oracle.Case, args []string) jobResult {
	command := mrxCommand(t, dir, args...)
	command.Stdin = bytes.NewReader(c.Stdin)
	// A job that hangs is killed, and so fails with its command line.
	watchdog := time.AfterFunc(5*time.Minute, func() { _ = command.Cancel() })
	defer watchdog.Stop()
	got := jobResult{outcome: runToEnd(t, command)}
	got.collect(t, dir, c)
	return got
}
