// Package cli is the command line: a file for each command turns its flags into
// a job, which package engine runs.
package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"mrx/internal/base/hint"
	"mrx/internal/base/memory"
	"mrx/internal/engine"
	"mrx/internal/hadoop"
	"mrx/internal/storage/remote"
)

// The exit statuses.
const (
	exitDone       = 0
	exitFailed     = 1
	exitUsage      = 2
	exitClosedPipe = 128 + int(syscall.SIGPIPE)
)

// unwindTime is how long an interrupted command gets to return by itself. It may
// be waiting on a terminal or a pipe, for good.
const unwindTime = 200 * time.Millisecond

// command is one word after "mrx".
type command struct {
	name    string
	summary string // one line
	// help opens with examples; the flags follow it.
	help string
	// define declares the flags, and returns what runs once they are parsed.
	define func(*flagSet) action
}

// action is a command with its flags parsed. args are the other words.
type action func(ctx context.Context, c *console, args []string) error

func commands() []command {
	return []command{
		runCommand(), describeCommand(), sortCommand(), joinCommand(), streamingCommand(), indexCommand(), searchCommand(),
		teragenCommand(), terasortCommand(), teravalidateCommand(), benchCommand(),
		peerCommand(), helpCommand(), completionCommand(), manCommand(), versionCommand(),
	}
}

// exitError is an error with an exit status of its own. Without a cause, nothing is printed.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }
func (e *exitError) Unwrap() error { return e.cause }

func usageErrorf(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// asUsage gives an error, if there is one, the status of wrong usage.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return &exitError{exitUsage, err}
}

// Main runs a command line and returns the exit status. If ctx ends first, it
// returns once nothing of the job is left. The status is 0 if the result was
// out by then.
func Main(ctx context.Context, args []string) int {
	c := newConsole()
	status := c.main(ctx, args)
	if err := remote.CancelTokens(); err != nil {
		c.report(err.Error())
	}
	return status
}

func (c *console) main(ctx context.Context, args []string) int {
	ended := make(chan error, 1)
	go func() { ended <- dispatch(ctx, c, args) }()
	select {
	case err := <-ended:
		if ctx.Err() == nil {
			return c.conclude(err)
		}
		ended <- err
	case <-ctx.Done():
	}
	if c.AbortResult() {
		return c.conclude(<-ended)
	}
	c.CleanUp()
	select {
	case <-ended: //nolint:errcheck // the signal is the cause
	case <-time.After(unwindTime):
	}
	return exitFailed
}

// conclude prints why a command failed, and returns its exit status.
func (c *console) conclude(err error) int {
	c.CleanUp()
	exit, hasStatus := errors.AsType[*exitError](err)
	switch {
	case err == nil:
		return exitDone
	case c.Stdout.ReaderLeft():
		return exitClosedPipe
	case !hasStatus && errors.As(err, new(*engine.UsageError)):
		c.report(err.Error())
		return exitUsage
	case !hasStatus:
		c.report(err.Error())
		return exitFailed
	case exit.cause != nil:
		c.report(err.Error())
	}
	return exit.status
}

func findCommand(name string) (command, error) {
	var names []string
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd, nil
		}
		names = append(names, cmd.name)
	}
	return command{}, usageErrorf("there is no command %s%s", hint.Value(name), hint.DidYouMean(name, names))
}

func dispatch(ctx context.Context, c *console, args []string) error {
	switch {
	case len(args) == 0:
		fmt.Fprint(c.stderr, overview())
		return &exitError{status: exitUsage}
	case args[0] == "--help" || args[0] == "-h":
		return c.print(overview())
	case args[0] == hadoop.TaskCommand:
		return hadoop.RunTask(ctx, release(), args[1:])
	case args[0] == "--version":
		return c.print("mrx " + version() + "\n")
	}
	cmd, err := findCommand(args[0])
	if err != nil {
		return err
	}
	c.Title = "mrx " + shellquote.Join(args...)
	const copies, perWord = 3, 96
	c.ArgumentMemory = memory.Size(copies*len(c.Title) + perWord*len(args))
	memory.MakeRoomForArguments(c.ArgumentMemory)
	flags := newFlagSet(cmd.name)
	act := cmd.define(flags)
	words, err := flags.parse(args[1:])
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return c.print(cmd.helpText(flags))
	case err != nil:
		return asUsage(err)
	}
	return act(ctx, c, words)
}
