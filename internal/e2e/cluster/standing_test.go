package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// standing is some peers, and what a test expects of their jobs.
type standing struct {
	*mrxtest.Peers
	t *testing.T
}

func startStanding(t *testing.T, peers int, flags ...string) *standing {
	return &standing{mrxtest.StartPeers(t, peers, flags...), t}
}

const statsFile = "stats.json"

func (s *standing) expect(got mrxtest.Outcome, stdout, inStderr string) {
	s.t.Helper()
	if (got.Status == 0) != (stdout != "") || stdout != "" && got.Stdout != stdout || !strings.Contains(got.Stderr, inStderr) {
		s.t.Errorf("got status %d, %d bytes and %q; want %d bytes and %q", got.Status, len(got.Stdout), got.Stderr, len(stdout), inStderr)
	}
}

// numberedLines returns lines of 100 bytes in no order, and the same in order.
func numberedLines(n int) (shuffled, sorted string) {
	var a, b strings.Builder
	padding := strings.Repeat(".", 91)
	for i := range n {
		fmt.Fprintf(&a, "%08d%s\n", i*7919%n, padding)
		fmt.Fprintf(&b, "%08d%s\n", i, padding)
	}
	return a.String(), b.String()
}

// stalledSort is a sort that still needs its first peer, however long its reader stalls.
// That peer gets the only map task, and so few runs make more ranges than start ahead of the reader.
func stalledSort(args ...string) []string {
	return append([]string{"sort", "--split-size", "1G", "--stats", statsFile}, args...)
}

// expectRedone checks that a stalledSort has had to do work again.
func (s *standing) expectRedone() {
	s.t.Helper()
	text := mrxtest.ReadFile(s.t, filepath.Join(s.Dir, statsFile))
	var stats struct {
		Retried int `json:"tasks_retried"`
	}
	if mrxtest.Must(s.t, json.Unmarshal([]byte(text), &stats)); stats.Retried == 0 {
		s.t.Errorf("no task was done again: %s", text)
	}
}

func TestAPeerIsLostWhileOutputIsWritten(t *testing.T) {
	t.Parallel()
	shuffled, sorted := numberedLines(100_000)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		s := startStanding(t, 3, "--threads", "1")
		s.Write("in", shuffled)
		got := mrxtest.InterruptOutput(t, s.Job(stalledSort("in", "--peer-timeout", "2s")...), 1, func() { mrxtest.Must(s.t, s.Processes[0].Signal(signal)) })
		says := "peer " + s.Addresses[0] + " was lost"
		if signal == syscall.SIGSTOP {
			says = "" // others may have redone its work by the time that its heartbeat is missed
		}
		s.expect(got, sorted, says)
		s.expectRedone()
	}
}

func TestALostPeersOwnInputFailsOnlyIfNeeded(t *testing.T) {
	t.Parallel()
	shuffled, _ := numberedLines(50_000)
	lose := func(signal syscall.Signal, after int, args ...string) (*standing, mrxtest.Outcome) {
		s := startStanding(t, 2, "--threads", "1")
		s.Write("p0/in", shuffled)
		s.Write("p1/in", shuffled)
		return s, mrxtest.InterruptOutput(t, s.Job(append(args, "--peer-input", "in")...), int64(after), func() { mrxtest.Must(s.t, s.Processes[0].Signal(signal)) })
	}
	s, got := lose(syscall.SIGKILL, 1, stalledSort()...)
	s.expect(got, "", "peer "+s.Addresses[0]+" was lost with input that only it has")
	s, got = lose(syscall.SIGSTOP, 1, stalledSort("--peer-timeout", "2s")...)
	s.expect(got, "", "peer "+s.Addresses[0]+" was lost with input that only it has: silent for 2s (--peer-timeout)")
	s, got = lose(syscall.SIGKILL, len(shuffled)+1, "run", "--map", "line()")
	s.expect(got, shuffled+shuffled, "")
}

func TestPeersOutliveTheirCoordinator(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--threads", "1")
	shuffled, _ := numberedLines(100_000)
	s.Write("in", shuffled)
	lose := func(signal, afterwards syscall.Signal) mrxtest.Outcome {
		first := s.Job(stalledSort("in", "--peer-timeout", "2s")...)
		return mrxtest.InterruptOutput(t, first, 1, func() {
			mrxtest.Must(s.t, first.Process.Signal(signal))
			s.expect(mrxtest.RunToEnd(t, s.Job("run", "--reduce", "count", "in")), "100000\n", "")
			mrxtest.Must(s.t, first.Process.Signal(afterwards))
		})
	}
	s.expect(lose(syscall.SIGKILL, syscall.SIGKILL), "", "")
	s.expect(lose(syscall.SIGSTOP, syscall.SIGCONT), "", "mrx was stopped for") // the peers have dropped its job
}

func TestStandingPeersKeepToTheirFlags(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--plaintext")
	s.Write("private", "p\n")
	s.Write("p0/logs/b", "0\n")
	s.Write("p1/logs/a", "1\n")
	s.Write("p1/logs/more/a", "2\n")
	mrxtest.Must(s.t, os.Symlink("../private", filepath.Join(s.Dir, "p0/link")))
	lines := func(args ...string) mrxtest.Outcome {
		return mrxtest.RunToEnd(t, s.Job(append([]string{"run", "--format", "text", "--map", "file(), line()"}, args...)...))
	}
	s.expect(lines("--peer-input", "logs", "--plaintext"), "logs/b\t0\nlogs/a\t1\nlogs/more/a\t2\n", "")
	s.expect(lines("--peer-input", "logs/a"), "", "peer "+s.Addresses[0]+": logs/a matches no")
	for _, outside := range []string{"link", "../private", "logs/../../priv*", filepath.Join(s.Dir, "private")} {
		s.expect(lines("--peer-input", outside), "", "outside its --root")
	}
	s.expect(mrxtest.RunToEnd(t, s.Job("run", "--map-cmd", "cat", "private")), "", "--allow-commands")
	s.Write("secret", "quite another secret\n")
	s.expect(lines("private"), "", "different secrets")
}
