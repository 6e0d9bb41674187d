package mrxtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Peers is some standing peers on loopback, with their roots p0, p1... in Dir.
type Peers struct {
	t         testing.TB
	Dir       string
	Addresses []string
	Processes []*os.Process
}

// StartPeers starts peers that last as long as the test.
func StartPeers(t testing.TB, count int, flags ...string) *Peers {
	p := &Peers{t: t, Dir: t.TempDir()}
	p.Write("secret", "a secret for the tests\n")
	for i := range count {
		root := fmt.Sprint("p", i)
		p.Write(root+"/empty", "")
		command := Command(t, p.Dir, append([]string{"peer", "--listen", "127.0.0.1:0", "--root", root, "--secret-file", "secret", "--memory", "48M"}, flags...)...)
		said, err := command.StderrPipe()
		Must(t, err)
		Must(t, command.Start())
		t.Cleanup(func() { _ = command.Wait() }) // it is killed
		line, err := bufio.NewReader(said).ReadString('\n')
		Must(t, err)
		p.Addresses = append(p.Addresses, strings.TrimSpace(strings.TrimPrefix(line, "listening on ")))
		p.Processes = append(p.Processes, command.Process)
	}
	return p
}

// Write puts a file in Dir.
func (p *Peers) Write(name, text string) { WriteFile(p.t, filepath.Join(p.Dir, name), []byte(text)) }

// Job prepares a job that runs on the peers.
func (p *Peers) Job(args ...string) *exec.Cmd {
	return Command(p.t, p.Dir, append(args, "--peers", strings.Join(p.Addresses, ","), "--secret-file", "secret", "--memory", "32M")...)
}
