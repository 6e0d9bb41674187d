//go:build services

package cluster

import (
	"os/exec"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// fromAfar runs a job in a mount namespace of its own, where the running system has another identity, after setup.
func (s *standing) fromAfar(setup string, args ...string) *exec.Cmd {
	s.Write("boot_id", "another machine\n")
	job := s.Job(args...)
	script := "mount --bind boot_id /proc/sys/kernel/random/boot_id; " + setup + `; exec "$@"`
	job.Args = append([]string{"unshare", "--mount", "sh", "-ec", script, "-", job.Path}, job.Args[1:]...)
	job.Path, job.Err = exec.LookPath("unshare")
	return job
}

func TestOtherMachinesWriteOneFile(t *testing.T) {
	s := startStanding(t, 2, "--threads", "1", "--root", ".")
	shuffled, sorted := numberedLines(300_000)
	s.Write("in", shuffled)
	stats := s.succeed(s.fromAfar(":", "sort", "in", "-o", "out"))
	mrxtest.SameText(t, "a shared disk", mrxtest.ReadFile(t, s.Dir+"/out"), sorted)
	if stats.Shipped == 0 || stats.Shipped > stats.Out/4 {
		t.Errorf("%d of %d bytes crossed the coordinator, which writes just the ends of each stretch", stats.Shipped, stats.Out)
	}

	// The peers find another job's file under the very same path.
	s.Write("theirs/.mrx-unfinished-0", shuffled[:100])
	s.Write("ours/empty", "")
	stats = s.succeed(s.fromAfar("mount --bind ours theirs", "sort", "in", "-o", "theirs/out"))
	mrxtest.SameText(t, "another disk", mrxtest.ReadFile(t, s.Dir+"/ours/out"), sorted)
	mrxtest.SameText(t, "the other job's file", mrxtest.ReadFile(t, s.Dir+"/theirs/.mrx-unfinished-0"), shuffled[:100])
	if stats.Shipped != stats.Out {
		t.Errorf("only %d of %d bytes crossed the coordinator", stats.Shipped, stats.Out)
	}
}
