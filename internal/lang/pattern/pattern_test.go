package pattern

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// logPatterns are of the kinds that people write.
var logPatterns = []string{
	`ERROR`, `(?i)error|timeout|refused`, `(?i)session|disk`, `ERROR.*took 2[0-9]{3} ms`, `user=([a-z]+)`, `(WARN|ERROR) \[`,
	`^\S+ (?P<level>\w+) \[(?P<thread>[^]]+)\] (?P<text>.*)`, `^\d{4}-\d\d-\d\d`, `status 5\d\d$`, `\bread\b`,
	`(\d+)\.(\d+)\.(\d+)\.(\d+)`, `\b(?:\d{1,3}\.){3}\d{1,3}\b`, `(\d+) ms`, `(\w+)=(\w+)`, `[0-9a-f]{16}`, `\[(.*?)\]`, `.*took (\d+)`,
	`^(.*) (.*) (.*)$`, `"((?:[^"\\]|\\.)*)"`, `[\w.]+@[\w.]+\.\w+`, `query.*rows|\d+ pages`, `(?i)ошибка`, `\pL+ \pL+$`,
	`^(\S+) \S+ (\S+) \[([^]]+)\] "(\w+) (\S+)(?: (\S+))?" (\d{3}) (\d+|-)`, `\d+`,
	`[ab]{1,3}ERROR`, `\w+ished`, `\S+$`, `\b\d{1,3}(\.\d{1,3}){3}\b`, `\b[a-z]{7} [a-z]{3}\b`,
	`panic|fatal|denied|refused|timeout|killed|corrupt|overflow|abort|unreachable|invalid|failed|missing|expired|reset|broken`,
}

func logLines(r *rand.Rand, n int) []string {
	lines := make([]string, n)
	for i := range lines {
		user := "u" + strings.Repeat(string(rune('a'+r.IntN(26))), 1+r.IntN(7))
		lines[i] = fmt.Sprintf("2026-01-01T10:%02d:%02d.%03dZ %s [worker-%d] ", r.IntN(60), r.IntN(60), r.IntN(1000),
			pick(r, "INFO", "INFO", "INFO", "INFO", "INFO", "DEBUG", "WARN", "ERROR"), r.IntN(32)) + pick(r,
			fmt.Sprintf("session opened for user=%s from 198.18.%d.%d", user, r.IntN(256), r.IntN(256)),
			fmt.Sprintf("query on orders by user=%s took %d ms and read %d rows", user, r.IntN(3000), r.IntN(1e6)),
			fmt.Sprintf("request %016x finished with status %d", r.Uint64(), 200+r.IntN(304)),
			fmt.Sprintf(`mail "re: \"%d pages\"" to %s@example.com: Ошибка записи`, r.IntN(99), user))
		if r.IntN(8) == 0 {
			lines[i] = fmt.Sprintf(`10.0.0.%d - %s [01/Jan/2026:10:00:00 +0000] "GET /a/%d HTTP/1.1" 200 -`, r.IntN(256), user, r.IntN(999))
		}
	}
	return strings.Split(strings.Join(lines, "\n"), "\n")
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func randomPattern(r *rand.Rand, depth int) string {
	sub := func() string { return randomPattern(r, depth-1) }
	repeat := func() string {
		return pick(r, "*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}") + pick(r, "", "", "?")
	}
	switch choice := r.IntN(12); {
	case depth == 0 || choice < 2:
		return pick(r, "a", "b", "ab", "abc", "k", "sk", "K", "é", "éa", "я", "世", " ", "1", `\n`, `\x{fffd}`, "^", "$", `\b`, `\B`, `\A`, `\z`, "")
	case choice < 4:
		return pick(r, "a", "k", "é", ".", `\w`, `\W`, `\S`, `\d`, `\pL`, "[ab]", "[^a]", "[^é]", "[aéя]", "[éя]", "[à-ÿ]", `[^\x00-\x{10ffff}]`) + pick(r, "", repeat(), repeat())
	case choice < 8:
		return sub() + sub() + pick(r, "", sub())
	case choice < 9:
		branches := []string{sub()}
		for range 1 + r.IntN(2)*r.IntN(6) {
			branches = append(branches, pick(r, "", "a", "ab", "aba", "b", "ba", "Ab", "kk", "(?i:ka)", "(?i:Ab)")+pick(r, "", "", sub()))
		}
		return "(?:" + strings.Join(branches, "|") + ")"
	case choice < 10:
		return pick(r, "(", "(", "(?i:", "(?s:", "(?m:", "(?U:") + sub() + pick(r, "", "|"+sub()) + ")"
	}
	return pick(r, "(", "(?:") + sub() + ")" + repeat()
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(3 + r.IntN(2)*14) {
		text.WriteString(pick(r, "a", "a", "b", "ab", "abc", "A", "k", "K", "\u212a", "s", "ſ", "é", "É", "я", "ѩ", "世", " ", "1", "\n",
			"😀", "\ufffd", "\xff", "\xc3", "\xa9", "\xe4\xb8", strings.Repeat("-", r.IntN(50))))
	}
	return text.String()
}

// compare checks every answer for the texts against the regexp package's.
func compare(t *testing.T, source string, texts []string) {
	t.Helper()
	re, err := regexp.Compile(source)
	p, ownErr := compile(source, AllGroups)
	if err != nil || ownErr != nil {
		if ownErr == nil {
			t.Fatalf("%#q compiles, though %v", source, err)
		}
		return
	}
	firstOnly, _ := compile(source, 1)
	nfaOnly, _ := compile(source, AllGroups)
	nfaOnly.steps, nfaOnly.filters = nil, filters{}
	template, _ := p.Template("<$0>")
	m, matchers := p.Matcher(), []*Matcher{p.Matcher(), firstOnly.Matcher(), nfaOnly.Matcher()}

	joined, adjoining, rows := strings.Join(texts, "a"), make([]string, len(texts)), []int32{}
	for i, text := range texts {
		adjoining[i], joined = joined[:len(text)], joined[min(len(text)+1, len(joined)):]
		if i%7 != 6 {
			rows = append(rows, int32(i))
		}
	}
	matches := slices.Repeat([]bool{true}, len(texts))
	for range 2 { // the second time, the DFA has its states
		m.MatchRows(matches, adjoining, rows)
	}

	found := make([][]int, len(texts))
	for row, match := range m.FindRows(adjoining, rows) {
		found[row] = slices.Clone(match)
	}

	for i, text := range texts {
		want := re.FindAllStringSubmatchIndex(text, -1)
		if matches[i] != (want != nil || i%7 == 6) {
			t.Fatalf("%#q in %q: MatchRows gives %v", source, text, matches[i])
		}
		if i%7 != 6 && !slices.Equal(found[i], re.FindStringSubmatchIndex(text)) {
			t.Fatalf("%#q in %q: FindRows gives %v", source, text, found[i])
		}
		for which, m := range matchers {
			var got [][]int
			for match := range m.All(text) {
				got = append(got, slices.Clone(match))
			}
			same := func(got, want []int) bool { return got != nil && slices.Equal(got, want[:m.p.slots]) }
			if !slices.EqualFunc(got, want, same) || m.Match(text) != (want != nil) || want != nil && !same(m.Find(text), want[0]) {
				t.Fatalf("%#q in %q: matcher %d gives %v and %v, want %v", source, text, which, m.Match(text), got, want)
			}
		}
		if got, _ := m.Replace(nil, text, template, 1<<30); string(got) != re.ReplaceAllString(text, "<$0>") {
			t.Fatalf("%#q in %q: Replace gives %q", source, text, got)
		}
		if skipped := text[:p.NextLine(text, '\n')]; skipped != "" && slices.ContainsFunc(strings.Split(skipped, "\n"), re.MatchString) {
			t.Fatalf("%#q in %q: NextLine passes over a match", source, text)
		}
	}
}

func TestAnswersAsRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, source := range logPatterns {
		compare(t, source, logLines(r, 400))
	}
	texts := make([]string, 24)
	for range 4000 {
		for i := range texts {
			texts[i] = randomText(r)
		}
		compare(t, pick(r, "", "", "(?i)", "^")+randomPattern(r, 1+r.IntN(4)), texts)
	}
}

func FuzzAnswersAsRegexp(f *testing.F) {
	lines := logLines(rand.New(rand.NewPCG(3, 4)), 2*len(logPatterns))
	for i, source := range logPatterns {
		f.Add(source, lines[2*i], lines[2*i+1])
	}
	f.Fuzz(func(t *testing.T, source, a, b string) { compare(t, source, []string{a, b, a + b}) })
}

// These take a plain backtracker exponential or quadratic time, fill its stack,
// or have more states than the DFA keeps.
func TestHardPatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	noise := make([]byte, 20_000)
	for i := range noise {
		noise[i] = "ab"[r.IntN(2)]
	}
	long := strings.Repeat("a", 20_000)
	texts := []string{long, long + "b", string(noise) + "c", strings.Repeat(strings.Repeat("a", 40)+"-", 500)}
	for _, source := range []string{`(a|aa)+\b[^-]`, `(a+)+-\B|-`, `(a*)*b`, `(.*)(.*)(.*)\d`, `((a)|[ab])*c?`, `a[ab]{14}[^ab]`, `a.*?\d`} {
		compare(t, source, texts)
	}
}

func TestMemoryBoundsWhatIsHeld(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	words := make([]string, 3000)
	for i := range words {
		words[i] = fmt.Sprintf("%x", r.Uint32())
	}
	text := strings.Join(words, "")
	held := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, source := range []string{`([0-7]\w{30}\W)*\W`, `(` + strings.Join(words[:500], "|") + `)\W`, `^(\pL{1,200})(\PL?){200}$`} {
		start := held()
		p, _ := compile(source, AllGroups)
		m := p.Matcher()
		m.Find(text + " ")
		m.Match(text)
		const noise = 16 << 10
		if shared, each := p.Memory(); held()-start > int(shared+each)+noise {
			t.Errorf("%.30q holds %d bytes, but says %d and %d", source, held()-start, shared, each)
		}
		runtime.KeepAlive(m)
	}
}

func TestSearchesDoNotAllocate(t *testing.T) {
	lines := logLines(rand.New(rand.NewPCG(9, 10)), 4)
	rows, out := []int32{0, 1, 2, 3}, make([]bool, len(lines))
	for _, source := range logPatterns {
		p, _ := compile(source, AllGroups)
		m := p.Matcher()
		template, _ := p.Template("$0")
		room := make([]byte, 0, 1000)
		if n := testing.AllocsPerRun(2, func() {
			m.MatchRows(out, lines, rows)
			for row := range m.FindRows(lines, rows) {
				m.Replace(room, lines[row], template, cap(room))
			}
		}); n > 0 {
			t.Errorf("%#q allocates %v times", source, n)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	if _, err := Compile(strings.Repeat("a.{1000}", 126), TestOnly); err == nil || !strings.Contains(err.Error(), "limit is 125000") {
		t.Errorf("got %v", err)
	}
}

func TestSharedBetweenGoroutines(t *testing.T) {
	const source = `user=(\w+)`
	first, _ := Compile(source, 1)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for range 100 {
				p, _ := Compile(source, 1)
				m, text := p.Matcher(), "user="+strings.Repeat("x", i+1)
				if p != first || !m.Match(text) || m.Find(text)[3] != len(text) {
					t.Errorf("wrong answer for %q", text)
				}
				m.Release()
			}
		})
	}
	group.Wait()
}

func TestTemplate(t *testing.T) {
	p, _ := Compile(`(?P<n>\d+)(x)?|(?P<n>-)`, AllGroups)
	for with, want := range map[string]string{
		"": "a  ", "$1_$2": "a 12_ _", "${1}0": "a 120 0", "$n.${n}x": "a 12.12x -.-x", "$$1": "a $1 $1", "$ $USD$": "a $ $USD$ $ $USD$",
		"$4": "error", "${m}": "error", "${}": "error",
	} {
		got := []byte("error")
		if template, err := p.Template(with); err == nil {
			got, _ = p.Matcher().Replace(nil, "a 12 -", template, 100)
		}
		if string(got) != want {
			t.Errorf("%q gives %q, want %q", with, got, want)
		}
	}
	template, _ := p.Template("$0$0$0")
	if got, size := p.Matcher().Replace(nil, "1234", template, 9); len(got) > 9 || size != 12 {
		t.Errorf("with room for 9 bytes: %q of %d", got, size)
	}
}

func BenchmarkLogs(b *testing.B) {
	lines := logLines(rand.New(rand.NewPCG(1, 2)), 20_000)
	size, rows, out := 0, make([]int32, len(lines)), make([]bool, len(lines))
	for i, line := range lines {
		size, rows[i] = size+len(line)+1, int32(i)
	}
	for _, source := range logPatterns {
		p, _ := Compile(source, AllGroups)
		m := p.Matcher()
		b.Run(fmt.Sprintf("test/%.30s", source), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				m.MatchRows(out, lines, rows)
			}
		})
		b.Run(fmt.Sprintf("find/%.30s", source), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				for row := range m.FindRows(lines, rows) {
					out[row] = true
				}
			}
		})
	}
}
