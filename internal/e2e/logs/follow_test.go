// Package logs tests an index that follows its logs.
package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }

func TestFollowLosesAndDoublesNoLine(t *testing.T) {
	for _, input := range []string{"logs", "logs/app.log"} {
		t.Run(input, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			log := filepath.Join(dir, "logs", "app.log")
			mrxtest.Must(t, os.Mkdir(filepath.Dir(log), 0o700))
			var written []string
			write := func(path string) {
				line := fmt.Sprintf("2026-03-01T10:00:%02dZ line\n", len(written))
				written = append(written, line)
				f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
				mrxtest.Must(t, err)
				_, err = f.WriteString(line)
				mrxtest.Must(t, err)
				mrxtest.Must(t, f.Close())
			}
			follow := func() (kill func()) {
				command := mrxtest.Command(t, dir, "index", "--follow", "-o", "idx", input)
				mrxtest.Must(t, command.Start())
				kill = func() {
					_ = command.Process.Kill() // it may have been killed before
					_ = command.Wait()
				}
				t.Cleanup(kill)
				return kill
			}
			await := func(step string) {
				t.Helper()
				for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
					got := slices.Sorted(strings.Lines(mrxtest.Run(t, dir, "", "search", "idx", "--all").Stdout))
					if slices.Equal(got, written) {
						return
					}
					if len(got) > len(written) || time.Now().After(deadline) {
						t.Fatalf("after %s, the index has %q, not %q", step, got, written)
					}
				}
			}

			write(log)
			kill := follow()
			await("the start")

			write(log)
			mrxtest.Must(t, os.Rename(log, log+".1"))
			await("a rename")
			write(log)
			write(log + ".1")
			await("a late write to the old file")

			write(log)
			mrxtest.Must(t, os.Rename(log+".1", log+".2"))
			mrxtest.WriteFile(t, log+".1", []byte(mrxtest.ReadFile(t, log)))
			time.Sleep(time.Second)
			// A line that is written between the copy and the truncation is in neither file.
			write(log)
			written = written[:len(written)-1]
			time.Sleep(time.Second)
			mrxtest.Must(t, os.Truncate(log, 0))
			write(log)
			await("a copy and a truncation")

			write(log)
			kill()
			mrxtest.Must(t, os.Rename(log+".2", log+".3"))
			mrxtest.Must(t, os.Rename(log+".1", log+".2"))
			mrxtest.Must(t, os.Rename(log, log+".1"))
			write(log)
			follow()
			await("a rotation while it was not running")
		})
	}
}
