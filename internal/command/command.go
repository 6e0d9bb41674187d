// Package command runs users' programs as filters of lines. A program is fed and
// drained side by side, and neither it nor what it starts outlives the call, or
// this process.
package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

const (
	// transferSize is the most that one read or write moves.
	transferSize = 128 << 10
	// hadoopBuffer is the input that Hadoop lets a program leave unread.
	hadoopBuffer = 128 << 10
)

// Call is one run of a command.
type Call struct {
	*job.Command
	// Role and Input name it in messages: "the map command", "part 3".
	Role, Input string
	Env         []string // besides this process's
	// Hadoop, if set, brings Hadoop's rules: for finding the program, for line
	// ends and for what counts as a failure.
	Hadoop *job.Hadoop
	// Longest is the longest line that it may write.
	Longest memory.Size
	Report  *Report
}

// Run runs a command to its end. feed writes its input on this goroutine; the
// writer's errors stick. take gets its lines, each with its LF and valid during
// the call, on another goroutine. An error of either stops the command.
func (w *Workspace) Run(ctx context.Context, c Call, feed func(*bufio.Writer) error, take func(lines []string) error) error {
	dir, leave, err := w.enter()
	if err != nil {
		return err
	}
	defer leave()
	p, err := start(c, dir)
	if err != nil {
		return fmt.Errorf("%s cannot be started: %w", c.name(), err)
	}
	defer p.close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(ctx, p.abort)()

	var reported Report
	var draining, listening sync.WaitGroup
	listening.Go(func() {
		if err := reported.listen(p.stderr, c.reporter()); err != nil {
			stop(fmt.Errorf("%s %w", c.name(), err))
		}
	})
	draining.Go(func() {
		if err := eachLines(p.stdout, c, take); err != nil {
			stop(err)
		}
	})
	in := &input{process: p, call: c}
	buffered := bufio.NewWriterSize(in, transferSize)
	if err = feed(buffered); err == nil {
		err = buffered.Flush()
	}
	if err != nil && !errors.Is(err, errStoppedReading) {
		stop(err)
	}
	p.stdin.Close()
	<-p.exited
	draining.Wait()
	p.kill()
	listening.Wait()

	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.failed(p):
		return c.failure(describe(p.state), reported.Log)
	case err != nil:
		return c.failure("stopped reading before the end of its input", reported.Log)
	}
	return c.Report.Add(reported)
}

func (c Call) name() string {
	const shown = 80
	text, _, more := strings.Cut(strings.TrimSpace(c.Text), "\n")
	if more || len(text) > shown {
		text = strings.ToValidUTF8(text[:min(len(text), shown)], "") + "..."
	}
	return fmt.Sprintf("%s `%s`", c.Role, text)
}

func (c Call) reporter() string {
	if c.Hadoop != nil {
		return c.Hadoop.Reporter
	}
	return "reporter:"
}

func (c Call) failed(p *process) bool {
	return !p.state.Success() && (c.Hadoop == nil || !c.Hadoop.AnyStatus)
}

func (c Call) failure(what, log string) error {
	if log != "" {
		log = "; its standard error ends with:\n" + strings.TrimSuffix(log, "\n")
	}
	return fmt.Errorf("%s %s, on %s%s", c.name(), what, c.Input, log)
}

var errStoppedReading = errors.New("the command no longer reads")

// input is a program's standard input. One that ends well may leave some unread,
// as head does; the rest is then dropped.
type input struct {
	*process
	call    Call
	offered int64
	closed  bool // by the program
}

func (in *input) Write(b []byte) (int, error) {
	in.offered += int64(len(b))
	if !in.closed {
		_, err := in.stdin.Write(b)
		in.closed = errors.Is(err, syscall.EPIPE) || timedOut(err)
		if !in.closed {
			return len(b), err
		}
	}
	<-in.exited
	if in.call.failed(in.process) || in.call.Hadoop != nil && in.offered > hadoopBuffer {
		return 0, errStoppedReading
	}
	return len(b), nil
}
