package logindex

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"mrx/internal/logindex/linetime"
)

func TestRotation(t *testing.T) {
	const dated = "2026-03-01 10:00:00 a\n"
	long := strings.Repeat("a\n", 3000)
	for _, c := range []struct {
		name, first string // the first is indexed as app.log
		then        func(l logs)
		want        string
	}{
		{"grown", "a\n", func(l logs) { l.append("app.log", "a\n") }, "a\na\n"},
		{"renamed", "a\n", func(l logs) { l.append("app.log", "b\n"); l.move("app.log", "x"); l.put("app.log", "a\n") }, "a\na\nb\n"},
		{"copied and cut", "a\n", func(l logs) { l.put("saved", "a\nb\n"); l.put("app.log", "") }, "a\nb\n"},
		{"copied and cut, starting alike", "a\n", func(l logs) { l.put("app.log.1", "a\nb\n"); l.put("app.log", "a\nc\n") }, "a\na\nb\nc\n"},
		{"compressed", "a\n", func(l logs) { l.append("app.log", "b\n"); l.compress("app.log", "old.gz") }, "a\nb\n"},
		{"compressed in its own inode", "a\n", func(l logs) {
			l.put("b", "a\nb\n")
			l.compress("b", "b.gz")
			l.put("app.log", l.read("b.gz"))
			l.remove("b.gz")
		}, "a\nb\n"},
		{"compressed twice over", "a\n", func(l logs) { l.put("b", "a\n"); l.compress("b", "b.gz"); l.compress("app.log", "a.gz") }, "a\na\n"},
		{"rewritten at the same size", "a\nb\n", func(l logs) { l.put("app.log", "a\nc\n") }, "a\na\nb\nc\n"},
		{"a twin", dated, func(l logs) { l.put("twin", dated) }, dated + dated},
		{"a link", "a\n", func(l logs) { must(l, os.Link(l.path("app.log"), l.path("link"))) }, "a\n"},
		{"another with the same banner", "a\n", func(l logs) { l.put("other", "a\nb\n"); l.remove("app.log") }, "a\na\nb\n"},
		{"replaced by a longer copy", dated, func(l logs) { l.put("new", dated+"b\n"); l.move("new", "app.log") }, dated + "b\n"},
		{"another that started in the same second", dated, func(l logs) { l.put("other", dated+"b\n"); l.remove("app.log") }, dated + dated + "b\n"},
		{"another run of the same job", long, func(l logs) { l.put("other", long); l.remove("app.log") }, long + long},
		{"long, and replaced by a longer copy", long, func(l logs) { l.put("new", long+"b\n"); l.move("new", "app.log") }, long + "b\n"},
		{"tail grown", "a\nb", func(l logs) { l.append("app.log", "c\nd") }, "a\nbc\nd\n"},
		{"tail ended", "b", func(l logs) { l.append("app.log", "\n") }, "b\n"},
		{"tail grown and compressed", "b", func(l logs) { l.append("app.log", "c"); l.compress("app.log", "app.log.gz") }, "bc\n"},
		{"tail overwritten", "a\nb", func(l logs) { l.put("app.log", "a\nc\n") }, "a\na\nb\nc\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l, dir := newLogs(t), newFakeDir()
			l.put("app.log", c.first)
			l.index(dir)
			c.then(l)
			l.index(dir)
			if again := l.index(dir); again.Lines > 0 {
				t.Errorf("a further run added %d lines", again.Lines)
			}
			got, err := search(dir, Search{})
			if must(t, err); sortedLines(got) != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALogIsUnpackedInItsOwnInode(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	l.put("app.log", "a\n")
	l.compress("app.log", "app.log.gz")
	l.index(dir)
	l.put("app.log.gz", "a\nb\n")
	l.move("app.log.gz", "app.log")
	l.index(dir)
	l.append("app.log", "c\n")
	l.index(dir)
	got, err := search(dir, Search{})
	if must(t, err); got != "a\nb\nc\n" {
		t.Errorf("got %q", got)
	}
}

func TestALaterLogDoesNotPassForAShortOneThatHasGone(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	l.put("app.log.1", "started\n")
	l.index(dir)
	l.remove("app.log.1")
	l.put("app.log", "started\na\n")
	l.index(dir)
	awaitTick()
	l.put("app.log.2", "started\nb\n")
	l.index(dir)
	expect(t, dir, Search{}, "started\nstarted\na\nstarted\nb\n")
}

func TestALogThatWasSeenEmptyStartsAnew(t *testing.T) {
	l, dir, text := newLogs(t), newFakeDir(), strings.Repeat("same\n", 2000)
	for _, state := range []string{text, "", text} {
		l.put("app.log", state)
		l.index(dir)
	}
	expect(t, dir, Search{}, text+text)
}

func TestATwinOfALogOutsideTheInputCounts(t *testing.T) {
	dir, text := newFakeDir(), strings.Repeat("same\n", 2000)
	for _, l := range []logs{newLogs(t), newLogs(t)} {
		l.put("app.log", text)
		l.index(dir)
	}
	expect(t, dir, Search{}, text+text)
}

func TestALogRewrittenAfterTheDecision(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	old, fresh := strings.Repeat("old\n", 300000), strings.Repeat("new\n", 300002)
	l.put("app.log", old)
	l.index(dir)
	l.append("app.log", "old\n")
	_, err := engine{meanwhile: func() { l.put("app.log.1", old+"old\n"); l.put("app.log", fresh) }}.index(dir, l.dir)
	if err == nil || !strings.Contains(err.Error(), "rewritten") {
		t.Fatalf("got %v", err)
	}
	l.index(dir)
	expect(t, dir, Search{}, old+fresh+"old\n")
}

func TestDroppedLinesStayDropped(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	l.put("app.log", "banner\n2026-01-01 old\n trace\n2026-03-01 new\n")
	l.index(dir)
	_, err := DropBefore(context.Background(), dir, at(t, "2026-03-01"), ample.Budget.Total)
	must(t, err)
	l.append("app.log", " its trace\n")
	l.compress("app.log", "app.log.gz")
	l.index(dir)
	expect(t, dir, Search{}, "banner\n2026-03-01 new\n its trace\n")
	expect(t, dir, Search{Period: &Period{linetime.Earliest, linetime.Latest}}, "2026-03-01 new\n its trace\n")
}

func TestADroppedTailDoesNotComeBackWithItsLineEnd(t *testing.T) {
	for more, want := range map[string]string{"\n": "", "\r\n2026-03-02 b\n": "2026-03-02 b\n", "er\n": "2026-01-01 older\n"} {
		l, dir := newLogs(t), newFakeDir()
		l.put("app.log", "2026-01-01 old")
		l.index(dir)
		_, err := DropBefore(context.Background(), dir, at(t, "2026-03-01"), ample.Budget.Total)
		must(t, err)
		l.append("app.log", more)
		l.index(dir)
		l.compress("app.log", "app.log.gz")
		l.index(dir)
		expect(t, dir, Search{}, want)
		if m, _, _ := readManifest(dir); len(m.goneTails) > 0 {
			t.Errorf("the tails %v are still listed", m.goneTails)
		}
	}
}

func TestAnEditInTheMiddleOfALargeLogIsSeen(t *testing.T) {
	half := strings.Repeat(strings.Repeat("-", 99)+"\n", comparedWhole/190)
	for _, more := range []string{"", "one more\n", half} {
		l, dir := newLogs(t), newFakeDir()
		l.put("app.log", half+"old\n"+half)
		l.index(dir)
		awaitTick()
		l.put("app.log", half+"new\n"+half+more)
		_, err := engine{thorough: more == "one more\n"}.index(dir, l.dir)
		must(t, err)
		expect(t, dir, find(t, "old", "OR", "new"), "old\nnew\n")
	}
}

// history is a log that is written and rotated at random.
type history struct {
	logs
	written strings.Builder
	open    bool // its last line has no LF yet
	serial  int
	plain   []string
}

func (h *history) write(text string) {
	h.append("app.log", text)
	h.written.WriteString(text)
	h.open = !strings.HasSuffix(text, "\n")
}

func (h *history) rotate(byCopy bool) {
	h.serial++
	name := fmt.Sprintf("app.log.%d", h.serial)
	if h.plain = append(h.plain, name); byCopy {
		h.put(name, h.read("app.log"))
	} else {
		h.move("app.log", name)
	}
	if h.open {
		h.written.WriteByte('\n')
	}
	h.put("app.log", "")
	h.write("started\n")
}

func TestRandomHistoriesKeepEachLineOnce(t *testing.T) {
	for seed := range 25 {
		r, dir, h := seeded(seed), newFakeDir(), &history{logs: newLogs(t)}
		h.write("started\n")
		for step := range 60 {
			switch n := r.IntN(10); {
			case n < 3:
				text := fmt.Sprintf("line%d\n%s", step, strings.Repeat("again\n", r.IntN(3)<<r.IntN(12)))
				h.write(text[:len(text)-r.IntN(2)*r.IntN(3)])
			case n == 3:
				h.rotate(r.IntN(2) == 0)
			case n == 4 && len(h.plain) > 0:
				h.compress(h.plain[0], h.plain[0]+".gz")
				h.plain = h.plain[1:]
			case n < 7:
				dir.calls, dir.failAt, dir.lasting = 0, 1+r.IntN(50), true
				_, _ = engine{r: r}.index(dir, h.dir)
				dir = dir.cutPower(r)
			default:
				_, err := engine{r: r}.index(dir, h.dir)
				must(t, err)
				got, err := search(dir, Search{})
				want := strings.TrimSuffix(h.written.String(), "\n") + "\n"
				if must(t, err); sortedLines(got) != sortedLines(want) {
					t.Fatalf("seed %d, step %d: the index has %d bytes, not %d", seed, step, len(got), len(want))
				}
				must(t, verify(dir))
			}
		}
	}
}

func TestFrequentRunsLeaveFewSegments(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	for i := range 400 {
		l.append("app.log", fmt.Sprintf(" ends\nrun%d", i))
		if l.index(dir); len(dir.names) > 14 {
			t.Fatalf("%d files after %d runs", len(dir.names), i)
		}
	}
	expect(t, dir, Search{}, l.read("app.log")+"\n")
	if m, _, _ := readManifest(dir); len(m.goneTails) > 12 {
		t.Errorf("%d struck tails are still listed", len(m.goneTails))
	}
}

func TestSumsJoin(t *testing.T) {
	text := []byte(randomText(seeded(1), 3000))
	for cut := 0; cut <= len(text); cut += 1 + cut/3 {
		if got, want := (sum{}).with(text[:cut]).join(sum{}.with(text[cut:])), (sum{}).with(text); got != want {
			t.Fatalf("cut at %d: %v, not %v", cut, got, want)
		}
	}
}
