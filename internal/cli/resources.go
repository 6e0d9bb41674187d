package cli

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"mrx/cluster/peer"
	"mrx/internal/base/memory"
)

const mostThreads = 4096

// resources is what one process may use. A zero stands for the default.
type resources struct {
	memory  memory.Size
	threads int
	tmp     []string
	gauge   *memory.Gauge
}

func (r *resources) define(f *flagSet) {
	f.value("memory", "SIZE", "the most memory that each process takes, from 32M; by default half of what is available", r.setMemory)
	countFlag(f, &r.threads, 1, mostThreads, "threads", "tasks at a time; by default one for each core")
	f.texts(&r.tmp, "tmp", "DIR", "scratch space; repeat it to use several disks; by default TMPDIR, or /tmp, or /var/tmp if /tmp is RAM")
}

func (r *resources) setMemory(text string) error {
	if err := r.memory.Set(text); err != nil {
		return err
	}
	if r.memory < memory.Least {
		return fmt.Errorf("%s is too little; the least is %s", text, memory.Least)
	}
	return nil
}

// machine has the machine's memory as it was at the first call, so that every default agrees.
func (r *resources) machine() *memory.Gauge {
	if r.gauge == nil {
		r.gauge = memory.NewGauge()
	}
	return r.gauge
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

// settle fills in the defaults for one of so many processes that share this
// machine, and confines this one to its memory.
func (r *resources) settle(processes int) resources {
	own := *r
	if own.memory == 0 {
		own.memory = max(memory.Least+2*peer.CoordinatorMemory(processes), r.machine().Start/2/memory.Size(processes))
	}
	if own.threads == 0 {
		own.threads = (runtime.GOMAXPROCS(0) + processes - 1) / processes
	}
	const perThread = 3 // an input and two runs
	own.threads = max(1, min(own.threads, spareDescriptors()/perThread))
	memory.Confine(own.memory)
	return own
}

// args returns the flags that give a launched peer these resources.
func (r *resources) args() (args []string) {
	if r.memory != 0 {
		args = append(args, fmt.Sprintf("--memory=%d", int64(r.memory)))
	}
	if r.threads != 0 {
		args = append(args, fmt.Sprintf("--threads=%d", r.threads))
	}
	for _, dir := range r.tmp {
		args = append(args, "--tmp="+dir)
	}
	return args
}
