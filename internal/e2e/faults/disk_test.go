//go:build services && linux

package faults

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"mrx/internal/testkit/mrxtest"
)

// TestSmallDisks needs root, to mount file systems.
func TestSmallDisks(t *testing.T) {
	for _, c := range []struct {
		name, mountOn string
		flags         uintptr
		line, says    string
	}{
		{"full scratch", "tmp", 0, "sort -o out", "(--tmp)"},
		{"full scratch of peers", "tmp", 0, "sort --local-peers 2 -o out", "(--tmp)"},
		{"read-only scratch", "tmp", unix.MS_RDONLY, "sort -o out", "scratch file in tmp"},
		{"full output", "small", 0, "sort -o small/out", "cannot write small/out"},
		{"full parts", "small", 0, "sort --parts 20 -o small", "cannot write small"},
		{"read-only output", "small", unix.MS_RDONLY, "sort -o small/out", "cannot write small/out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := faultDirectory(t)
			disk := dir + "/" + c.mountOn
			mrxtest.Must(t, os.MkdirAll(disk, 0o777))
			mrxtest.Must(t, unix.Mount("tmpfs", disk, "tmpfs", c.flags, "size=256k"))
			defer func() { mrxtest.Must(t, unix.Unmount(disk, 0)) }()
			cause := "no space left"
			if c.flags == unix.MS_RDONLY {
				cause = "read-only"
			}
			got := mrxtest.Run(t, dir, countedLines(), strings.Fields(c.line+" --memory 32M --tmp tmp --spill-codec none")...)
			if got.Status != 1 || !strings.Contains(got.Stderr, c.says) || !strings.Contains(got.Stderr, cause) {
				t.Errorf("exit %d: %s", got.Status, got.Stderr)
			}
			if left, err := os.ReadDir(disk); err != nil || len(left) > 0 {
				t.Errorf("%v is left: %v", left, err)
			}
			wantOnly(t, dir, "old\n", "small")
		})
	}
}
