package publish

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start creates a destination and writes its first parts.
func start(t *testing.T, target Target, parts ...string) *Destination {
	t.Helper()
	d, err := Create(target, nil)
	must(t, err)
	t.Cleanup(d.Abort)
	for i, part := range parts {
		w, err := d.Part(i)
		must(t, err)
		_, err = io.WriteString(w, part)
		must(t, err)
	}
	return d
}

// tree maps names to contents. A directory is "/" and a link "->".
type tree map[string]string

func wantTree(t *testing.T, want tree) {
	t.Helper()
	got := tree{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir():
			got[path] = "/"
		case entry.Type() == fs.ModeSymlink:
			got[path] = "->"
		default:
			var data []byte
			data, err = os.ReadFile(path)
			got[path] = string(data)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("got %.40q, want %.40q", got, want)
	}
}

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info
}

func TestAFileChangesOnlyAtCommit(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), 0o600))
	must(t, os.Chmod("out", 0o660))
	if os.Geteuid() == 0 {
		must(t, os.Chown("out", 12, 34))
	}
	old := stat(t, "out").Sys().(*syscall.Stat_t)

	d := start(t, Target{Path: "out"}, "dropped")
	wantTree(t, tree{"out": "old", asidePrefix + "0": "dropped"})
	if mode := stat(t, asidePrefix+"0").Mode(); mode != 0o600 {
		t.Errorf("the unfinished file has mode %v", mode)
	}
	d.Abort()
	if d.Commit() == nil {
		t.Error("Commit succeeded after Abort")
	}
	wantTree(t, tree{"out": "old"})

	large := strings.Repeat("n", 2*writeBackStep+1)
	d = start(t, Target{Path: "out"}, large)
	must(t, d.Commit())
	d.Abort()
	wantTree(t, tree{"out": large})
	info := stat(t, "out")
	if ids := info.Sys().(*syscall.Stat_t); info.Mode() != 0o660 || ids.Uid != old.Uid || ids.Gid != old.Gid {
		t.Errorf("mode %v, owner %d:%d", info.Mode(), ids.Uid, ids.Gid)
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o777))
	must(t, os.Symlink("a/b", "short"))
	must(t, os.Symlink("../real", "a/b/link"))
	must(t, os.Symlink("short/link", "out"))
	for _, text := range []string{"dangling", "existing"} {
		must(t, start(t, Target{Path: "out"}, text).Commit())
		wantTree(t, tree{"a": "/", "a/b": "/", "short": "->", "a/b/link": "->", "out": "->", "a/real": text})
	}
}

func TestStreamsAreWrittenStraight(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"", "-", "/dev/stdout", "/dev/fd/1"} {
		var stdout strings.Builder
		d, err := Create(Target{Path: path}, &stdout)
		must(t, err)
		w, err := d.Part(0)
		must(t, err)
		if _, err := io.WriteString(w, "row"); err != nil || stdout.String() != "row" {
			t.Errorf("%q: standard output has %q, %v", path, stdout.String(), err)
		}
		must(t, d.Commit())
	}

	inherited, err := unix.Open("log", unix.O_WRONLY|unix.O_CREAT|unix.O_APPEND, 0o600)
	must(t, err)
	for range 2 {
		must(t, start(t, Target{Path: fmt.Sprint("/dev/fd/", inherited)}, "row").Commit())
	}
	must(t, unix.Close(inherited))
	wantTree(t, tree{"log": "rowrow"})

	must(t, unix.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|unix.O_NONBLOCK, 0)
	must(t, err)
	must(t, start(t, Target{Path: "pipe"}, "row").Commit())
	if got, err := io.ReadAll(reader); err != nil || string(got) != "row" {
		t.Errorf("the pipe had %q, %v", got, err)
	}
	w, err := start(t, Target{Path: "pipe"}).Part(0)
	must(t, err)
	must(t, reader.Close())
	if _, err := io.WriteString(w, "row"); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("a closed pipe gives %v", err)
	}
}

func TestRefusalsNameTheUsersPath(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("full", 0o777))
	must(t, os.WriteFile("full/.hidden", nil, 0o444))
	must(t, os.Symlink("loop", "loop"))
	cases := map[Target]string{
		{Path: "missing/out"}:            "no such file",
		{Path: "missing/"}:               "no such file",
		{Path: "missing/out", Parts: 2}:  "no such file",
		{Path: "full"}:                   "is a directory",
		{Path: "full", Parts: 2}:         `not empty (it holds ".hidden")`,
		{Path: "full/.hidden", Parts: 2}: "is a file",
		{Path: "loop"}:                   "symbolic links",
		{Parts: 2}:                       "-o",
	}
	if os.Geteuid() != 0 {
		cases[Target{Path: "full/.hidden"}] = "permission denied"
	}
	for target, want := range cases {
		_, err := Create(target, nil)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.Contains(text, target.Path) || strings.Contains(text, asidePrefix) {
			t.Errorf("%+v: got %v, want %q", target, err, want)
		}
	}
	wantTree(t, tree{"full": "/", "full/.hidden": "", "loop": "->"})
}

func TestParts(t *testing.T) {
	t.Chdir(t.TempDir())
	want := tree{"out": "/", "out/part-00000.csv": "a", "out/part-00001.csv": "b", "out/part-00002.csv": "", "out/_SUCCESS": ""}
	target := Target{Path: "out/", Parts: 3, Extension: ".csv"}
	start(t, target, "a").Abort()
	wantTree(t, tree{})

	d := start(t, target, "a", "b")
	if _, err := d.Part(0); err == nil {
		t.Error("a part was given twice")
	}
	if _, err := os.Lstat("out"); err == nil {
		t.Error("the directory shows before Commit")
	}
	must(t, d.Commit())
	wantTree(t, want)
}

func TestAnEmptyDirectoryIsReplacedInOneStep(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("out", 0o700))
	if os.Geteuid() == 0 {
		must(t, os.Chown("out", 12, 34))
	}
	must(t, os.Chmod("out", 0o750|fs.ModeSetgid))
	must(t, os.Symlink("out", "link"))
	old := stat(t, "out")
	target := Target{Path: "link", Parts: 2}

	start(t, target, "a").Abort()
	wantTree(t, tree{"link": "->", "out": "/"})

	must(t, start(t, target, "a", "b").Commit())
	wantTree(t, tree{"link": "->", "out": "/", "out/part-00000": "a", "out/part-00001": "b", "out/_SUCCESS": ""})
	now := stat(t, "out")
	if os.SameFile(old, now) {
		t.Error("the directory was filled part by part")
	}
	was, is := old.Sys().(*syscall.Stat_t), now.Sys().(*syscall.Stat_t)
	if now.Mode() != old.Mode() || is.Uid != was.Uid || is.Gid != was.Gid {
		t.Errorf("mode %v, owner %d:%d", now.Mode(), is.Uid, is.Gid)
	}
}

func TestPartsInTheWorkingDirectory(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	target := Target{Path: here, Parts: 2}
	d := start(t, target, "a", "b")
	must(t, os.WriteFile("part-00001", []byte("the user's"), 0o666))
	if d.Commit() == nil {
		t.Error("Commit wrote into a directory that has been filled")
	}
	wantTree(t, tree{"part-00001": "the user's"})

	must(t, os.Remove("part-00001"))
	must(t, start(t, target, "a", "b").Commit())
	wantTree(t, tree{"part-00000": "a", "part-00001": "b", "_SUCCESS": ""})
}

func TestPartNamesSortInOrder(t *testing.T) {
	target := Target{Parts: 100_001}
	if first, last := target.PartName(0), target.PartName(100_000); first != "part-000000" || last != "part-100000" {
		t.Errorf("from %s to %s", first, last)
	}
}

// die does to a destination what kill -9 does: it only closes the locked file.
func die(t *testing.T, d *Destination) {
	d.ended = true
	switch s := d.sink.(type) {
	case *replacement:
		must(t, s.aside.file.Close())
	case *partSet:
		must(t, s.aside.file.Close())
	}
}

func TestOnlyDeadJobsAreSwept(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(asidePrefix+"notes", []byte("the user's"), 0o666))
	must(t, os.Symlink(asidePrefix+"notes", asidePrefix+"1"))
	must(t, os.Mkdir("empty", 0o777))
	gone, live := start(t, Target{Path: "gone"}), start(t, Target{Path: "live"}, "live")
	dead := []*Destination{
		start(t, Target{Path: "file"}, "x"),
		start(t, Target{Path: "parts", Parts: 2}, "x"),
		start(t, Target{Path: "empty", Parts: 2}, "x"),
	}
	gone.Abort()
	for _, d := range dead {
		die(t, d)
	}
	must(t, start(t, Target{Path: "next"}, "next").Commit())
	must(t, live.Commit())
	start(t, Target{Path: "empty", Parts: 1}).Abort()
	wantTree(t, tree{asidePrefix + "notes": "the user's", asidePrefix + "1": "->", "empty": "/", "live": "live", "next": "next"})
}

func TestJobsShareADirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	want := tree{}
	var jobs sync.WaitGroup
	for i := range 8 {
		name := fmt.Sprint("out", i)
		want[name] = name
		jobs.Go(func() {
			for round := range 20 {
				// Every other round is raced by an Abort, and may fail.
				if err := writeOnce(name, round%2 == 0); err != nil && round%2 != 0 {
					t.Error(err)
				}
			}
		})
	}
	jobs.Wait()
	wantTree(t, want)
}

func writeOnce(name string, abort bool) error {
	d, err := Create(Target{Path: name}, nil)
	if err != nil {
		return err
	}
	defer d.Abort()
	if abort {
		go d.Abort()
	}
	w, err := d.Part(0)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, name); err != nil {
		return err
	}
	return d.Commit()
}
