//go:build services

package launch

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mrx/cluster/launch/sshtest"
)

func TestRealSSH(t *testing.T) {
	t.Parallel()
	site := sshtest.Loopback(t)
	hosts := slices.Repeat([]string{"host1"}, 12) // more than sshd lets log in at once
	group, err := SSH(t.Context(), Options{Hosts: hosts, Command: site.SSHCommand, Secret: testSecret, Args: awkwardArgs})
	reports := started(t, group, err)
	if got := reports[0].Args[3:]; !slices.Equal(got, awkwardArgs) {
		t.Errorf("got arguments %q", got)
	}
	check(t, syscall.Kill(reports[0].PID, syscall.SIGSTOP))
	group.Close()
	expectGone(t, reports)
	onlyFile(t, filepath.Join(site.Hosts[0].Home, ".cache", "mrx"))
}

func TestRealSSHKillsAPeerThatStays(t *testing.T) {
	t.Parallel()
	site := sshtest.Loopback(t)
	group, err := SSH(t.Context(), Options{Hosts: []string{"host1"}, Command: site.SSHCommand, Secret: testSecret, Args: []string{"--deaf"}})
	reports := started(t, group, err)
	group.Close()
	expectGone(t, reports)
}

func TestRealSSHChecksHostKeys(t *testing.T) {
	t.Parallel()
	command := sshtest.Loopback(t).SSHCommand + " -o HostKeyAlias=stranger -o StrictHostKeyChecking=ask"
	_, err := SSH(t.Context(), Options{Hosts: []string{"host1"}, Command: command, Secret: testSecret})
	expectError(t, err, "host1: ", "Host key verification failed", "`ssh host1 true`")
}

func TestHostsInNamespaces(t *testing.T) {
	t.Parallel()
	site := sshtest.Network(t, 3)
	coordinate := []string{"coordinate", site.SSHCommand, "host1", "host2", "host3"}
	expectIdle := func(host *sshtest.Host) {
		eventually(t, host.Name+" to fall idle", func() bool { return len(host.Processes(t)) == 1 })
	}

	coordinator := site.Command(self(t), coordinate...)
	reports, _ := startCoordinator(t, coordinator)
	check(t, coordinator.Process.Kill())
	for i, host := range site.Hosts {
		if !strings.HasPrefix(reports[i].Address, host.Address+":") {
			t.Errorf("%s listens at %s", host.Name, reports[i].Address)
		}
		if _, received := host.Traffic(t); received < onlyFile(t, filepath.Join(host.Home, ".cache", "mrx")).Size() {
			t.Errorf("%s received only %d bytes", host.Name, received)
		}
		expectIdle(host)
	}

	coordinator = site.Command(self(t), coordinate...)
	_, stdin := startCoordinator(t, coordinator)
	lost := site.Hosts[1]
	lost.CutOff(t)
	check(t, stdin.Close())
	check(t, coordinator.Wait())

	said, err := site.Command(self(t), coordinate...).CombinedOutput()
	if err == nil || strings.Contains(string(said), "host1") {
		t.Errorf("with host2 cut off: %v: %s", err, said)
	}
	expectError(t, errors.New(string(said)), "host2: cannot reach")
	lost.Reconnect(t)
	for _, host := range site.Hosts {
		expectIdle(host)
	}
}

func TestOwnMachineAmongOthersLeavesLoopback(t *testing.T) {
	t.Parallel()
	site := sshtest.Network(t, 2)
	coordinator := site.Hosts[0].Command(self(t), "coordinate", site.SSHCommand, "127.0.0.1", "host2")
	reports, _ := startCoordinator(t, coordinator)
	if !strings.HasPrefix(reports[0].Address, site.Hosts[0].Address+":") {
		t.Errorf("listens at %s, where host2 cannot reach it", reports[0].Address)
	}
}
