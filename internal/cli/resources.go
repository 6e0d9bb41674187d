package cli

import (
	"fmt"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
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
}

func (r *resources) define(f *flagSet) {
	f.value("memory", "SIZE", "the most memory that each process takes, from 32M; by default half of what there is", r.setMemory)
	countFlag(f, &r.threads, 1, mostThreads, "threads", "tasks at a time; by default one for each core")
	f.texts(&r.tmp, "tmp", "DIR", "scratch space; repeat it to use several disks; by default TMPDIR")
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

// machineMemory is the RAM, or the cgroup's limit if that is less.
func machineMemory() memory.Size {
	total, err := memlimit.FromSystem()
	if err != nil {
		return 2 * memory.GiB
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return memory.Size(total)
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
func (r resources) settle(processes int) resources {
	if r.memory == 0 {
		r.memory = max(memory.Least+2*peer.CoordinatorMemory(processes), machineMemory()/2/memory.Size(processes))
	}
	if r.threads == 0 {
		r.threads = (runtime.GOMAXPROCS(0) + processes - 1) / processes
	}
	const perThread = 3 // an input and two runs
	r.threads = max(1, min(r.threads, spareDescriptors()/perThread))
	memory.Confine(r.memory)
	return r
}

// args returns the flags that give a launched peer these resources.
func (r resources) args() (args []string) {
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
