package logindex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// contents returns every line, or "none" if there is no index yet.
func contents(t *testing.T, dir Directory) string {
	t.Helper()
	all, err := search(dir, Search{})
	if err != nil && strings.Contains(err.Error(), "is not an index") {
		return "none"
	}
	must(t, err)
	must(t, verify(dir))
	return all
}

func filesOf(dir *fakeDir) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(dir.names)), func(name string) bool { return name == spareName })
}

func version(t *testing.T, dir *fakeDir) uint64 {
	t.Helper()
	m, _, _ := readManifest(dir.clone())
	return m.version
}

// failEveryCall fails each call of a change in turn, once and for good, and cuts the power there.
func failEveryCall(t *testing.T, start *fakeDir, change func(Directory) error) {
	done := start.clone()
	must(t, change(done))
	calls, r := done.calls, seeded(1)
	before, after := contents(t, start), contents(t, done)
	if before == after {
		t.Fatal("the change changes nothing")
	}
	for n := range 2 * calls {
		dir := start.clone()
		dir.failAt, dir.lasting = 1+n/2, n%2 == 1
		err := change(dir)
		if err != nil && !errors.Is(err, errInjected) || dir.open != 0 {
			t.Fatalf("call %d: %v, with %d files left open", dir.failAt, err, dir.open)
		}
		if !dir.lasting && contents(t, dir.clone()) == before && !slices.Equal(filesOf(dir), filesOf(start)) && version(t, dir) == version(t, start) {
			t.Errorf("call %d left %v", dir.failAt, slices.Sorted(maps.Keys(dir.names)))
		}
		for _, next := range []*fakeDir{dir.clone(), dir.cutPower(r), dir.cutPower(r)} {
			if got := contents(t, next); got != after && (got != before || err == nil) {
				t.Fatalf("call %d (%v) left neither version: %.200q", dir.failAt, err, got)
			}
			if must(t, change(next)); contents(t, next) != after || len(filesOf(next)) != len(filesOf(done)) {
				t.Fatalf("call %d: the next run did not mend it", dir.failAt)
			}
		}
	}
}

func TestEveryCallMayFail(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	update := func(dir Directory) error { _, err := engine{}.index(dir, l.dir); return err }
	for day := range mergeWidth {
		l.append("app.log", fmt.Sprintf("ends\n2026-03-0%d %s\ntail ", day+1, strings.Repeat("filler ", day%2*10000)))
		failEveryCall(t, dir, update)
		l.index(dir)
	}
	failEveryCall(t, dir, func(dir Directory) error {
		_, err := DropBefore(context.Background(), dir, at(t, "2026-03-03"), ample.Budget.Total)
		return err
	})
}

func TestEveryCallOfAConversionMayFail(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	entries, err := os.ReadDir("testdata/version1")
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile("testdata/version1/" + entry.Name())
		must(t, err)
		dir.names[entry.Name()] = &fakeInode{data, len(data)}
	}
	dir = dir.clone()
	l.put("new.log", "a new line\n")
	failEveryCall(t, dir, func(dir Directory) error { _, err := engine{}.index(dir, l.dir); return err })

	want, err := os.ReadFile("testdata/version1.txt")
	must(t, err)
	l.index(dir)
	expect(t, dir, Search{WithFile: true}, string(want)+l.path("new.log")+":a new line\n")
	m, _, err := readManifest(dir)
	if must(t, err); slices.ContainsFunc(m.segments, func(s segmentRef) bool { return s.version == 1 }) {
		t.Errorf("some of %+v are not converted", m.segments)
	}
}

func TestADropNeedsNoFreeSpace(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	filler := strings.Repeat("filler ", 10000)
	for day := range 3 {
		l.append("app.log", fmt.Sprintf("2026-03-0%dT01:00:00Z %s\n", day+1, filler))
		l.append("app.log", fmt.Sprintf("2026-03-0%[1]dT02:00:00Z %[2]s\n2026-03-0%[1]dT03:00:00Z three\n2026-03-0%[1]dT04:00:00Z four\n", day+1, filler))
		l.index(dir)
	}
	drop := func(dir Directory) error {
		dir.(*fakeDir).full = true
		_, err := DropBefore(context.Background(), dir, at(t, "2026-03-02T03:30:00Z"), ample.Budget.Total)
		return err
	}
	failEveryCall(t, dir, drop)
	must(t, drop(dir))
	_, want, _ := strings.Cut(l.read("app.log"), "2026-03-02T03:00:00Z three\n")
	if expect(t, dir, Search{}, want); dir.freed == 0 || len(filesOf(dir)) != 4 {
		t.Errorf("freed %d bytes, and left %v", dir.freed, filesOf(dir))
	}
	// With room again, the index takes lines, merges them, and brings none back.
	dir.full = false
	for range 2 * mergeWidth {
		more := strings.Repeat("2026-03-09 "+filler+"\n", 2)
		l.append("app.log", more)
		l.index(dir)
		want += more
	}
	expect(t, dir, Search{}, want)
}

func TestEveryCallOfASearchMayFail(t *testing.T) {
	l, start := newLogs(t), newFakeDir()
	text := strings.Repeat("a line of the log\n", 60000)
	l.put("app.log", text)
	l.index(start)
	for n := 1; ; n++ {
		dir := start.clone()
		dir.failAt = n
		got, err := search(dir, find(t, "line"))
		if err == nil && got != text || err != nil && !errors.Is(err, errInjected) || dir.open != 0 {
			t.Fatalf("call %d: %d bytes, %v, %d files left open", n, len(got), err, dir.open)
		}
		if !dir.struck() {
			return
		}
	}
}

func TestAllDamageIsNamed(t *testing.T) {
	l, whole := newLogs(t), newFakeDir()
	for _, text := range []string{"2026-03-01 one\ntwo\nthr", "ee two\n"} {
		l.append("app.log", text)
		l.index(whole)
	}
	check := func(name, how string, damage func(dir *fakeDir)) {
		dir := whole.clone()
		damage(dir)
		if err := verify(dir); err == nil || !strings.Contains(err.Error(), "damaged: fake/"+name) {
			t.Errorf("%s %s: verify gave %v", name, how, err)
		}
		got, err := search(dir, find(t, "two"))
		if _, named := errors.AsType[*DamageError](err); !named && got != "two\nthree two\n" {
			t.Errorf("%s %s: search gave %q, %v", name, how, got, err)
		}
	}
	delete(whole.names, spareName) // which holds nothing
	for name, f := range whole.names {
		check(name, "removed", func(dir *fakeDir) { delete(dir.names, name) })
		check(name, "extended", func(dir *fakeDir) { dir.names[name].data = append(dir.names[name].data, 0) })
		for i := range f.data {
			check(name, fmt.Sprint("cut at ", i), func(dir *fakeDir) { dir.names[name].data = f.data[:i] })
			check(name, fmt.Sprint("flipped at ", i), func(dir *fakeDir) { dir.names[name].data[i] ^= 1 << (i % 8) })
		}
	}
}

func TestASearchSeesOneVersion(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	l.put("app.log", "old\n")
	l.index(dir)
	ix, err := Open(dir)
	must(t, err)
	defer ix.Close()
	dir.before = func(name string) {
		if name != manifestName {
			dir.before = nil
			for range mergeWidth {
				l.append("app.log", "new\n")
				l.index(dir)
			}
		}
	}
	expect(t, dir, Search{}, l.read("app.log")+strings.Repeat("new\n", mergeWidth))
	if n, err := ix.Search(context.Background(), Search{Limit: -1}, nil); n != 1 || err != nil {
		t.Errorf("the old version gave %d lines, %v", n, err)
	}
}

func TestOnDisk(t *testing.T) {
	l, dir := newLogs(t), Disk(filepath.Join(t.TempDir(), "idx"))
	l.put("app.log", "one\n")
	refused := func(dir Disk, why string) {
		t.Helper()
		if _, err := (engine{}).index(dir, l.dir); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
	refused(Disk(l.dir), "other files")
	refused(Disk(l.path("app.log")), "not a directory")
	first, err := Begin(context.Background(), dir, noFiles, ample)
	must(t, err)
	refused(dir, "another mrx index")
	first.Close()
	if _, err := os.Stat(string(dir)); err == nil {
		t.Error("an update that was given up left its directory")
	}
	l.index(dir)
	expect(t, dir, Search{}, "one\n")
	for _, name := range []string{"", manifestName} {
		if info, err := os.Stat(dir.Path(name)); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%q is open to others: %v", name, err)
		}
	}
}
