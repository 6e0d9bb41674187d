package faults

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

// countedLines is sorted, and more than a job in 32M holds or reads ahead.
var countedLines = sync.OnceValue(func() string {
	var text []byte
	for i := range 120_000 {
		text = fmt.Appendf(text, "%099d\n", i)
	}
	return string(text)
})

// A heldJob is a job that waits for the test, which holds its input and output.
type heldJob struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr bytes.Buffer
}

// faultDirectory has an old output and an empty scratch directory.
func faultDirectory(t *testing.T) string {
	dir := t.TempDir()
	mrxtest.Must(t, os.Mkdir(dir+"/tmp", 0o777))
	mrxtest.Must(t, os.WriteFile(dir+"/out", []byte("old\n"), 0o666))
	return dir
}

func holdJob(t *testing.T, dir, line string) *heldJob {
	j := &heldJob{t: t, Cmd: mrxtest.Command(t, dir, strings.Fields(line+" --memory 32M --tmp tmp")...)}
	var err error
	j.stdin, err = j.StdinPipe()
	mrxtest.Must(t, err)
	j.stdout, err = j.StdoutPipe()
	mrxtest.Must(t, err)
	j.Stderr = &j.stderr
	mrxtest.Must(t, j.Start())
	return j
}

// feed returns once the job has spilled.
func (j *heldJob) feed() {
	_, err := io.WriteString(j.stdin, countedLines())
	mrxtest.Must(j.t, err)
}

// awaitOutput returns the job's first byte.
func (j *heldJob) awaitOutput() string {
	first := make([]byte, 1)
	_, err := io.ReadFull(j.stdout, first)
	mrxtest.Must(j.t, err)
	return string(first)
}

func (j *heldJob) finish() mrxtest.Outcome {
	j.stdin.Close()
	rest, _ := io.ReadAll(j.stdout) // the test may have closed it
	_ = j.Wait()                    // its state tells
	return mrxtest.Outcome{Stdout: string(rest), Stderr: j.stderr.String(), Status: j.ProcessState.ExitCode()}
}

// wantOnly checks what out holds, and that the job has left nothing else.
func wantOnly(t *testing.T, dir, out string, others ...string) {
	t.Helper()
	if got, _ := os.ReadFile(dir + "/out"); string(got) != out {
		t.Errorf("out has %d bytes, want %d", len(got), len(out))
	}
	names, _ := filepath.Glob(dir + "/*")
	scratch, _ := filepath.Glob(dir + "/tmp/*")
	for _, path := range append(names, scratch...) {
		if name := filepath.Base(path); name != "out" && name != "tmp" && !slices.Contains(others, name) {
			t.Errorf("%s is left", name)
		}
	}
}

func TestSignalsLeaveNothing(t *testing.T) {
	// A signal that is ignored here, as under nohup, would be ignored in mrx too.
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		for _, line := range []string{"sort -o out", "sort --parts 3 -o parts", "sort -m -o out", "sort"} {
			t.Run(signal.String()+" "+line, func(t *testing.T) {
				t.Parallel()
				dir := faultDirectory(t)
				job := holdJob(t, dir, line)
				if job.feed(); line == "sort" {
					job.stdin.Close()
					job.awaitOutput()
				}
				mrxtest.Must(t, job.Process.Signal(signal))
				_ = job.Wait() // with both pipes still open
				if status := job.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != signal || job.stderr.Len() > 0 {
					t.Errorf("%v: %s", job.ProcessState, &job.stderr)
				}
				if signal == syscall.SIGKILL {
					mrxtest.Run(t, dir, "", "sort", "-o", "next")
				}
				wantOnly(t, dir, "old\n", "next")
			})
		}
	}
}

// However close a signal comes to the commit, the status tells which side it fell on.
func TestSignalsAroundTheCommit(t *testing.T) {
	t.Parallel()
	dir := faultDirectory(t)
	for delay := time.Duration(0); ; delay += delay/4 + 100*time.Microsecond {
		job := holdJob(t, dir, "run --map line() -o out")
		lines := countedLines()[:2_000_000]
		_, err := io.WriteString(job.stdin, lines)
		mrxtest.Must(t, err)
		job.stdin.Close()
		time.Sleep(delay)
		mrxtest.Must(t, job.Process.Signal(syscall.SIGTERM))
		if job.finish().Status == 0 {
			wantOnly(t, dir, lines)
			return
		}
		wantOnly(t, dir, "old\n")
	}
}

func TestAClosedPipeEndsAJobSilently(t *testing.T) {
	t.Parallel()
	dir := faultDirectory(t)
	job := holdJob(t, dir, "sort")
	job.feed()
	job.stdin.Close()
	job.awaitOutput()
	job.stdout.Close()
	if got := job.finish(); got.Stderr != "" || got.Status != 128+int(syscall.SIGPIPE) {
		t.Errorf("exit %d: %s", got.Status, got.Stderr)
	}
	wantOnly(t, dir, "old\n")
}

func TestJobsShareTheirDirectories(t *testing.T) {
	t.Parallel()
	dir := faultDirectory(t)
	jobs := []*heldJob{holdJob(t, dir, "sort -o out"), holdJob(t, dir, "sort -o out"), holdJob(t, dir, "sort -r -o killed")}
	for _, job := range jobs {
		job.feed()
	}
	mrxtest.Must(t, jobs[2].Process.Kill())
	jobs[2].finish()
	mrxtest.Run(t, dir, "", "sort", "-o", "next")
	for _, job := range jobs[:2] {
		if got := job.finish(); got.Status != 0 {
			t.Error(got.Stderr)
		}
	}
	wantOnly(t, dir, countedLines(), "next")
}
