// Package drawn runs seeded jobs under seeded resources, and checks those of the oracle against their answers.
package drawn

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mrx/internal/testkit/oracle"
)

var (
	soak  = flag.Duration("soak", 0, "draw jobs for this long instead of a fixed number of them")
	draws = flag.Uint64("draws", 96, "how many jobs are drawn")
	// FirstSeed is the flag -seed.
	FirstSeed = flag.Uint64("seed", 1, "the seed of the first drawn job")
)

// EachSeed runs check on successive seeds, side by side.
func EachSeed(t *testing.T, check func(t *testing.T, seed uint64)) {
	const mostFailures = 10
	var taken, failures atomic.Uint64
	deadline := time.Now().Add(*soak)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for failures.Load() < mostFailures {
				n := taken.Add(1) - 1
				if *soak == 0 && n >= *draws || *soak > 0 && time.Now().After(deadline) {
					return
				}
				seed := *FirstSeed + n
				if !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { check(t, seed) }) {
					failures.Add(1)
				}
			}
		})
	}
	workers.Wait()
}

// Pick draws one of the choices.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// SizeOf makes most draws small, since those find the most for their time.
func SizeOf(seed uint64) oracle.Size {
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

// Resources draws the flags that must not change an answer. With tight, memory is the least.
func Resources(r *rand.Rand, inputSize int, tight bool) []string {
	memory := Pick(r, "32M", "32M", "48M", "128M", "1G")
	if tight {
		memory = "32M"
	}
	flags := []string{"--memory", memory, "--threads", Pick(r, "1", "2", "3", "8", "64"), "--spill-codec", Pick(r, "auto", "s2", "zstd", "none")}
	mostTasks := 1000
	if r.IntN(5) == 0 {
		flags, mostTasks = append(flags, "--local-peers", Pick(r, "1", "2", "3")), 300
	}
	if r.IntN(4) > 0 {
		tasks := Pick(r, 2, 7, 7, 40, 40, mostTasks)
		flags = append(flags, "--split-size", strconv.Itoa(1+r.IntN(1+2*inputSize/tasks)))
	}
	return flags
}
