package logindex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestYearsTurnWhereverTasksAreCut(t *testing.T) {
	for seed := range 12 {
		r, l, dir := seeded(seed), newLogs(t), newFakeDir()
		clock, byYear := time.Date(2023, time.Month(1+r.IntN(12)), 1, 0, 0, 0, 0, time.UTC), map[int]string{}
		for run := range 3 {
			var text strings.Builder
			for range 400 {
				entry := clock.Format(time.Stamp) + " host sshd: x\n" + strings.Repeat("\ttrace\n", r.IntN(3))
				text.WriteString(entry)
				byYear[clock.Year()] += entry
				clock = clock.Add(time.Duration(r.IntN(90)) * time.Hour)
			}
			l.append("syslog", text.String())
			e := engine{r: r}
			if run != 1 { // which shows that the year is remembered
				e.dating.Year = 2023
			}
			_, err := e.index(dir, l.dir)
			must(t, err)
		}
		for year, want := range byYear {
			expect(t, dir, Search{Period: &Period{at(t, fmt.Sprint(year, "-01-01")), at(t, fmt.Sprint(year+1, "-01-01"))}}, want)
		}
		must(t, verify(dir))
	}
}

func TestAYearIsThatOfTheFirstFileOfARotatedLog(t *testing.T) {
	const december, january, later = "Dec 28 10:00:00 a\n", "Jan  4 10:00:00 b\n", "Jan 11 10:00:00 c\n"
	for _, older := range []string{"syslog.1", "syslog-20201231"} {
		l, dir, e := newLogs(t), newFakeDir(), engine{dating: Dating{Year: 2020}}
		l.put(older, december)
		l.put("syslog", january)
		l.put("other", "Jan  5 10:00:00 d\n")
		_, err := e.index(dir, l.dir)
		must(t, err)
		l.remove(older)
		l.put("syslog", later)
		_, err = e.index(dir, l.dir)
		must(t, err)
		expect(t, dir, Search{Period: &Period{at(t, "2021-01-01"), at(t, "2021-02-01")}}, january+later)
	}
}

func TestALogIsDatedAnewThroughItsRotation(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	const gone, old, fresh = "2026-03-01 09:00:00 gone\n\ttrace\n", "2026-03-01 10:00:00 old\n\ttrace\n", "2026-03-01 11:00:00 fresh\n\ttra"
	l.put("app.log", gone)
	l.index(dir)
	l.put("app.log", old)
	l.index(dir)
	l.compress("app.log", "app.log.1.gz")
	l.put("app.log", fresh)
	l.index(dir)
	for _, want := range []int64{2, 0} {
		added, err := engine{dating: Dating{Zone: "Asia/Tokyo"}}.index(dir, l.dir)
		if must(t, err); added.Redated.Count != want {
			t.Errorf("%d logs were dated anew, not %d", added.Redated.Count, want)
		}
	}
	l.append("app.log", "ce\n2026-03-01 12:00:00 more\n")
	l.index(dir)
	expect(t, dir, Search{Period: &Period{0, at(t, "2026-03-01 04:00")}}, "2026-03-01 11:00:00 fresh\n"+old+"\ttrace\n2026-03-01 12:00:00 more\n")
	expect(t, dir, Search{Period: &Period{at(t, "2026-03-01 04:00"), at(t, "2027-01-01")}}, gone)
	must(t, verify(dir))
}

func TestADropKeepsWhatMayBeNewer(t *testing.T) {
	const old = "2025-01-01 10:00:00 old\n"
	for _, kept := range []string{
		"2026-03-01 10:00:00 CST has no single meaning\n\ttrace\n",
		"03/01/2026 10:00:00 in another format\n\ttrace\n",
		"2026-01-01 of some time that day\n",
		"[2099-01-01 10:00:00] from a clock that is ahead\n",
		"2026-03-01 10:00:00 rows:\n[2025-06-01 10:00:00] a row\n",
	} {
		l, dir := newLogs(t), newFakeDir()
		l.put("app.log", old+kept+old)
		l.index(dir)
		_, err := DropBefore(context.Background(), dir, at(t, "2026-01-01 12:00"), ample.Budget.Total)
		must(t, err)
		expect(t, dir, Search{}, kept)
	}
}

func TestADropJudgesEachLogOfOneNameByItself(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	const current = "2026-03-01 10:00:00 current\n"
	for _, text := range []string{current, "[2025-01-01 10:00:00] old\n"} {
		l.put("app.log", text)
		l.index(dir)
	}
	_, err := DropBefore(context.Background(), dir, at(t, "2026-01-01"), ample.Budget.Total)
	must(t, err)
	expect(t, dir, Search{}, current)
}

// misdated returns a copy of an index that version 1 made with --year 2025, in June 2026.
// Like testdata/version1, it must never be made anew.
func misdated(t *testing.T) Directory {
	path := filepath.Join(t.TempDir(), "idx")
	must(t, os.CopyFS(path, os.DirFS("testdata/version1-misdated")))
	sources, err := filepath.Glob(filepath.Join(path, "*"+originsSuffix))
	must(t, err)
	must(t, os.Chtimes(sources[0], time.Time{}, at(t, "2026-06-03").UTC()))
	return Disk(path)
}

func TestADropDoubtsVersion1(t *testing.T) {
	dir := misdated(t)
	all, err := search(dir, Search{})
	must(t, err)
	var want strings.Builder
	for line := range strings.Lines(strings.Replace(all, "old\n\tits trace\n", "old\n", 1)) {
		if !strings.Contains(line, "old") {
			want.WriteString(line)
		}
	}
	for range 2 { // the second time, December is gone
		dropped, err := DropBefore(context.Background(), dir, at(t, "2026-01-01"), ample.Budget.Total)
		if must(t, err); dropped.Doubted != 8 {
			t.Errorf("got %+v", dropped)
		}
		expect(t, dir, Search{}, want.String())
		must(t, verify(dir))
	}
	_, err = DropBefore(context.Background(), dir, at(t, "2026-07-01"), ample.Budget.Total)
	must(t, err)
	expect(t, dir, Search{}, "")
}

func TestALogOfVersion1IsDatedAnew(t *testing.T) {
	l, dir := newLogs(t), misdated(t)
	all, err := search(dir, Search{})
	must(t, err)
	const first = "Jan  3 00:00:02 h a: new\n\tits trace\n"
	l.put("syslog", first+"Jan  4 00:00:00 h a: more\n")
	l.compress("syslog", "syslog.gz")
	moveOrigins(t, dir, l.dir)
	l.index(dir)
	added, err := engine{dating: Dating{Year: 2030}}.index(dir, l.dir)
	if must(t, err); added.Redated.Count != 1 {
		t.Fatalf("got %+v", added)
	}
	expect(t, dir, Search{}, strings.Replace(all, first, "", 1)+first+"Jan  4 00:00:00 h a: more\n")
	expect(t, dir, Search{Period: &Period{at(t, "2030-01-03"), at(t, "2030-01-04")}}, first)
	must(t, verify(dir))
}

// moveOrigins frees a stored index of the directory in which it was made.
func moveOrigins(t *testing.T, dir Directory, to string) {
	c, err := beginChange(dir, false, 0)
	must(t, err)
	defer c.end()
	origins, err := readOrigins(dir, &c.manifest, &account{Budget: ample.Budget})
	must(t, err)
	for _, o := range origins {
		o.path = filepath.Join(to, filepath.Base(o.path))
	}
	must(t, c.writeOrigins(origins))
	must(t, c.writeManifest())
}
