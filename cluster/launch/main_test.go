package launch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"mrx/cluster/tunnel"

	"github.com/spf13/pflag"
)

const testSecret = "a secret with $pace and 'quotes'"

// TestMain lets the test binary stand in for mrx, as a peer and as a coordinator.
func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) > 1 && os.Args[1] == "peer":
		err = fakePeer(os.Args[2:])
	case len(os.Args) > 1 && os.Args[1] == "coordinate":
		err = fakeCoordinator(os.Args[2], os.Args[3:])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A report is what a fake peer tells whoever dials it.
type report struct {
	PID, Group      int
	Secret, Address string
	Args, Environ   []string
}

func fakePeer(args []string) error {
	flags := pflag.NewFlagSet("peer", pflag.ContinueOnError)
	var ports Ports
	flags.Var(&ports, "peer-port", "")
	flags.Bool("attached", false, "")
	address := flags.String("listen", "", "")
	deaf := flags.Bool("deaf", false, "never exit")
	if err := flags.Parse(args); err != nil {
		return err
	}
	secret, err := ReadSecret(os.Stdin)
	if err != nil {
		return err
	}
	l, err := Listen(*address, ports)
	if err != nil {
		return err
	}
	if err := Announce(os.Stderr, l); err != nil {
		return err
	}
	attached, _, err := Attach(context.Background(), tunnel.WindowFor(0))
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "at \x1b[2Jwork")
	if !*deaf {
		context.AfterFunc(attached, func() { os.Exit(0) })
	}
	for {
		conn, err := l.Accept()
		if err != nil {
			return err
		}
		_ = json.NewEncoder(conn).Encode(report{os.Getpid(), syscall.Getpgrp(), secret, l.Addr().String(), args, os.Environ()})
		_ = conn.Close()
	}
}

// fakeCoordinator starts peers, prints their reports, and closes them when its input ends.
func fakeCoordinator(sshCommand string, hosts []string) error {
	start := func() (*Group, error) { return Local(context.Background(), 2, testSecret, nil) }
	if len(hosts) > 0 {
		start = func() (*Group, error) {
			return SSH(context.Background(), Options{Hosts: hosts, Command: sshCommand, Secret: testSecret})
		}
	}
	group, err := start()
	if err != nil {
		return err
	}
	defer group.Close()
	reports, err := visit(group)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(os.Stdout).Encode(reports); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func visit(group *Group) ([]report, error) {
	reports := make([]report, len(group.Peers))
	for i, peer := range group.Peers {
		conn, err := net.Dial("tcp", peer.Address)
		if err != nil {
			return nil, err
		}
		err = json.NewDecoder(conn).Decode(&reports[i])
		_ = conn.Close()
		if err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// started checks what holds for every new group.
func started(t *testing.T, group *Group, err error) []report {
	t.Helper()
	check(t, err)
	t.Cleanup(group.Close)
	reports, err := visit(group)
	check(t, err)
	for i, r := range reports {
		if r.Secret != testSecret || r.Address != group.Peers[i].Address || r.Group == syscall.Getpgrp() {
			t.Errorf("peer at %s has secret %q, address %s and process group %d", group.Peers[i].Address, r.Secret, r.Address, r.Group)
		}
		if strings.Contains(strings.Join(slices.Concat(r.Args, r.Environ), " "), testSecret) {
			t.Error("the secret is in a peer's arguments or environment")
		}
	}
	return reports
}

func startCoordinator(t *testing.T, command *exec.Cmd) (reports []report, stdin io.Closer) {
	t.Helper()
	stdin, err := command.StdinPipe()
	check(t, err)
	stdout, err := command.StdoutPipe()
	check(t, err)
	command.Stderr = os.Stderr
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	check(t, json.NewDecoder(stdout).Decode(&reports))
	return reports, stdin
}

func expectGone(t *testing.T, reports []report) {
	t.Helper()
	for _, r := range reports {
		eventually(t, "the end of peer "+strconv.Itoa(r.PID), func() bool {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.PID)) // a container may never reap an orphan
			return syscall.Kill(r.PID, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	check(t, err)
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v, want one with %q", err, phrase)
		}
	}
}
