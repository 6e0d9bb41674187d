package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// standing is some standing peers, with their roots p0, p1... in dir.
type standing struct {
	t         *testing.T
	dir       string
	addresses []string
	processes []*os.Process
}

func startStanding(t *testing.T, peers int, flags ...string) *standing {
	s := &standing{t: t, dir: t.TempDir()}
	s.write("secret", "a secret for the tests\n")
	for i := range peers {
		root := fmt.Sprint("p", i)
		s.write(root+"/empty", "")
		command := mrxCommand(t, s.dir, append([]string{"peer", "--listen", "127.0.0.1:0", "--root", root, "--secret-file", "secret", "--memory", "48M"}, flags...)...)
		said, err := command.StderrPipe()
		s.check(err)
		s.check(command.Start())
		t.Cleanup(func() { _ = command.Wait() }) // it is killed
		line, err := bufio.NewReader(said).ReadString('\n')
		s.check(err)
		s.addresses = append(s.addresses, strings.TrimSpace(strings.TrimPrefix(line, "listening on ")))
		s.processes = append(s.processes, command.Process)
	}
	return s
}

func (s *standing) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *standing) write(name, text string) {
	path := filepath.Join(s.dir, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.check(os.WriteFile(path, []byte(text), 0o600))
}

func (s *standing) job(args ...string) *exec.Cmd {
	return mrxCommand(s.t, s.dir, append(args, "--peers", strings.Join(s.addresses, ","), "--secret-file", "secret", "--memory", "32M")...)
}

func (s *standing) expect(got outcome, stdout, inStderr string) {
	s.t.Helper()
	if (got.status == 0) != (stdout != "") || stdout != "" && got.stdout != stdout || !strings.Contains(got.stderr, inStderr) {
		s.t.Errorf("got status %d, %d bytes and %q; want %d bytes and %q", got.status, len(got.stdout), got.stderr, len(stdout), inStderr)
	}
}

// interruptOutput runs a job, and calls meddle while it waits for its reader after so many bytes.
// Tasks run ahead of the reader: meddle is sure to meet only those beyond the scheduler's window.
func interruptOutput(t *testing.T, command *exec.Cmd, after int64, meddle func()) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.CopyN(&stdout, output, after); err == nil {
		meddle()
		_, _ = io.Copy(&stdout, output) // a short output fails the comparison
	}
	_ = command.Wait() // the status tells
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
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
	text := readPage(s.t, filepath.Join(s.dir, statsFile))
	var stats struct {
		Retried int `json:"tasks_retried"`
	}
	if s.check(json.Unmarshal([]byte(text), &stats)); stats.Retried == 0 {
		s.t.Errorf("no task was done again: %s", text)
	}
}

func TestAPeerIsLostWhileOutputIsWritten(t *testing.T) {
	t.Parallel()
	shuffled, sorted := numberedLines(100_000)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		s := startStanding(t, 3, "--threads", "1")
		s.write("in", shuffled)
		got := interruptOutput(t, s.job(stalledSort("in", "--peer-timeout", "2s")...), 1, func() { s.check(s.processes[0].Signal(signal)) })
		says := "peer " + s.addresses[0] + " was lost"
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
	lose := func(signal syscall.Signal, after int, args ...string) (*standing, outcome) {
		s := startStanding(t, 2, "--threads", "1")
		s.write("p0/in", shuffled)
		s.write("p1/in", shuffled)
		return s, interruptOutput(t, s.job(append(args, "--peer-input", "in")...), int64(after), func() { s.check(s.processes[0].Signal(signal)) })
	}
	s, got := lose(syscall.SIGKILL, 1, stalledSort()...)
	s.expect(got, "", "peer "+s.addresses[0]+" was lost with input that only it has")
	s, got = lose(syscall.SIGSTOP, 1, stalledSort("--peer-timeout", "2s")...)
	s.expect(got, "", "peer "+s.addresses[0]+" was lost with input that only it has: silent for 2s (--peer-timeout)")
	s, got = lose(syscall.SIGKILL, len(shuffled)+1, "run", "--map", "line()")
	s.expect(got, shuffled+shuffled, "")
}

func TestPeersOutliveTheirCoordinator(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--threads", "1")
	shuffled, _ := numberedLines(100_000)
	s.write("in", shuffled)
	lose := func(signal, afterwards syscall.Signal) outcome {
		first := s.job(stalledSort("in", "--peer-timeout", "2s")...)
		return interruptOutput(t, first, 1, func() {
			s.check(first.Process.Signal(signal))
			s.expect(runToEnd(t, s.job("run", "--reduce", "count", "in")), "100000\n", "")
			s.check(first.Process.Signal(afterwards))
		})
	}
	s.expect(lose(syscall.SIGKILL, syscall.SIGKILL), "", "")
	s.expect(lose(syscall.SIGSTOP, syscall.SIGCONT), "", "was lost") // the peers have dropped its job
}

func TestStandingPeersKeepToTheirFlags(t *testing.T) {
	t.Parallel()
	s := startStanding(t, 2, "--plaintext")
	s.write("private", "p\n")
	s.write("p0/logs/b", "0\n")
	s.write("p1/logs/a", "1\n")
	s.write("p1/logs/more/a", "2\n")
	s.check(os.Symlink("../private", filepath.Join(s.dir, "p0/link")))
	lines := func(args ...string) outcome {
		return runToEnd(t, s.job(append([]string{"run", "--format", "text", "--map", "file(), line()"}, args...)...))
	}
	s.expect(lines("--peer-input", "logs", "--plaintext"), "logs/b\t0\nlogs/a\t1\nlogs/more/a\t2\n", "")
	s.expect(lines("--peer-input", "logs/a"), "", "peer "+s.addresses[0]+": logs/a matches no")
	for _, outside := range []string{"link", "../private", "logs/../../priv*", filepath.Join(s.dir, "private")} {
		s.expect(lines("--peer-input", outside), "", "outside its --root")
	}
	s.expect(runToEnd(t, s.job("run", "--map-cmd", "cat", "private")), "", "--allow-commands")
	s.write("secret", "quite another secret\n")
	s.expect(lines("private"), "", "different secrets")
}
