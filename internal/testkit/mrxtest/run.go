package mrxtest

import (
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// Command prepares mrx to run in dir. It is killed if it outlives the test.
func Command(t testing.TB, dir string, args ...string) *exec.Cmd {
	Must(t, dependOnSource())
	command := exec.CommandContext(t.Context(), "mrx", args...)
	command.Dir = dir
	return command
}

// An Outcome is what a finished command said, and its exit status (-1 for a signal).
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Run runs mrx in dir with stdin on a pipe.
func Run(t testing.TB, dir, stdin string, args ...string) Outcome {
	t.Helper()
	command := Command(t, dir, args...)
	command.Stdin = strings.NewReader(stdin)
	return RunToEnd(t, command)
}

// RunToEnd fails the test only if the command cannot be run at all.
func RunToEnd(t testing.TB, command *exec.Cmd) Outcome {
	t.Helper()
	Must(t, dependOnSource())
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatalf("%s: %v", shellquote.Join(command.Args...), err)
		}
	}
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// InterruptOutput runs a job, and calls meddle while it waits for its reader after so many bytes.
// Tasks run ahead of the reader: meddle is sure to meet only those beyond the scheduler's window.
func InterruptOutput(t testing.TB, command *exec.Cmd, after int64, meddle func()) Outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.StdoutPipe()
	Must(t, err)
	Must(t, command.Start())
	if _, err := io.CopyN(&stdout, output, after); err == nil {
		meddle()
		_, _ = io.Copy(&stdout, output) // a short output fails the comparison
	}
	_ = command.Wait() // the status tells
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}
