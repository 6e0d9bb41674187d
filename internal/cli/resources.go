package cli

import (
	"fmt"

	"mrx/internal/base/memory"
	"mrx/internal/engine"
	"mrx/internal/job"
	"mrx/internal/watch/progress"
)

const mostThreads = 4096

// processFlags declares what one process may use.
func processFlags(f *flagSet, r *engine.Resources) {
	f.value("memory", "SIZE", "the most memory that each process takes, from 32M; by default half of what is available", func(text string) error {
		if err := r.Memory.Set(text); err != nil {
			return err
		}
		if r.Memory < memory.Least {
			return fmt.Errorf("%s is too little; the least is %s", text, memory.Least)
		}
		return nil
	})
	countFlag(f, &r.Threads, 1, mostThreads, "threads", "tasks at a time; by default one for each core")
	f.texts(&r.Tmp, "tmp", "DIR", "scratch space; repeat it to use several disks; by default TMPDIR, or /tmp, or /var/tmp if /tmp is RAM")
}

// resourceFlags declares what a job may use, where it runs, and how it is watched.
// more are resources that only some commands have.
func (e *jobFlags) resourceFlags(f *flagSet, more ...func(*flagSet)) {
	f.group("resources", func(f *flagSet) {
		processFlags(f, &e.Resources)
		f.Var(&e.SplitSize, "split-size", "the input of one map task; by default it suits the job")
		e.Job.SpillCodec = job.SpillAuto
		choiceFlag(f, &e.Job.SpillCodec, "spill-codec", "the compression of scratch files; by default auto", job.SpillAuto, job.SpillS2, job.SpillZstd, job.SpillNone)
		for _, declare := range more {
			declare(f)
		}
	})
	f.group("progress", func(f *flagSet) {
		choiceFlag(f, &e.Watch.Progress, "progress", "show progress on standard error; by default on a terminal", progress.Auto, progress.On, progress.Off)
		f.text(&e.Watch.Status, "status", "ADDR", "serve a live page of the job; a bare port is on loopback")
		f.path(&e.Watch.Report, "report", "FILE", "save the finished page as one HTML file")
		f.path(&e.Watch.Stats, "stats", "FILE", "write the job's figures as JSON")
	})
	f.group("cluster", func(f *flagSet) { peerFlags(f, &e.Peers) })
}

func (e *jobFlags) checkpointFlag(f *flagSet) {
	f.text(&e.Checkpoint, "checkpoint", "DIR", "keep finished work, so that a later run resumes, or maps only new and changed files")
}
