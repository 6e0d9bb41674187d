package engine

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"mrx/cluster/peer"
	"mrx/internal/base/memory"
)

// Resources is what one process may use. A zero stands for the default.
type Resources struct {
	Memory  memory.Size
	Threads int
	Tmp     []string // directories for scratch files
}

// withDefaults fills in the defaults for one of so many processes that share this machine.
func (r Resources) withDefaults(processes int) Resources {
	if r.Memory == 0 {
		r.Memory = max(memory.Least+2*peer.CoordinatorMemory(processes), memory.NewGauge().Start/2/memory.Size(processes))
	}
	if r.Threads == 0 {
		r.Threads = (runtime.GOMAXPROCS(0) + processes - 1) / processes
	}
	const perThread = 3 // an input and two runs
	r.Threads = max(1, min(r.Threads, spareDescriptors()/perThread))
	return r
}

// spareDescriptors is how many files a job may open beside those that every job has.
func spareDescriptors() int {
	const plenty, others = 1 << 30, 14
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) != nil {
		return plenty
	}
	return int(min(files.Cur, plenty)) - others
}

// args returns the flags that give a launched peer these resources.
func (r Resources) args() (args []string) {
	if r.Memory != 0 {
		args = append(args, fmt.Sprintf("--memory=%d", int64(r.Memory)))
	}
	if r.Threads != 0 {
		args = append(args, fmt.Sprintf("--threads=%d", r.Threads))
	}
	for _, dir := range r.Tmp {
		args = append(args, "--tmp="+dir)
	}
	return args
}
