package sshtest

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// The addresses are those set aside for network tests (RFC 2544).
const (
	subnet = "198.18.0."
	// HubAddress is the coordinator's address in a Network.
	HubAddress = subnet + "254"
)

// Network starts host1, host2... at 198.18.0.1, 198.18.0.2..., each in a network namespace.
// Their bridge lies in one more, which Site.Command enters: the machine's own network is
// neither changed nor reachable. All share its files. It needs Linux, root and iproute2.
func Network(t testing.TB, hosts int) *Site {
	t.Helper()
	site := newSite(t)
	prefix := "mrx-" + rand.Text()[:8] + "-"
	site.inside = newNamespace(t, prefix+"hub")
	// A bridge without an address of its own borrows a port's, and loses it when that is cut off.
	ip(t, site.inside, "link add hub address 02:00:00:00:00:fe type bridge")
	// This one stays down. A port in no bridge at all would still deliver to the hub.
	ip(t, site.inside, "link add void type bridge")
	ip(t, site.inside, "address add "+HubAddress+"/24 dev hub")
	ip(t, site.inside, "link set hub up")
	for i := 1; i <= hosts; i++ {
		h := &Host{Name: fmt.Sprint("host", i), Address: fmt.Sprint(subnet, i)}
		h.inside = newNamespace(t, prefix+h.Name)
		ip(t, site.inside, "link add "+h.Name+" type veth peer name eth0 netns "+prefix+h.Name)
		ip(t, site.inside, "link set "+h.Name+" master hub up")
		ip(t, h.inside, "address add "+h.Address+"/24 dev eth0")
		ip(t, h.inside, "link set eth0 up")
		site.start(t, h, "0.0.0.0", 22)
	}
	return site
}

// CutOff makes every packet to or from a host of a Network vanish. No connection is reset.
func (h *Host) CutOff(t testing.TB) {
	t.Helper()
	ip(t, h.site.inside, "link set "+h.Name+" master void")
}

// Reconnect undoes CutOff.
func (h *Host) Reconnect(t testing.TB) {
	t.Helper()
	ip(t, h.site.inside, "link set "+h.Name+" master hub")
}

// PassOnlySSH makes a host of a Network answer on no TCP port but sshd's, as behind a firewall that drops.
func (h *Host) PassOnlySSH(t testing.TB) {
	t.Helper()
	ip(t, h.inside, "rule add priority 1 ipproto tcp sport 22 lookup main")
	ip(t, h.inside, "rule add priority 2 ipproto tcp blackhole")
}

// HideBehind makes a host of a Network deaf to the coordinator, whose ssh then takes a jump host.
func (h *Host) HideBehind(t testing.TB, jump *Host) {
	t.Helper()
	ip(t, h.inside, "route add blackhole "+HubAddress)
	appendTo(t, h.site.path("ssh_config"), fmt.Sprintf("Host %s\n  ProxyJump %s\n", h.Name, jump.Name))
}

// Traffic returns how many bytes a host of a Network has sent and received.
func (h *Host) Traffic(t testing.TB) (sent, received int64) {
	t.Helper()
	const counters = "/sys/class/net/eth0/statistics/"
	_, err := fmt.Sscan(run(t, h.Command("cat", counters+"tx_bytes", counters+"rx_bytes")), &sent, &received)
	check(t, err)
	return sent, received
}

// Processes returns the ids of all that runs on a host of a Network. An idle one has just its sshd.
func (h *Host) Processes(t testing.TB) []int {
	t.Helper()
	return processes(t, h.inside[len(h.inside)-1])
}

// newNamespace returns the command prefix that enters it.
func newNamespace(t testing.TB, name string) []string {
	t.Helper()
	ip(t, nil, "netns add "+name)
	t.Cleanup(func() {
		for _, pid := range processes(t, name) { // such as the sessions of a host that was cut off
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		ip(t, nil, "netns delete "+name)
	})
	inside := []string{"ip", "netns", "exec", name}
	ip(t, inside, "link set lo up")
	return inside
}

func processes(t testing.TB, namespace string) []int {
	t.Helper()
	var pids []int
	for word := range strings.FieldsSeq(run(t, exec.Command("ip", "netns", "pids", namespace))) {
		pid, err := strconv.Atoi(word)
		check(t, err)
		pids = append(pids, pid)
	}
	return pids
}

func ip(t testing.TB, inside []string, words string) {
	t.Helper()
	run(t, command(inside, "ip", strings.Fields(words)...))
}
