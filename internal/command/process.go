package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	shell = "/bin/sh"
	// lingering is how long the pipes of a program that has ended may stay silent
	// but open, held by what it has left in the background.
	lingering = time.Second
)

// Shell returns the arguments that run text as a shell command.
func Shell(text string) []string { return []string{shell, "-c", text} }

// guard is a shell that acts when this process lets go of it or dies, even by
// kill -9. It leads a process group.
type guard struct {
	cmd  *exec.Cmd
	hold io.Closer
}

func newGuard(action string, args ...string) (*guard, error) {
	script := "trap '' HUP INT TERM; read line; " + action
	g := &guard{cmd: exec.Command(shell, append([]string{"-c", script, "mrx-guard"}, args...)...)}
	g.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if g.hold, err = g.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return g, g.cmd.Start()
}

func (g *guard) release() {
	g.hold.Close()
	_ = g.cmd.Wait() // it may have killed itself
}

// process is a program in a process group of its own.
type process struct {
	guard          *guard
	program        *os.Process
	killing        sync.Once
	stdin          *os.File
	stdout, stderr *output
	// state is set when exited is closed.
	exited chan struct{}
	state  *os.ProcessState
}

// output is a pipe from a program.
type output struct {
	file   *os.File
	exited <-chan struct{}
}

func (o *output) Read(b []byte) (int, error) {
	select {
	case <-o.exited:
		_ = o.file.SetReadDeadline(time.Now().Add(lingering)) // a closed pipe fails below
	default:
	}
	n, err := o.file.Read(b)
	if timedOut(err) || errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

func timedOut(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }

func start(c Call, dir string) (_ *process, err error) {
	var readers, writers [3]*os.File
	ours := func() []*os.File { return []*os.File{writers[0], readers[1], readers[2]} }
	theirs := func() []*os.File { return []*os.File{readers[0], writers[1], writers[2]} }
	defer func() {
		if closeAll(theirs()); err != nil {
			closeAll(ours())
		}
	}()
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	widen(writers[0])
	widen(readers[1])
	path, err := find(c.Args[0], dir)
	if err != nil {
		return nil, err
	}
	p := &process{stdin: writers[0], exited: make(chan struct{})}
	p.stdout, p.stderr = &output{readers[1], p.exited}, &output{readers[2], p.exited}
	if p.guard, err = newGuard("kill -s KILL 0"); err != nil {
		return nil, err
	}
	launch := func(args ...string) (*exec.Cmd, error) {
		cmd := exec.Command(args[0], append(args[1:], c.Args[1:]...)...)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, readers[0], writers[1], writers[2]
		cmd.Env = append(inherited(cmd), c.Env...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.guard.cmd.Process.Pid}
		return cmd, cmd.Start()
	}
	cmd, err := launch(path)
	if errors.Is(err, syscall.ENOEXEC) {
		cmd, err = launch(shell, path) // a script without #!
	}
	if err != nil {
		p.guard.release()
		return nil, err
	}
	p.program = cmd.Process
	go p.wait(cmd)
	return p, nil
}

// inherited is this process's environment, less the secret of its peers.
func inherited(cmd *exec.Cmd) (env []string) {
	for _, variable := range cmd.Environ() {
		if !strings.HasPrefix(variable, "MRX_SECRET=") {
			env = append(env, variable)
		}
	}
	return env
}

// find looks for a program among the shipped files, and then where a shell
// would, and last in the current directory.
func find(name, dir string) (string, error) {
	if shipped := filepath.Join(dir, name); dir != "" && filepath.IsLocal(name) && isFile(shipped) {
		return shipped, nil
	}
	path, err := exec.LookPath(name)
	if err != nil && !errors.Is(err, exec.ErrDot) {
		if !isFile(name) {
			return "", fmt.Errorf("there is no program %s among the shipped files or on PATH", name)
		}
		path = name
	}
	return filepath.Abs(path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func closeAll(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func (p *process) wait(cmd *exec.Cmd) {
	_ = cmd.Wait() // the state tells
	p.state = cmd.ProcessState
	now := time.Now()
	// These fail only for a pipe that is closed already.
	_ = p.stdin.SetWriteDeadline(now.Add(lingering))
	_ = p.stdout.file.SetReadDeadline(now.Add(lingering))
	_ = p.stderr.file.SetReadDeadline(now.Add(lingering))
	close(p.exited)
}

// kill ends the program and all that it has started. The group's number is not
// given to another before the guard is released.
func (p *process) kill() {
	p.killing.Do(func() {
		// Either may have ended, and the program may have left the group.
		_ = syscall.Kill(-p.guard.cmd.Process.Pid, syscall.SIGKILL)
		_ = p.program.Kill()
	})
}

// abort is kill that also ends every wait on the pipes.
func (p *process) abort() {
	p.kill()
	closeAll([]*os.File{p.stdin, p.stdout.file, p.stderr.file})
}

func (p *process) close() {
	p.abort()
	p.guard.release()
}

func describe(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("was killed by signal %d (%s)", status.Signal(), unix.SignalName(status.Signal()))
	}
	return fmt.Sprintf("failed with exit status %d", state.ExitCode())
}
