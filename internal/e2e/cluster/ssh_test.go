//go:build services

package cluster

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

// expectRoutes checks how each peer was reached, that none was lost, and that ssh was mentioned once if at all.
func (s *overSSH) expectRoutes(got mrxtest.Outcome, want ...string) {
	s.t.Helper()
	var stats struct {
		Peers []struct{ Route, Lost string }
	}
	mrxtest.Must(s.t, json.Unmarshal([]byte(mrxtest.ReadFile(s.t, filepath.Join(s.Dir, statsFile))), &stats))
	var routes []string
	for _, peer := range stats.Peers {
		routes = append(routes, peer.Route+peer.Lost)
	}
	if said := strings.Count(got.Stderr, "goes through ssh"); !slices.Equal(routes, want) || (said == 1) != slices.Contains(want, "ssh") {
		s.t.Errorf("got the routes %q, want %q; it said %q", routes, want, got.Stderr)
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

	try("firewalls pass only ssh", three, func(t *testing.T, s *overSSH) {
		for _, host := range s.Hosts {
			host.PassOnlySSH(t)
		}
		got := mrxtest.RunToEnd(t, s.job(all, "sort", "in", "--stats", statsFile))
		s.expect(got, sorted, "traffic to host1, host2, host3 goes through ssh")
		s.expectRoutes(got, "ssh", "ssh", "ssh")
		s.expectIdle(s.Hosts...)
	})

	try("behind a jump host", three, func(t *testing.T, s *overSSH) {
		s.Hosts[1].HideBehind(t, s.Hosts[0])
		s.Hosts[2].HideBehind(t, s.Hosts[0])
		got := mrxtest.RunToEnd(t, s.job("host2,host3", "sort", "in", "--stats", statsFile))
		s.expect(got, sorted, "")
		s.expectRoutes(got, "ssh", "ssh")
		s.expectIdle(s.Hosts...)
	})

	try("a mixed cluster", three, func(t *testing.T, s *overSSH) {
		sort := func(port string) mrxtest.Outcome {
			got := mrxtest.RunToEnd(t, s.job(all, "sort", "in", "--peer-port", port, "--stats", statsFile))
			s.expect(got, sorted, "")
			s.expectIdle(s.Hosts...)
			return got
		}
		s.expectRoutes(sort("7000"), "direct", "direct", "direct")
		s.ip(s.Hosts[2], "rule add ipproto tcp sport 7000 blackhole")
		s.expectRoutes(sort("7000"), "direct", "direct", "ssh")
		s.ip(s.Hosts[1], "rule add ipproto tcp sport 7001 to "+s.Hosts[0].Address+" blackhole")
		s.expectRoutes(sort("7001"), "direct", "ssh", "direct")
	})

	try("a port leads to another peer", three, func(t *testing.T, s *overSSH) {
		// Each host takes itself for the address that the stand-in for ssh reports.
		script := "#!/bin/sh\nexec " + s.SSHCommand + ` "$1" "SSH_CONNECTION='127.0.0.1 1 127.0.0.1 22' $2"` + "\n"
		s.SSHCommand = filepath.Join(s.Dir, "translated")
		mrxtest.Must(t, os.WriteFile(s.SSHCommand, []byte(script), 0o700))
		got := mrxtest.RunToEnd(t, s.job("host1,host2", "sort", "in", "--peer-port", "7000", "--stats", statsFile))
		s.expect(got, sorted, "")
		s.expectRoutes(got, "ssh", "ssh")
	})

	try("a relay is cut in the shuffle", three, func(t *testing.T, s *overSSH) {
		for _, host := range s.Hosts {
			host.PassOnlySSH(t)
		}
		got := mrxtest.InterruptOutput(t, s.job(all, stalledSort("in", "--peer-timeout", "3s")...), 1, func() { s.Hosts[0].CutOff(t) })
		s.expect(got, sorted, "")
		s.expectRedone()
		s.Hosts[0].Reconnect(t)
		s.expectIdle(s.Hosts...)
	})

	try("a stalled reader starves no heartbeat", three, func(t *testing.T, s *overSSH) {
		s.Hosts[0].PassOnlySSH(t)
		s.Hosts[1].PassOnlySSH(t)
		got := mrxtest.InterruptOutput(t, s.job("host1,host2", stalledSort("in", "--peer-timeout", "3s")...), 1, func() { time.Sleep(10 * time.Second) })
		s.expect(got, sorted, "")
		s.expectRoutes(got, "ssh", "ssh")
	})
}
