package faults

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

// Every process of the command holds a named pipe open, so its end shows that all are gone.
func TestNoCommandOutlivesItsJob(t *testing.T) {
	const hold = `exec 3>"$WATCH"; trap '' TERM HUP; sleep 300 & echo started >&3; `
	for name, c := range map[string]struct {
		script string
		signal syscall.Signal
		flags  []string
		status int
	}{
		"done":            {script: hold + "cat"},
		"failed":          {script: hold + "exit 3", status: 1},
		"terminated":      {script: hold + "sleep 300 | cat", signal: syscall.SIGTERM, status: -1},
		"killed":          {script: hold + "sleep 300 | cat", signal: syscall.SIGKILL, status: -1},
		"killed on peers": {script: hold + "sleep 300 | cat", signal: syscall.SIGKILL, flags: []string{"--local-peers", "2"}, status: -1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, scratch := t.TempDir(), t.TempDir()
			watch := filepath.Join(dir, "watch")
			if err := syscall.Mkfifo(watch, 0o600); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, "script"), []byte(c.script), 0o600); err != nil {
				t.Fatal(err)
			}
			job := mrxtest.Command(t, dir, append([]string{"run", "--map-cmd", "sh script", "--file", "script", "--tmp", scratch}, c.flags...)...)
			job.Env, job.Stdin = append(os.Environ(), "WATCH="+watch), strings.NewReader("a\n")
			if err := job.Start(); err != nil {
				t.Fatal(err)
			}
			pipe, err := os.Open(watch)
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			held := bufio.NewReader(pipe)
			if _, err := held.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			if c.signal != 0 {
				if err := job.Process.Signal(c.signal); err != nil {
					t.Fatal(err)
				}
			}
			if err := job.Wait(); job.ProcessState.ExitCode() != c.status {
				t.Errorf("the job ended with %v", err)
			}
			patience := time.AfterFunc(time.Minute, func() { pipe.Close() })
			defer patience.Stop()
			if _, err := io.ReadAll(held); err != nil {
				t.Fatalf("a process of the command is still there: %v", err)
			}
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
				if left, _ := os.ReadDir(scratch); len(left) == 0 {
					break
				} else if time.Now().After(deadline) {
					t.Fatalf("%s is left in scratch space", left[0].Name())
				}
			}
		})
	}
}
