//go:build linux

package limits

import (
	"os/exec"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// onShortMachine runs a script in a private mount namespace, in which the directory
// ram is a tmpfs and /proc/meminfo says that only so many KiB are available.
func onShortMachine(t *testing.T, available, script string) mrxtest.Outcome {
	t.Helper()
	const setup = `printf 'MemTotal: 67108864 kB\nMemAvailable: %s kB\n' "$0" >meminfo && mount --bind meminfo /proc/meminfo &&
		mkdir ram && mount -t tmpfs none ram && echo ready && `
	command := exec.CommandContext(t.Context(), "sh", "-c", `exec unshare --map-root-user --mount sh -c "$0" "$1"`, setup+script, available)
	command.Dir = t.TempDir()
	result := mrxtest.RunToEnd(t, command)
	var ready bool
	if result.Stdout, ready = strings.CutPrefix(result.Stdout, "ready\n"); !ready {
		t.Skip("needs a mount namespace: ", result.Stderr)
	}
	return result
}

func TestTheDefaultMemoryIsHalfOfWhatIsAvailable(t *testing.T) {
	// This record is too long for 40M, and not for 80M.
	got := onShortMachine(t, "81920", `head -c 4000000 /dev/zero | tr '\0' x >long && mrx sort long >out`)
	if got.Status != 1 || !strings.Contains(got.Stderr, "needs --memory") {
		t.Errorf("status %d, %q", got.Status, got.Stderr)
	}
}

func TestScratchInRAMEndsTheJobInTime(t *testing.T) {
	for name, job := range map[string]string{
		"sort":    "mrx sort --tmp ram in",
		"TMPDIR":  "TMPDIR=ram mrx sort in",
		"peers":   "cat in | mrx sort --tmp ram --local-peers 1",
		"merge":   "mrx sort -m -T ram" + strings.Repeat(" in", 17),
		"shipped": "mrx run --tmp ram --file in --map-cmd cat in",
	} {
		t.Run(name, func(t *testing.T) {
			got := onShortMachine(t, "16384", "seq 2000000 >in && "+job+" -o out || test ! -e out")
			if got.Status != 0 || !strings.Contains(got.Stderr, "ram is in RAM (tmpfs)") {
				t.Errorf("status %d, %q", got.Status, got.Stderr)
			}
		})
	}
}
