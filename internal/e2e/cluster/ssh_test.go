//go:build services

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrx/cluster/launch/sshtest"
	"mrx/internal/testkit/mrxtest"
)

// overSSH is hosts, and a real mrx to upload to them, which the test binary is not.
type overSSH struct {
	*sshtest.Site
	standing
	binary string
}

func (s *overSSH) job(hosts string, args ...string) *exec.Cmd {
	command := s.Command(s.binary, append(args, "--ssh", hosts, "--ssh-command", s.SSHCommand, "--memory", "48M", "--threads", "1")...)
	command.Dir = s.Dir
	return command
}

func (s *overSSH) ip(host *sshtest.Host, words string) {
	s.t.Helper()
	if said, err := host.Command("ip", strings.Fields(words)...).CombinedOutput(); err != nil {
		s.t.Fatalf("ip %s: %v: %s", words, err, said)
	}
}

// expectIdle waits until the hosts run nothing but sshd, and checks their scratch space.
func (s *overSSH) expectIdle(hosts ...*sshtest.Host) {
	s.t.Helper()
	for _, host := range hosts {
		for deadline := time.Now().Add(time.Minute); len(host.Processes(s.t)) > 1; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				s.t.Fatalf("%s still runs %v", host.Name, host.Processes(s.t))
			}
		}
		if left, _ := os.ReadDir(host.Tmp); len(left) > 0 {
			s.t.Errorf("%s still has %v", host.Name, left)
		}
	}
}

func TestJobsOverSSH(t *testing.T) {
	binary, err := exec.LookPath("mrx")
	mrxtest.Must(t, err)
	const all = "host1,host2,host3"
	shuffled, sorted := numberedLines(200_000)
	try := func(name string, site func(*testing.T) *sshtest.Site, test func(*testing.T, *overSSH)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &overSSH{site(t), *startStanding(t, 0), binary}
			s.Write("in", shuffled)
			test(t, s)
		})
	}
	three := func(t *testing.T) *sshtest.Site { return sshtest.Network(t, 3) }

	try("loopback", func(t *testing.T) *sshtest.Site { return sshtest.Loopback(t) }, func(t *testing.T, s *overSSH) {
		s.expect(mrxtest.RunToEnd(t, s.job("host1,host1", "sort", "in")), sorted, "")
		const awkward = `-it's $(here).log`
		mrxtest.Must(s.t, os.WriteFile(filepath.Join(s.Hosts[0].Home, awkward), []byte("a b a\n"), 0o600))
		s.expect(mrxtest.RunToEnd(t, s.job("host1", "run", "--job", "wordcount", "--peer-input="+awkward)), "a\t2\nb\t1\n", "")
		s.expect(mrxtest.RunToEnd(t, s.job("host1,host1", "run", "--job", "wordcount", "--peer-input", "~/*.log")), "", "the very same file")
	})

	try("a host is cut off in the shuffle", three, func(t *testing.T, s *overSSH) {
		got := mrxtest.InterruptOutput(t, s.job(all, stalledSort("in", "--peer-timeout", "3s")...), 1, func() { s.Hosts[0].CutOff(t) })
		s.expect(got, sorted, "")
		s.expectRedone()
		s.Hosts[0].Reconnect(t)
		s.expectIdle(s.Hosts...)
	})

	try("the coordinator is killed", three, func(t *testing.T, s *overSSH) {
		job := s.job(all, "sort", "in")
		s.expect(mrxtest.InterruptOutput(t, job, 1, func() { mrxtest.Must(s.t, job.Process.Kill()) }), "", "")
		s.expectIdle(s.Hosts...)
	})

	try("a port is blocked", three, func(t *testing.T, s *overSSH) {
		s.ip(s.Hosts[2], "rule add ipproto tcp sport 7000 blackhole")
		got := mrxtest.RunToEnd(t, s.job(all, "sort", "in", "--peer-port", "7000"))
		s.expect(got, "", "peer host3: ")
		s.expect(got, "", "--peer-port")
		s.expectIdle(s.Hosts...)

		s.ip(s.Hosts[1], "rule add ipproto tcp sport 7001 to "+s.Hosts[0].Address+" blackhole")
		s.expect(mrxtest.RunToEnd(t, s.job(all, "sort", "in", "--peer-port", "7001")), sorted, "peer host1 cannot reach it")
		s.expectIdle(s.Hosts...)
	})
}
