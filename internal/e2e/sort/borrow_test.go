package sort

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/value/gnusort/sorttest"
)

// Lines as long as these are sorted where they lie in the file.
func longLines(seed uint64, oddEvery int) []string {
	r := rand.New(rand.NewPCG(seed, 0))
	lines := make([]string, 40000)
	for i := range lines {
		lines[i] = strings.Repeat("ab"[r.IntN(2):], r.IntN(50)) + strings.Repeat(string(rune('a'+r.IntN(26))), r.IntN(60))
		if oddEvery > 0 && r.IntN(oddEvery) == 0 {
			lines[i] += strings.Repeat("z", 16370+r.IntN(20))
		}
	}
	return lines
}

func TestSortOfLinesThatStayInTheirFile(t *testing.T) {
	for seed, c := range []struct {
		oddEvery int
		end      string
		flags    []string
	}{
		{0, "\n", nil},
		{0, "", []string{"--split-size", "300K"}},
		{3000, "\n", []string{"--threads", "5"}},
		{0, "\n", []string{"--memory", "100M"}},
	} {
		dir, lines := t.TempDir(), longLines(uint64(seed), c.oddEvery)
		if err := os.WriteFile(filepath.Join(dir, "in"), []byte(strings.Join(lines, "\n")+"."+c.end), 0o600); err != nil {
			t.Fatal(err)
		}
		lines[len(lines)-1] += "."
		lines = slices.Sorted(slices.Values(slices.Concat(lines, lines)))
		cmd := exec.Command("mrx", append([]string{"sort", "in", "in"}, c.flags...)...)
		cmd.Dir = dir
		got, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		mrxtest.SameText(t, "output", string(got), strings.Join(lines, "\n")+"\n")
	}
}

func TestSortNoticesAFileThatChangesUnderItsRuns(t *testing.T) {
	text := strings.Join(longLines(9, 0), "\n") + "\n"
	for name, change := range map[string]func(*os.File) error{
		"cut": func(f *os.File) error { return f.Truncate(100) },
		"overwritten": func(f *os.File) error {
			_, err := f.WriteAt([]byte(strings.ToUpper(text)), 0)
			return err
		},
		"edited and longer": func(f *os.File) error {
			_, err := f.WriteAt([]byte("#"), int64(len(text)/2))
			if err == nil {
				_, err = f.WriteString("more\n")
			}
			return err
		},
		"only longer": func(f *os.File) error {
			_, err := f.WriteString("more\n")
			return err
		},
	} {
		file, err := os.Create(filepath.Join(t.TempDir(), "moving.txt"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if _, err := file.WriteString(text); err != nil {
			t.Fatal(err)
		}
		// With its first byte out, the job has mapped all, and waits with most ranges still to merge.
		got := mrxtest.InterruptOutput(t, exec.Command("mrx", "sort", "--threads", "1", file.Name()), 1, func() {
			if err := change(file); err != nil {
				t.Fatal(err)
			}
		})
		if got.Stdout == "" {
			t.Fatalf("the job ended before the file was changed: %.300s", got.Stderr)
		}
		named := got.Status != 0 && strings.Contains(got.Stderr, "moving.txt")
		if named == (name == "only longer") || !named && got.Status != 0 || strings.Contains(got.Stderr, "goroutine") {
			t.Errorf("a file that is %s gives status %d: %.300s", name, got.Status, got.Stderr)
		}
	}
}

func TestSortIntoItsOwnInputThroughStandardOutput(t *testing.T) {
	lines, path := longLines(10, 0), filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("sh", "-c", `mrx sort "$0" 1<>"$0"`, path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	mrxtest.SameText(t, "file", string(got), strings.Join(lines, "\n")+"\n")
}

func TestSortByKeysOfLinesThatStayInTheirFile(t *testing.T) {
	peer, r := sorttest.Find(t), rand.New(rand.NewPCG(11, 0))
	for seed, oddEvery := range []int{0, 9000} {
		lines, path := longLines(uint64(seed), oddEvery), filepath.Join(t.TempDir(), "in")
		for i := range lines {
			lines[i] = fmt.Sprint(r.IntN(300)-100, " ", lines[i])
			if oddEvery > 0 && i > 30000 && i%7 == 0 {
				lines[i] = fmt.Sprint(r.IntN(300) - 100)
			}
		}
		text := strings.Join(lines, "\n")
		mrxtest.WriteFile(t, path, []byte(text))
		for _, flags := range []string{"-k1,1", "-k2", "-n", "-rn", "-nu", "-s -k1,1n", "-r", "-u -k2.1,2.9"} {
			want, _, _ := peer.Run(t, text, strings.Fields(flags)...)
			got, err := exec.Command("mrx", append([]string{"sort", path}, strings.Fields(flags)...)...).Output()
			if err != nil {
				t.Fatal(err)
			}
			mrxtest.SameText(t, "sort "+flags, string(got), want)
		}
	}
}
