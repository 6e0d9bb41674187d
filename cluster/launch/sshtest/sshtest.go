// Package sshtest runs OpenSSH's sshd for tests, with its own keys, configuration and home directories.
// Everything that it starts ends with the test.
package sshtest

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
)

const sshd = "/usr/sbin/sshd" // it insists on an absolute path

// Site is some hosts, and a client configuration that logs in to them and knows their keys.
type Site struct {
	Hosts      []*Host
	SSHCommand string // the value for --ssh-command

	dir    string
	inside []string // the command prefix that enters the coordinator's network
}

// Host is one sshd.
type Host struct {
	Name    string // an alias that only SSHCommand knows
	Address string // its IP address
	Home    string // HOME, and the directory where commands start
	Tmp     string // TMPDIR

	site   *Site
	inside []string
}

// Loopback starts one host, called host1, on 127.0.0.1.
func Loopback(t testing.TB) *Site {
	t.Helper()
	site := newSite(t)
	site.start(t, &Host{Name: "host1", Address: "127.0.0.1"}, "127.0.0.1", reservePort(t))
	return site
}

// reservePort returns a port that the system hands to nobody else, since a connection
// still uses it. sshd, which asks for it by number and with SO_REUSEADDR, may listen there.
func reservePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	near, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	far, err := listener.Accept()
	check(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	check(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// Command returns a command that runs where the hosts can be reached.
func (s *Site) Command(name string, args ...string) *exec.Cmd {
	return command(s.inside, name, args...)
}

// Command returns a command that runs in the host's network and home, without ssh.
func (h *Host) Command(name string, args ...string) *exec.Cmd {
	c := command(h.inside, name, args...)
	c.Dir = h.Home
	return c
}

func newSite(t testing.TB) *Site {
	t.Helper()
	if os.Geteuid() == 0 {
		check(t, os.MkdirAll("/run/sshd", 0o755)) // sshd's empty chroot, which its service would make
	}
	s := &Site{dir: t.TempDir()}
	for _, key := range []string{"host_key", "user_key"} {
		run(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", s.path(key)))
	}
	hostKey, err := os.ReadFile(s.path("host_key.pub"))
	check(t, err)
	appendTo(t, s.path("known_hosts"), "site "+string(hostKey))
	appendTo(t, s.path("ssh_config"), fmt.Sprintf(`IdentityFile %q
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile %q
HostKeyAlias site
StrictHostKeyChecking yes
KexAlgorithms curve25519-sha256
`, s.path("user_key"), s.path("known_hosts")))
	s.SSHCommand = shellquote.Join("ssh", "-F", s.path("ssh_config"))
	return s
}

func (s *Site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Site) start(t testing.TB, h *Host, listen string, port int) {
	t.Helper()
	h.site, h.Home, h.Tmp = s, s.path(h.Name+"/home"), s.path(h.Name+"/tmp")
	check(t, os.MkdirAll(h.Home, 0o700))
	check(t, os.MkdirAll(h.Tmp, 0o700))
	config, log := s.path(h.Name+"/sshd_config"), s.path(h.Name+"/sshd.log")
	appendTo(t, config, fmt.Sprintf(`ListenAddress %s
Port %d
HostKey %q
AuthorizedKeysFile %q
AuthenticationMethods publickey
StrictModes no
PidFile none
SetEnv %q %q
ForceCommand cd && eval "$SSH_ORIGINAL_COMMAND"
`, listen, port, s.path("host_key"), s.path("user_key.pub"), "HOME="+h.Home, "TMPDIR="+h.Tmp))
	appendTo(t, s.path("ssh_config"), fmt.Sprintf("Host %s\n  HostName %s\n  Port %d\n", h.Name, h.Address, port))
	appendTo(t, log, "")

	server := h.Command(sshd, "-D", "-f", config, "-E", log)
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		said, err := os.ReadFile(log)
		check(t, err)
		if bytes.Contains(said, []byte("Server listening")) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("sshd did not start: %s", said)
		}
	}
	s.Hosts = append(s.Hosts, h)
}

func command(prefix []string, name string, args ...string) *exec.Cmd {
	words := slices.Concat(prefix, []string{name}, args)
	return exec.Command(words[0], words[1:]...)
}

func run(t testing.TB, c *exec.Cmd) string {
	t.Helper()
	output, err := c.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", c, err, output)
	}
	return string(output)
}

func appendTo(t testing.TB, name, text string) {
	t.Helper()
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(t, err)
	_, err = file.WriteString(text)
	check(t, err)
	check(t, file.Close())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
