package main

import (
	"bytes"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts a copy of the test binary on PATH as mrx. Under that name it runs main,
// and so do the peers that it starts.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mrx": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata"})
}

// mrxCommand prepares mrx to run in dir. It is killed if it outlives the test.
func mrxCommand(t testing.TB, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "mrx", args...)
	command.Dir = dir
	return command
}

// An outcome is what a finished command said, and its exit status (-1 for a signal).
type outcome struct {
	stdout, stderr string
	status         int
}

// runMrx runs mrx in dir with stdin on a pipe.
func runMrx(t testing.TB, dir, stdin string, args ...string) outcome {
	t.Helper()
	command := mrxCommand(t, dir, args...)
	command.Stdin = strings.NewReader(stdin)
	return runToEnd(t, command)
}

// runToEnd fails the test only if the command cannot be run at all.
func runToEnd(t testing.TB, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatalf("%s: %v", shellquote.Join(command.Args...), err)
		}
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}
