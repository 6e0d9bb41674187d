package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mrx/internal/base/pipe"
	"mrx/internal/storage"
)

const shell = "/bin/sh"

// Shell returns the arguments that run text as a shell command.
func Shell(text string) []string { return []string{shell, "-c", text} }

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

func start(c Call, dir string) (_ *process, err error) {
	var readers, writers [3]*os.File
	ours := func() []*os.File { return []*os.File{writers[0], readers[1], readers[2]} }
	theirs := func() []*os.File { return []*os.File{readers[0], writers[1], writers[2]} }
	defer func() {
		closeAll(theirs())
		if err != nil {
			closeAll(ours())
		}
	}()
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	pipe.Widen(writers[0], 2*transferSize)
	pipe.Widen(readers[1], 2*transferSize)
	path, err := find(c.Args[0], dir, c.Env)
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

// secretVariable holds the secret of this process's peers, which no command gets.
const secretVariable = "MRX_SECRET"

// Getenv returns a variable that commands inherit.
func Getenv(name string) string {
	if name == secretVariable {
		return ""
	}
	return os.Getenv(name)
}

// inherited is this process's environment, less the secret of its peers.
func inherited(cmd *exec.Cmd) []string {
	return slices.DeleteFunc(cmd.Environ(), func(variable string) bool { return strings.HasPrefix(variable, secretVariable+"=") })
}

// find looks for a program among the shipped files, then in the first PATH of
// env, then where a shell would, and last in the current directory.
func find(name, dir string, env []string) (string, error) {
	if shipped := filepath.Join(dir, name); dir != "" && filepath.IsLocal(name) && isFile(shipped) {
		return shipped, nil
	}
	if i := slices.IndexFunc(env, func(v string) bool { return strings.HasPrefix(v, "PATH=") }); i >= 0 && !strings.Contains(name, "/") {
		for _, place := range filepath.SplitList(strings.TrimPrefix(env[i], "PATH=")) {
			if !filepath.IsAbs(place) {
				place = filepath.Join(cmp.Or(dir, "."), place)
			}
			if path, err := exec.LookPath(place + "/" + name); err == nil {
				return storage.Abs(path)
			}
		}
	}
	path, err := exec.LookPath(name)
	if err != nil && !errors.Is(err, exec.ErrDot) {
		if !isFile(name) {
			return "", fmt.Errorf("there is no program %s among the shipped files or on PATH", name)
		}
		path = name
	}
	return storage.Abs(path)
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
	_ = p.stdin.SetWriteDeadline(now.Add(pipeTimeout))
	_ = p.stdout.file.SetReadDeadline(now.Add(pipeTimeout))
	_ = p.stderr.file.SetReadDeadline(now.Add(pipeTimeout))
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
