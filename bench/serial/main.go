// Command serial estimates what would bound a job on many cores: the share of its
// CPU time that only one core can do at a time.
//
//	go run ./bench/serial sort --threads 32 -o out lines.txt
//
// It runs mrx in this process, with GOMAXPROCS at 32, under an execution trace
// that has CPU samples in it. Samples, unlike the trace's durations, are not
// stretched when 32 threads share fewer cores. It gives each cause, and under
// it the functions of mrx in which the samples fell.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	rtrace "runtime/trace"
	"slices"
	"strings"

	"golang.org/x/exp/trace"

	"mrx/internal/cli"
)

const (
	processors = 32
	// samplesPerSecond is asked for. The kernel gives at most one for each of its ticks.
	samplesPerSecond = 1000
)

func main() {
	runtime.GOMAXPROCS(processors)
	var recorded bytes.Buffer
	runtime.SetCPUProfileRate(samplesPerSecond) // pprof keeps this rate, and says so on standard error
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		log.Fatal(err)
	}
	if err := rtrace.Start(&recorded); err != nil {
		log.Fatal(err)
	}
	status := cli.Main(context.Background(), os.Args[1:])
	rtrace.Stop()
	pprof.StopCPUProfile()
	if status != 0 {
		os.Exit(status)
	}
	t, err := read(&recorded)
	if err != nil {
		log.Fatal(err)
	}
	var total float64
	for _, cause := range slices.Sorted(maps.Keys(t.serial)) {
		var sum float64
		var places strings.Builder
		for _, function := range slices.Sorted(maps.Keys(t.serial[cause])) {
			samples := t.serial[cause][function]
			sum += samples
			fmt.Fprintf(&places, "%14.1f  %s\n", samples, function)
		}
		total += sum
		fmt.Fprintf(os.Stderr, "%5.2f%%  %s\n%s", 100*sum/t.samples, cause, &places)
	}
	fmt.Fprintf(os.Stderr, "%5.2f%%  serial, of %.0f samples\n", 100*total/t.samples, t.samples)
}

// tally sorts a trace's CPU samples as it follows the goroutines.
type tally struct {
	samples float64
	serial  map[string]map[string]float64 // by cause and function

	active  map[trace.GoID]bool   // running, ready to, or in a system call
	writing map[trace.GoID]string // the output file that each writes or waits for
}

func read(recorded io.Reader) (*tally, error) {
	reader, err := trace.NewReader(recorded)
	if err != nil {
		return nil, err
	}
	t := &tally{serial: map[string]map[string]float64{}, active: map[trace.GoID]bool{}, writing: map[trace.GoID]string{}}
	for {
		event, err := reader.ReadEvent()
		if err == io.EOF {
			return t, nil
		} else if err != nil {
			return nil, err
		}
		switch event.Kind() {
		case trace.EventStateTransition:
			t.follow(event.StateTransition())
		case trace.EventRegionBegin:
			t.writing[event.Goroutine()] = event.Region().Type
		case trace.EventRegionEnd:
			delete(t.writing, event.Goroutine())
		case trace.EventStackSample:
			t.sample(event)
		}
	}
}

func (t *tally) follow(change trace.StateTransition) {
	if change.Resource.Kind != trace.ResourceGoroutine {
		return
	}
	if _, to := change.Goroutine(); to.Executing() || to == trace.GoRunnable {
		t.active[change.Resource.Goroutine()] = true
	} else {
		delete(t.active, change.Resource.Goroutine())
	}
}

func (t *tally) sample(event trace.Event) {
	in := func(prefixes ...string) bool {
		for frame := range event.Stack().Frames() {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(frame.Func, prefix) }) {
				return true
			}
		}
		return false
	}
	if in("runtime/trace.", "runtime/pprof.", "runtime.traceAdvance") {
		return
	}
	t.samples++
	switch {
	case t.writing[event.Goroutine()] != "":
		// Each file has its own lock.
		files := slices.Compact(slices.Sorted(maps.Values(t.writing)))
		t.add(event, "writing, under a file's lock", 1/float64(len(files)))
	case in("golang.org/x/sys/unix.Fallocate"):
		t.add(event, "allocating, under a file's lock", 1)
	case in("mrx/internal/cli.", "mrx/internal/engine.", "mrx/cluster.Run", "mrx/cluster.feed"):
		t.add(event, "planning, scheduling, and output in order", 1)
	case in("golang.org/x/sys/unix.mmap", "golang.org/x/sys/unix.munmap"):
		t.add(event, "mapping and unmapping, under the address space's lock", 1)
	case len(t.active) == 1 && t.active[event.Goroutine()]:
		t.add(event, "a task with no other beside it", 1)
	}
}

// add counts a sample under its cause and the innermost function of mrx.
func (t *tally) add(event trace.Event, cause string, weight float64) {
	function := "the runtime"
	for frame := range event.Stack().Frames() {
		if name, found := strings.CutPrefix(frame.Func, "mrx/"); found {
			function = name
			break
		}
	}
	if t.serial[cause] == nil {
		t.serial[cause] = map[string]float64{}
	}
	t.serial[cause][function] += weight
}
