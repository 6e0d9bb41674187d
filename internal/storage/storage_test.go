package storage

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// plant makes files, and links written "name -> target", in a new working directory.
func plant(t testing.TB, entries ...string) {
	t.Chdir(t.TempDir())
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if isLink {
			must(t, os.Symlink(target, name))
		} else {
			must(t, os.WriteFile(name, []byte(name), 0o644))
		}
	}
}

func TestList(t *testing.T) {
	plant(t, "in/b", "in/a/z", "in/B", "in/_SUCCESS", "odd/.x", "odd/_y/a", "odd/.z", "odd/_w", "odd/a",
		"logs/1.log", "logs/2.txt", "logs/_3.log", "logs/.4.log", "logs/old/0.log", "logs/x.idx/mrx-index", "logs/x.idx/segment",
		"loop/a.csv", "loop/d/up -> ..", "loop/d/in -> ../../in/a", "broken/a.csv", "broken/gone -> nowhere",
		"a[1].csv", "a1.csv", "pipes/a")
	must(t, unix.Mkfifo("pipes/p", 0o600))
	for _, c := range []struct{ args, output, want, told, failure string }{
		{want: "-"},
		{args: "in/b - in/B in/b", want: "in/b - in/B in/b"},
		{args: "in", want: "in/B in/a/z in/b"},
		{args: "./in/", want: "./in/B ./in/a/z ./in/b"},
		{args: "odd", want: "odd/a", told: `skipped "odd/.x", "odd/.z", "odd/_w" and 1 more (name starts with . or _)`},
		{args: "odd/.x odd/_y", want: "odd/.x odd/_y/a"},
		{args: "logs/*.log", want: "logs/1.log logs/_3.log"},
		{args: "logs/**/*.log", want: "logs/1.log logs/_3.log logs/old/0.log"},
		{args: "logs/{2,1}.*", want: "logs/1.log logs/2.txt"},
		{args: "logs/[ox]*", want: "logs/old/0.log", told: `skipped "logs/x.idx" (an index)`},
		{args: "in/*", want: "in/B in/a/z in/b"},
		{args: "in/**/*", want: "in/B in/a/z in/b"},
		{args: "in/a/**", want: "in/a/z"},
		{args: "*/b ./a?.csv", want: "in/b ./a1.csv"},
		{args: "a[1].csv a[12].csv", want: "a[1].csv a1.csv"},
		{args: "loop", want: "loop/a.csv loop/d/in/z", told: `skipped "loop/d/up" (a link to a directory above it)`},
		{args: "loop/**/a.csv loop/**/z", want: "loop/a.csv loop/d/in/z"},
		{args: "broken/**/*.csv", want: "broken/a.csv"},
		{args: "pipes", want: "pipes/a", told: `skipped "pipes/p" (not a regular file)`},
		{args: "broken", failure: "broken/gone"},
		{args: "gone.csv", failure: "gone.csv: no such file"},
		{args: "in/*.csv", failure: "in/*.csv: no file matches"},
		{args: "in/[", failure: "in/[: no such file"},
		{args: "in/b", output: "in/b", want: "in/b"},
		{args: "in/a", output: "in/a/new", want: "in/a/z"},
		{args: "in", output: "./in/a/z", failure: "-o ./in/a/z already lies in the input in,"},
		{args: "in/?", output: "in/b", failure: "already lies"},
		{args: "in", output: "loop/d/in/z", failure: "already lies"},
	} {
		var told, names []string
		files, err := List(strings.Fields(c.args), c.output, func(s string) { told = append(told, s) })
		if (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: error %v, want %q", c.args, err, c.failure)
		}
		for _, f := range files {
			names = append(names, f.Name)
		}
		if !slices.Equal(names, strings.Fields(c.want)) || strings.Join(told, "\n") != c.told {
			t.Errorf("%s: got %q and told %q, want %q and %q", c.args, names, told, c.want, c.told)
		}
	}
}

func TestStreams(t *testing.T) {
	plant(t, "plain")
	must(t, os.WriteFile("empty", nil, 0o644))
	must(t, unix.Mkfifo("pipe", 0o600))
	streams := map[string]bool{"plain": false, "empty": false, "pipe": true, "-": true, os.DevNull: true}
	if runtime.GOOS == "linux" {
		streams["/proc/version"] = true
	}
	for name, want := range streams {
		if files, err := List([]string{name}, "", nil); err != nil || files[0].Stream != want {
			t.Errorf("%s: got %+v, %v; want Stream %v", name, files, err, want)
		}
	}
	stdin, err := (File{Name: Stdin, Stream: true}).Open()
	must(t, err)
	got, err := stdin.Stat()
	must(t, err)
	must(t, stdin.Close())
	if want, err := os.Stdin.Stat(); err != nil || !os.SameFile(got, want) {
		t.Errorf("standard input opened as %v, %v", got, err)
	}
}

func TestChangesAfterListing(t *testing.T) {
	for _, c := range []struct {
		change               func() error
		atOpen, afterReading string
	}{
		{change: func() error { return os.Truncate("data", 100) }},
		{func() error { return os.Truncate("data", 1) }, "data shrank", "data shrank"},
		{func() error { return os.Rename("other", "data") }, "data was replaced", ""},
		{func() error { return os.Remove("data") }, "data: no such file", ""},
	} {
		plant(t, "data", "other")
		files, err := List([]string{"data"}, "", nil)
		must(t, err)
		early, err := files[0].Open()
		must(t, err)
		must(t, c.change())
		late, err := files[0].Open()
		if err == nil {
			must(t, late.Close())
		}
		expect := func(err error, want string) {
			if (err != nil) != (want != "") || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		expect(err, c.atOpen)
		expect(files[0].Check(early), c.afterReading)
		must(t, early.Close())
	}
}

func TestEachIsFrugal(t *testing.T) {
	const count = 1000
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("in/%06d.csv", i)
	}
	plant(t, names...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := Lister{}.Each([]string{"in"}, func(File) error { return nil })
	runtime.ReadMemStats(&after)
	must(t, err)
	if each := (after.TotalAlloc - before.TotalAlloc) / count; each > 170 {
		t.Errorf("allocated %d bytes a file, garbage included", each)
	}
}
