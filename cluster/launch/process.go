package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"mrx/cluster/tunnel"
)

// patience is how long a starting peer may keep silent or refuse to read.
const patience = 20 * time.Second

// outputDelay is how long a grandchild may hold the output of an ended child open.
const outputDelay = 500 * time.Millisecond

const (
	// pipeSize is that of a tunnel's pipes. More would only lengthen the queue on a slow link.
	pipeSize = 256 << 10
	// mostWidened is the peers whose pipes take a quarter of what Linux allows a user for all.
	mostWidened = 32
)

// A process is a child, the leader of a process group, that is spoken to in lines, and then through a tunnel.
type process struct {
	command *exec.Cmd
	stdin   *os.File
	stdout  *os.File
	output  *bufio.Reader // of stdout
	chatted chan struct{} // closed when the rest of output is the tunnel's
	log     *transcript
	grace   time.Duration // between the end of its input and SIGKILL
	exited  chan struct{}
}

func start(command *exec.Cmd, grace time.Duration) (*process, error) {
	theirStdin, stdin, err := os.Pipe() // unlike StdinPipe, it takes deadlines
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirStdin.Close() }()
	stdout, theirStdout, err := os.Pipe()
	if err != nil {
		_ = stdin.Close()
		return nil, err
	}
	defer func() { _ = theirStdout.Close() }()
	p := &process{
		command: command, stdin: stdin, stdout: stdout, output: bufio.NewReader(stdout), log: newTranscript(),
		grace: grace, chatted: make(chan struct{}), exited: make(chan struct{}),
	}
	command.Stdin, command.Stdout, command.Stderr = theirStdin, theirStdout, p.log
	command.WaitDelay = outputDelay
	if err := command.Start(); err != nil {
		_ = pipes{p}.Close()
		return nil, err
	}
	go p.logChatter()
	go func() {
		_ = command.Wait() // ProcessState keeps the outcome
		_ = stdout.SetReadDeadline(time.Now().Add(outputDelay))
		<-p.chatted
		close(p.exited)
	}()
	return p, nil
}

// logChatter takes standard output up to the tunnel's start.
func (p *process) logChatter() {
	defer close(p.chatted)
	for {
		line, err := p.output.ReadSlice('\n')
		if string(line) == tunnelMark {
			return
		}
		_, _ = p.log.Write(line)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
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

// openTunnel ends the dialogue in lines.
func (p *process) openTunnel(window tunnel.Window) (*tunnel.Tunnel, error) {
	if err := p.stdin.SetWriteDeadline(time.Time{}); err != nil {
		return nil, err
	}
	t, err := tunnel.Client(pipes{p}, window)
	if err == nil {
		go t.Pulse(pulse)
	}
	return t, err
}

// pipes are a child's standard input and output, as the ends of a tunnel.
type pipes struct{ *process }

func (p pipes) Write(data []byte) (int, error) { return p.stdin.Write(data) }
func (p pipes) Close() error                   { return errors.Join(p.stdin.Close(), p.stdout.Close()) }

func (p pipes) Read(data []byte) (int, error) {
	<-p.chatted
	return p.output.Read(data)
}

// end lets the child clean up and exit, and kills it if it does not.
func (p *process) end() {
	defer p.stdout.Close()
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
