package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// patience is how long a starting peer may keep silent or refuse to read.
const patience = 20 * time.Second

// A process is a child, the leader of a process group, that is spoken to in lines.
type process struct {
	command *exec.Cmd
	stdin   *os.File
	log     *transcript
	grace   time.Duration // between the end of its input and SIGKILL
	exited  chan struct{}
}

func start(command *exec.Cmd, grace time.Duration) (*process, error) {
	theirs, ours, err := os.Pipe() // unlike StdinPipe, it takes deadlines
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	p := &process{command: command, stdin: ours, log: newTranscript(), grace: grace, exited: make(chan struct{})}
	command.Stdin, command.Stdout, command.Stderr = theirs, p.log, p.log
	command.WaitDelay = 500 * time.Millisecond // a grandchild may hold the output open
	if err := command.Start(); err != nil {
		_ = ours.Close()
		return nil, err
	}
	go func() {
		_ = command.Wait() // ProcessState keeps the outcome
		close(p.exited)
	}()
	return p, nil
}

// Write feeds the child's standard input.
func (p *process) Write(data []byte) (int, error) {
	if err := p.stdin.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	return p.stdin.Write(data)
}

// ask sends a line, and returns what follows prefix in the answer.
func (p *process) ask(ctx context.Context, line, prefix string) (string, error) {
	// A broken pipe means that the child is ending, and its last words say more.
	if _, err := p.Write([]byte(line + "\n")); err != nil && !errors.Is(err, syscall.EPIPE) {
		return "", p.failure(err.Error())
	}
	return p.await(ctx, prefix, patience)
}

func (p *process) await(ctx context.Context, prefix string, limit time.Duration) (string, error) {
	timeout := time.After(limit)
	for {
		select {
		case line := <-p.log.answers:
			if rest, ok := strings.CutPrefix(line, prefix); ok {
				return rest, nil
			}
		case <-p.exited:
			return "", p.failure(p.command.ProcessState.String())
		case <-timeout:
			return "", p.failure(fmt.Sprintf("no answer in %v", limit))
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// failure puts the child's last words before what became of it.
func (p *process) failure(outcome string) error {
	if tail := p.log.tail(); tail != "" {
		return fmt.Errorf("%s (%s)", strings.ReplaceAll(tail, "\n", "\n  "), outcome)
	}
	return errors.New(outcome)
}

func (p *process) sendPulses() {
	for {
		select {
		case <-p.exited:
			return
		case <-time.After(pulse):
			_, _ = p.Write([]byte("\n")) // a peer that misses them leaves
		}
	}
}

// end lets the child clean up and exit, and kills it if it does not.
func (p *process) end() {
	_ = p.stdin.Close()
	p.signal(syscall.SIGCONT)
	select {
	case <-p.exited:
	case <-time.After(p.grace):
		p.signal(syscall.SIGKILL)
		select {
		case <-p.exited:
		case <-time.After(time.Second): // stuck in the kernel; it dies when it comes out
		}
	}
}

func (p *process) signal(signal syscall.Signal) {
	select {
	case <-p.exited: // its number may be another's by now
	default:
		_ = syscall.Kill(-p.command.Process.Pid, signal)
	}
}
