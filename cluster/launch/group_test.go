package launch

import (
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestLocalPeersLiveUntilClose(t *testing.T) {
	t.Parallel()
	group, err := Local(t.Context(), 3, testSecret, nil)
	reports := started(t, group, err)
	check(t, syscall.Kill(reports[1].PID, syscall.SIGSTOP))
	for _, peer := range group.Peers {
		peer.process.grace = time.Minute // however busy the machine is
	}
	group.Close()
	for _, peer := range group.Peers {
		if state := peer.process.command.ProcessState; !state.Success() {
			t.Errorf("%s had no chance to clean up: %v", peer.Name, state)
		}
		if tail := peer.Tail(); tail != "at  [2Jwork" {
			t.Errorf("tail is %q", tail)
		}
	}
}

func TestCloseKillsAPeerThatStays(t *testing.T) {
	t.Parallel()
	group, err := Local(t.Context(), 1, testSecret, []string{"--deaf"})
	reports := started(t, group, err)
	group.Peers[0].process.grace = 10 * time.Millisecond
	group.Close()
	expectGone(t, reports)
}

func TestLocalPeerThatCannotStartIsQuoted(t *testing.T) {
	t.Parallel()
	_, err := Local(t.Context(), 2, testSecret, []string{"--nonsense"})
	expectError(t, err, "local-1", "local-2", "unknown flag: --nonsense", "exit status 1")
}

func TestLocalPeersDieWithTheCoordinator(t *testing.T) {
	t.Parallel()
	coordinator := exec.Command(self(t), "coordinate", "")
	reports, _ := startCoordinator(t, coordinator)
	check(t, coordinator.Process.Kill())
	expectGone(t, reports)
}
