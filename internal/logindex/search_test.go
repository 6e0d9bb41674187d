package logindex

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"mrx/internal/logindex/linetime"
)

var vocabulary = strings.Fields(`GET get a b ab a_b 0 1 18 198 10.0.0.1 1.10.0.0.1.7 10.0.0.12 /x.ico x-y é É ÿ * timeout timeouts
	TimeOutException connection_refused connection_reset -- :: [ ] " .`)

func randomText(r *rand.Rand, n int) string {
	var text strings.Builder
	for range n {
		switch r.IntN(6) {
		case 0:
			fmt.Fprintf(&text, "id%x", r.Uint64()>>r.IntN(60))
		case 1:
			fmt.Fprintf(&text, "198.18.%d.%d", r.IntN(30), r.IntN(30))
		default:
			text.WriteString(vocabulary[r.IntN(len(vocabulary))])
		}
		text.WriteString([]string{" ", " ", " ", "", ".", "\t", "\r", "\x00", "\xff"}[r.IntN(9)])
	}
	return text.String()
}

type knownLine struct {
	text, lower string
	time        linetime.Time
}

func asciiLower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

// grep is `grep -wF` on one line.
func grep(line, word string, prefix bool) bool {
	inWord := func(i int) bool {
		return 0 <= i && i < len(line) && strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789_", line[i]) >= 0
	}
	if !strings.Contains(line, word) {
		return false
	}
	for i := range len(line) {
		if strings.HasPrefix(line[i:], word) && !inWord(i-1) && (prefix || !inWord(i+len(word))) {
			return true
		}
	}
	return false
}

// randomQuery draws pieces of lines, and returns them as arguments and as a test.
func randomQuery(r *rand.Rand, lines []knownLine) (args []string, matches func(string) bool) {
	matches = func(string) bool { return true }
	for range 1 + r.IntN(2) {
		either := func(string) bool { return false }
		for i := range 1 + r.IntN(3)/2 {
			line := lines[r.IntN(len(lines))].text
			fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
			from := r.IntN(len(fields))
			word := strings.Join(fields[from:min(len(fields), from+1+r.IntN(3)/2)], " ")
			if r.IntN(3) == 0 {
				word = word[r.IntN(len(word)+1)/2 : len(word)-r.IntN(len(word)+1)/2]
			}
			if word == "" {
				word = "Get"
			}
			not, prefix, earlier := r.IntN(6) == 0, r.IntN(4) == 0, either
			if i > 0 {
				args = append(args, "OR")
			}
			if not {
				args = append(args, "NOT")
			}
			if bare, star := strings.CutSuffix(word, "*"); prefix {
				args = append(args, word+"*")
			} else if star {
				args = append(args, bare+`\*`)
			} else {
				args = append(args, word)
			}
			word = asciiLower(word)
			either = func(line string) bool { return earlier(line) || grep(line, word, prefix) != not }
		}
		earlier := matches
		matches = func(line string) bool { return earlier(line) && either(line) }
	}
	return args, matches
}

func TestRandomQueriesAgreeWithAScan(t *testing.T) {
	for seed := range 3 {
		r, l, dir := seeded(seed), newLogs(t), newFakeDir()
		var lines []knownLine
		clock, last := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), linetime.None
		for range 7 {
			var text strings.Builder
			for range 1 + r.IntN(5000)>>r.IntN(4) {
				line := "> " + randomText(r, r.IntN(16)) + "\n"
				if r.IntN(3) == 0 {
					clock = clock.Add(time.Duration(r.IntN(2000)-500) * time.Millisecond)
					line, last = clock.Format(time.RFC3339Nano)+" "+line, linetime.Time(clock.UnixNano())
				}
				text.WriteString(line)
				lines = append(lines, knownLine{line, asciiLower(line), last})
			}
			l.append("a.log", text.String())
			_, err := engine{r: r}.index(dir, l.dir)
			must(t, err)
		}
		for round := range 120 {
			if round == 80 {
				lines = dropBefore(t, dir, lines, lines[len(lines)/2].time)
			}
			args, matches := randomQuery(r, lines)
			s := find(t, args...)
			if r.IntN(3) == 0 {
				since := max(0, lines[r.IntN(len(lines))].time)
				s.Period = &Period{since, max(since+1, lines[r.IntN(len(lines))].time)}
			}
			s.Limit = int64(r.IntN(2) * r.IntN(3000))
			var want []string
			for _, line := range lines {
				if (s.Period == nil || s.Period.Since <= line.time && line.time < s.Period.Until) && matches(line.lower) {
					want = append(want, line.text)
				}
			}
			if s.Limit > 0 {
				want = want[:min(len(want), int(s.Limit))]
			}
			expect(t, dir, s, strings.Join(want, ""))
		}
		must(t, verify(dir))
	}
}

func dropBefore(t *testing.T, dir Directory, lines []knownLine, cut linetime.Time) (kept []knownLine) {
	for _, line := range lines {
		if !line.time.Known() || line.time >= cut {
			kept = append(kept, line)
		}
	}
	dropped, err := DropBefore(context.Background(), dir, cut)
	if must(t, err); dropped.Lines != int64(len(lines)-len(kept)) {
		t.Fatalf("dropped %d lines, not %d", dropped.Lines, len(lines)-len(kept))
	}
	return kept
}

func TestWordsAndTimesSkipBlocks(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	var text strings.Builder
	line := func(i int) string {
		return fmt.Sprintf("%s 10.%d.%d.%d %s request%d\n", time.Unix(1e9+int64(i), 0).UTC().Format(time.RFC3339),
			i%37, i/37%37, i/37/37, strings.Repeat("padding ", 10), i)
	}
	for i := range 40000 {
		text.WriteString(line(i))
	}
	l.put("a.log", text.String())
	l.index(dir)
	for _, s := range []Search{find(t, "request777"), find(t, "10.0.21.0", "padding"), {Period: &Period{(1e9 + 777) * 1e9, (1e9 + 778) * 1e9}}} {
		dir.calls = 0
		if expect(t, dir, s, line(777)); dir.calls > 25 {
			t.Errorf("%+v took %d calls in an index of 40 blocks", s, dir.calls)
		}
	}
}

func TestALineWithTooManyWordsToList(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	var long strings.Builder
	for i := range 100000 {
		fmt.Fprintf(&long, "w%d ", i)
	}
	l.put("a.log", "before\n"+long.String()+"\nafter w5\n")
	l.index(dir)
	expect(t, dir, find(t, "w99999"), long.String()+"\n")
	expect(t, dir, find(t, "w5", "NOT", "w6"), "after w5\n")
	expect(t, dir, find(t, "w100000"), "")
}

func TestTerminalOutput(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	l.put("a\x1b.log", "Bots \x1b[2J\xff\u009b é\trobot x\r\n")
	l.index(dir)
	s := find(t, "bot*", "x", "NOT", "y")
	s.Terminal, s.Colour, s.WithFile = true, true, true
	expect(t, dir, s, fileColour+l.dir+`/a\x1b.log`+noColour+":"+
		matchColour+"Bots"+noColour+` \x1b[2J\xff\xc2\x9b é`+"\trobot "+matchColour+"x"+noColour+"\r\n")
}
