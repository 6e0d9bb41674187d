package input

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// runAround runs mrx with the pipe "gate" among its inputs, and appends to the file
// "log" once the job has opened the gate, and ready has returned.
func runAround(t *testing.T, log, added string, ready func(*bufio.Reader), args ...string) mrxtest.Outcome {
	d := newInputDir(t, map[string]string{"log": log})
	if err := syscall.Mkfifo(filepath.Join(d.path, "gate"), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	command := mrxtest.Command(t, d.path, args...)
	command.Stderr = &stderr
	pipe, err := command.StdoutPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	stdout := bufio.NewReader(pipe)
	gate, gateErr := os.OpenFile(filepath.Join(d.path, "gate"), os.O_WRONLY, 0)
	file, err := os.OpenFile(filepath.Join(d.path, "log"), os.O_WRONLY|os.O_APPEND, 0)
	if err := errors.Join(gateErr, err); err != nil {
		t.Fatal(err)
	}
	ready(stdout)
	_, err = file.WriteString(added)
	if err := errors.Join(err, file.Close(), gate.Close()); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(stdout)
	_ = command.Wait() // the status tells
	return mrxtest.Outcome{Stdout: string(rest), Stderr: stderr.String(), Status: command.ProcessState.ExitCode()}
}

func TestAGrowingFileGivesOnlyWholeRecords(t *testing.T) {
	ways := [][]string{{}, {"--split-size", "3"}, {"--encoding", "latin1"}, {"--local-peers", "2"}}
	for _, c := range []struct{ format, log, added, want string }{
		{"csv", "k,v\na,100\na,1", "00\n", "1,100\n"},
		{"csv", "v,k\n100,a\n1,\"a\n", "b\"\n", "1,100\n"},
		{"csv", "k,v\na,100\n", "a,1\n", "1,100\n"},
		{"csv", "k,v\na,100\na,1", "", "2,1\n"},
		{"jsonl", "{\"v\":100}\n{\"v\":1", "00}\n", "1,100\n"},
	} {
		for _, way := range ways {
			args := append([]string{"run", "--bare", "--to", "csv", "--format", c.format, "--reduce", "count, min(v)", "gate", "log"}, way...)
			got := runAround(t, c.log, c.added, func(*bufio.Reader) {}, args...)
			if got.Status != 0 || got.Stdout != c.want || strings.Contains(got.Stderr, "log grew") != (c.added != "") {
				t.Errorf("%q, then %q, with %v: got %+v, want %q", c.log, c.added, way, got, c.want)
			}
		}
	}
}

func TestHalfALineThatWasTakenFailsTheJob(t *testing.T) {
	for added, status := range map[string]int{"00\n": 1, "\n2\n": 0} {
		// The pipe's turn comes after the log's split has been started.
		got := runAround(t, "1", added, func(stdout *bufio.Reader) { _, _ = stdout.ReadString('\n') }, "run", "--format", "text", "log", "gate")
		if got.Status != status || !strings.Contains(got.Stderr, "grew") {
			t.Errorf("%q: %+v", added, got)
		}
	}
}

// Each row is awaited before the next is written, so a job that waits for more never ends.
func TestASlowPipeIsAnsweredRowByRow(t *testing.T) {
	for _, c := range []struct {
		flags    []string
		arrivals [2]string
	}{
		{[]string{"--map", "n"}, [2]string{"{\"n\":1}\n{\"n\"", ":2}\n"}},
		{[]string{"--map", "n", "--local-peers", "1"}, [2]string{"{\"n\":1}\n", "{\"n\":2}\n"}},
		{[]string{"--format", "csv", "--map", "n"}, [2]string{"k,n\na,1\n", "b,2\n"}},
		{[]string{"--format", "text", "--encoding", "latin1"}, [2]string{"1\n", "2\n"}},
		{[]string{"--pattern", `n=(?P<n>\d)`, "--map", "n", "--where", "n > 0"}, [2]string{"n=1\n", "n=2\n"}},
	} {
		command := mrxtest.Command(t, "", append(append([]string{"run", "--bare", "--to", "tsv"}, c.flags...), "--limit", "2")...)
		stdin, inErr := command.StdinPipe()
		pipe, outErr := command.StdoutPipe()
		if err := errors.Join(inErr, outErr, command.Start()); err != nil {
			t.Fatal(err)
		}
		stdout := bufio.NewReader(pipe)
		for i, want := range []string{"1\n", "2\n"} {
			_, writeErr := io.WriteString(stdin, c.arrivals[i])
			if row, err := stdout.ReadString('\n'); row != want {
				t.Fatalf("%v: got %q, want %q: %v", c.flags, row, want, errors.Join(writeErr, err))
			}
		}
		if err := command.Wait(); err != nil {
			t.Errorf("%v: %v", c.flags, err)
		}
	}
}
