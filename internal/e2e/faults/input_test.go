package faults

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

const saysRewritten = "in.txt was rewritten"

func writeInto(path string, flag int, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flag, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func grow(path string) error { return writeInto(path, os.O_APPEND, "new\n") }

// writeLonger keeps the first and last lines. It does not cut the file first,
// which a task that is still running could see and report in other words.
func writeLonger(path string) error {
	lines := countedLines()
	return writeInto(path, os.O_CREATE, lines[:100]+"new\n"+lines[100:])
}

// wantWholeOr checks that a job has given all of want, or has failed with says if that is not empty.
func wantWholeOr(t *testing.T, got mrxtest.Outcome, want, says string) {
	t.Helper()
	if (got.Status == 0) != (says == "") || !strings.Contains(got.Stderr, says) {
		t.Errorf("exit %d: %s", got.Status, got.Stderr)
	} else if got.Status == 0 && got.Stdout != want {
		t.Error("the output is not that of the file as it stood")
	}
}

// changeLater waits for longer than a tick of the file system's clock.
func changeLater(t *testing.T, change func(path string) error, path string) {
	time.Sleep(20 * time.Millisecond)
	mrxtest.Must(t, change(path))
}

// growsOrIsRewritten runs a test for the two changes that look alike.
func growsOrIsRewritten(t *testing.T, name string, test func(t *testing.T, change func(path string) error, says string)) {
	t.Run(name+" grows", func(t *testing.T) { t.Parallel(); test(t, grow, "") })
	t.Run(name+" is rewritten", func(t *testing.T) { t.Parallel(); test(t, writeLonger, saysRewritten) })
}

func TestInputThatChanges(t *testing.T) {
	for name, c := range map[string]struct {
		change func(path string) error
		says   string // empty if the job is to succeed
	}{
		"grows":       {grow, ""},
		"new mode":    {func(path string) error { return os.Chmod(path, 0o400) }, ""},
		"shrinks":     {func(path string) error { return os.Truncate(path, 1000) }, "in.txt shrank"},
		"overwritten": {func(path string) error { return writeInto(path, 0, "new\n") }, saysRewritten},
		"longer":      {writeLonger, saysRewritten},
		"backdated": {func(path string) error {
			return errors.Join(writeInto(path, 0, "new\n"), os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
		}, saysRewritten},
		"removed":      {os.Remove, "in.txt: no such file"},
		"made anew":    {func(path string) error { return errors.Join(os.Remove(path), writeLonger(path)) }, "in.txt was replaced"},
		"renamed over": {func(path string) error { return errors.Join(writeLonger(path+"2"), os.Rename(path+"2", path)) }, "in.txt was replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := faultDirectory(t)
			mrxtest.Must(t, os.WriteFile(dir+"/in.txt", []byte(countedLines()), 0o666))
			job := holdJob(t, dir, "run --map line() --format text in.txt")
			first := job.awaitOutput()
			changeLater(t, c.change, dir+"/in.txt")
			got := job.finish()
			got.Stdout = first + got.Stdout
			wantWholeOr(t, got, countedLines(), c.says)
		})
	}

	growsOrIsRewritten(t, "standard input", func(t *testing.T, change func(string) error, says string) {
		dir := t.TempDir()
		mrxtest.Must(t, os.WriteFile(dir+"/in.txt", []byte(countedLines()), 0o666))
		stdin, err := os.Open(dir + "/in.txt")
		mrxtest.Must(t, err)
		defer stdin.Close()
		job := mrxtest.Command(t, dir, "run", "--map", "line()", "--format", "text", "--memory", "32M")
		job.Stdin = stdin
		got := mrxtest.InterruptOutput(t, job, 1, func() { changeLater(t, change, dir+"/in.txt") })
		wantWholeOr(t, got, countedLines(), strings.Replace(says, "in.txt", "standard input", 1))
	})
}

// The job waits for the end of a pipe, so it has not yet opened what comes after.
func TestInputThatChangesBeforeItIsOpened(t *testing.T) {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	_, err := packer.Write([]byte("old\n"))
	mrxtest.Must(t, errors.Join(err, packer.Close()))
	const others = 300
	for name, c := range map[string]struct{ line, content, want string }{
		"a file":        {"run --reduce count - in", "old\n", fmt.Sprintln(120_000 + others + 1)},
		"an archive":    {"run --reduce count - in", archive.String(), fmt.Sprintln(120_000 + others + 1)},
		"a merged file": {"sort -m -o out - in", "old\n", ""},
		"a log":         {"index -o index - in", "old\n", ""},
	} {
		growsOrIsRewritten(t, name, func(t *testing.T, change func(string) error, says string) {
			dir := faultDirectory(t)
			mrxtest.Must(t, os.Mkdir(dir+"/in", 0o777))
			mrxtest.Must(t, os.WriteFile(dir+"/in/in.txt", []byte(c.content), 0o666))
			for i := range others {
				mrxtest.Must(t, os.WriteFile(fmt.Sprint(dir, "/in/", i), []byte("other\n"), 0o666))
			}
			job := holdJob(t, dir, c.line)
			job.feed()
			changeLater(t, change, dir+"/in/in.txt")
			wantWholeOr(t, job.finish(), c.want, says)
		})
	}
}

// A peer's own input is read without regard to the reader, so a stall cannot hold it back.
func TestInputThatChangesUnderPeers(t *testing.T) {
	for name, path := range map[string]string{"where it lies": "p0/in.txt", "shipped": "in.txt"} {
		growsOrIsRewritten(t, name, func(t *testing.T, change func(string) error, says string) {
			s := mrxtest.StartPeers(t, 1, "--threads", "1")
			s.Write(path, countedLines())
			job := s.Job("run", "--map", "line()", "--format", "text", "--split-size", "256K", path)
			got := mrxtest.InterruptOutput(t, job, 1, func() { changeLater(t, change, filepath.Join(s.Dir, path)) })
			wantWholeOr(t, got, countedLines(), says)
		})
	}
}

// The command changes the file that its one task is reading.
func TestInputThatChangesDuringAPeersTask(t *testing.T) {
	for name, c := range map[string]struct{ path, input string }{
		"where it lies": {"p0/in.txt", "p0/in.txt"},
		"shipped":       {"in.txt", "in.txt"},
		"a peer's own":  {"p0/in.txt", "--peer-input=in.txt"},
	} {
		for change, says := range map[string]string{"echo new >>": "", "cat longer 1<>": saysRewritten} {
			t.Run(name+" "+change, func(t *testing.T) {
				t.Parallel()
				s := mrxtest.StartPeers(t, 1, "--threads", "1", "--allow-commands")
				s.Write(c.path, countedLines())
				s.Write("longer", "new\n"+countedLines())
				command := fmt.Sprintf("read -r first; cd '%s'; %s%s; grep -c ''", s.Dir, change, c.path)
				wantWholeOr(t, mrxtest.RunToEnd(t, s.Job("run", "--map-cmd", command, "--split-size", "1G", c.input)), "119999\n", says)
			})
		}
	}
}
