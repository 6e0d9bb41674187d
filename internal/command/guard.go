package command

import (
	"io"
	"os/exec"
	"syscall"
)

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
