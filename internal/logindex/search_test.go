package logindex

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
)

var seeds = flag.Int("seeds", 4, "the number of indexes that are searched at random")

var vocabulary = strings.Fields(`GET get a b ab a_b 0 1 18 198 10.0.0.1 1.10.0.0.1.7 10.0.0.12 /x.ico x-y é É ÿ * timeout timeouts
	TimeOutException connection_refused connection_reset -- :: [ ] " . K`)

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

// randomMessage follows one of a few templates, which have every kind of column, or now and then none.
func randomMessage(r *rand.Rand, serial int) string {
	name := fmt.Sprintf("%s%c%c", []string{"Ann", "bob", "TimeOut"}[r.IntN(3)], 'a'+r.IntN(26), 'a'+r.IntN(26))
	switch r.IntN(12) {
	case 0:
		return randomText(r, r.IntN(16))
	case 1, 2, 3:
		return fmt.Sprintf("GET /%s/%d from 198.18.%d.%d: %d", name, r.IntN(90000), r.IntN(30), r.IntN(256), []int{200, 404, 500}[r.IntN(3)])
	case 4, 5, 6:
		return fmt.Sprintf("request=%016x, Shard=%08X, took %dMs\r", r.Uint64(), r.Uint32(), r.IntN(3000))
	case 7, 8:
		return fmt.Sprintf("  at é.Worker%03d(%s) #%d", r.IntN(200), name, serial)
	}
	return fmt.Sprintf("job x [%d] connection_refused - %0*d", r.Uint64()>>(5+r.IntN(59)), 1+r.IntN(3), r.IntN(50))
}

// knownRecord is one line, unless the log has --record-start.
type knownRecord struct {
	log   string
	lines []string
	lower string
	time  linetime.Time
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

// grep is `grep -wF`, or with a side open needs no border there.
func grep(text, word string, openStart, openEnd bool) bool {
	inWord := func(i int) bool {
		return 0 <= i && i < len(text) && strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789_", text[i]) >= 0
	}
	for i := 0; ; i++ {
		n := strings.Index(text[i:], word)
		if n < 0 {
			return false
		}
		i += n
		if (openStart || !inWord(i-1)) && (openEnd || !inWord(i+len(word))) {
			return true
		}
	}
}

var wordPattern = regexp.MustCompile(`\w+`)

// randomPiece draws a word, a phrase or a part of either from the records.
func randomPiece(r *rand.Rand, records []*knownRecord) string {
	line := strings.TrimSuffix(records[r.IntN(len(records))].lines[0], "\n")
	fields := strings.Split(line, " ")
	if r.IntN(3) > 0 {
		fields = append(wordPattern.FindAllString(line, -1), "nosuch")
	}
	from := len(fields) - 1 - r.IntN(1+r.IntN(len(fields)))
	piece := strings.Join(fields[from:min(len(fields), from+1+r.IntN(5)/4)], " ")
	if r.IntN(3) == 0 {
		piece = piece[r.IntN(len(piece)+1)/2 : len(piece)-r.IntN(len(piece)+1)/2]
	}
	return cmp.Or(strings.Trim(piece, `*\`), "Get")
}

// randomSearch returns a query, and the plain test that it stands for.
func randomSearch(t *testing.T, r *rand.Rand, records []*knownRecord) (Search, func(*knownRecord) bool) {
	var args []string
	var clauses [][]func(string) bool
	for range r.IntN(5) * 2 / 3 {
		var clause []func(string) bool
		count, single := []int{1, 1, 1, 2, 3, 25}[r.IntN(6)], r.IntN(2) == 0
		for i := range count {
			word, not, openStart, openEnd := randomPiece(r, records), count < 4 && r.IntN(6) == 0, r.IntN(4) == 0, r.IntN(4) == 0
			if single {
				word = cmp.Or(wordPattern.FindString(word), "a")
			}
			if i > 0 {
				args = append(args, "OR")
			}
			if not {
				args = append(args, "NOT")
			}
			star := map[bool]string{true: "*"}
			args = append(args, star[openStart]+word+star[openEnd])
			word = asciiLower(word)
			clause = append(clause, func(text string) bool { return grep(text, word, openStart, openEnd) != not })
		}
		clauses = append(clauses, clause)
	}
	s := find(t, args...)
	var re *regexp.Regexp
	if r.IntN(3) == 0 {
		quoted := func() string { return regexp.QuoteMeta(strings.ToValidUTF8(randomPiece(r, records), "")) }
		shapes := []string{`%s.*%s`, `(%s|%s)\b`, `(?i)\b%s\b(%s)?`, `%s\d+$|^%s`, `(%s)+[^x]*(%s){0,2}$`, `(?i)%s|%s|k\.`}
		re = regexp.MustCompile(fmt.Sprintf(shapes[r.IntN(len(shapes))], quoted(), quoted()))
		must(t, s.Query.SetPattern(re.String()))
	}
	if r.IntN(3) == 0 {
		since := max(0, records[r.IntN(len(records))].time)
		s.Period = &Period{since, max(since+1, records[r.IntN(len(records))].time)}
	}
	return s, func(k *knownRecord) bool {
		for _, clause := range clauses {
			if !slices.ContainsFunc(clause, func(met func(string) bool) bool { return met(k.lower) }) {
				return false
			}
		}
		if s.Period != nil && (k.time < s.Period.Since || k.time >= s.Period.Until) {
			return false
		}
		return re == nil || slices.ContainsFunc(k.lines, func(line string) bool {
			line = line[:len(line)-1]
			return re.MatchString(line) || re.MatchString(strings.TrimSuffix(line, "\r"))
		})
	}
}

// growLogs indexes two logs as they grow, and returns their records in the order of indexing.
func growLogs(t *testing.T, r *rand.Rand, dir Directory, dating Dating) (records []*knownRecord) {
	l, clock, last := newLogs(t), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), map[string]*knownRecord{}
	for round := range 6 {
		for _, name := range []string{"a.log", "b.log"}[round%2:] {
			var text strings.Builder
			for i := range 1 + r.IntN(4000)>>r.IntN(3) {
				line, previous := "> "+randomMessage(r, len(records))+"\n", last[name]
				k := &knownRecord{log: l.path(name), time: linetime.None}
				switch {
				// A record goes on in a later update only if no other log comes between.
				case r.IntN(3) > 0 && (round > 0 || i > 3), i == 0 && round%2 == 0 && round > 0:
					clock = clock.Add(time.Duration(r.IntN(20)-8) * 250 * time.Millisecond)
					line, k.time = clock.Format("2006-01-02T15:04:05.000Z ")+line, linetime.Time(clock.UnixNano())
				case previous != nil && dating.RecordStart != "":
					k = previous
				case previous != nil:
					k.time = previous.time
				}
				if k != previous {
					records = append(records, k)
				}
				k.lines, k.lower, last[name] = append(k.lines, line), k.lower+asciiLower(line), k
				text.WriteString(line)
			}
			l.append(name, text.String())
			clock = clock.Add(-time.Duration(r.IntN(300)) * time.Second)
		}
		_, err := engine{r: r, dating: dating}.index(dir, l.dir)
		must(t, err)
	}
	return records
}

// inOrder returns the numbers of the records that match, in the order of a search.
func inOrder(records []*knownRecord, s Search, matches func(*knownRecord) bool) (hits []int) {
	for i, k := range records {
		if matches(k) {
			hits = append(hits, i)
		}
	}
	if s.Order != AsIndexed {
		slices.SortStableFunc(hits, func(a, b int) int { return cmp.Compare(records[a].time, records[b].time) })
		untimed := len(slices.DeleteFunc(slices.Clone(hits), func(i int) bool { return records[i].time.Known() }))
		if s.Order == Newest {
			slices.Reverse(hits)
		} else {
			hits = slices.Concat(hits[untimed:], hits[:untimed])
		}
	}
	if s.Limit > 0 {
		hits = hits[:min(len(hits), int(s.Limit))]
	}
	return hits
}

// printed is what grep prints of each log, with the groups in the order of their first hits.
func printed(records []*knownRecord, s Search, hits []int) string {
	var out strings.Builder
	isHit, shown := make([]bool, len(records)), make([]bool, len(records))
	write := func(i int) {
		for _, line := range records[i].lines {
			if s.WithFile {
				out.WriteString(records[i].log + map[bool]string{true: ":", false: "-"}[isHit[i]])
			}
			out.WriteString(line)
		}
	}
	logs, place := map[string][]int{}, make([]int, len(records))
	for i, k := range records {
		place[i], logs[k.log] = len(logs[k.log]), append(logs[k.log], i)
	}
	for _, hit := range hits {
		isHit[hit] = true
	}
	if s.Neighbours == nil {
		for _, hit := range hits {
			write(hit)
		}
		return out.String()
	}
	for _, hit := range hits {
		log := logs[records[hit].log]
		for _, i := range log[max(0, place[hit]-int(s.Neighbours.Before)):min(len(log), place[hit]+int(s.Neighbours.After)+1)] {
			shown[i] = true
		}
	}
	for _, hit := range hits {
		log, at := logs[records[hit].log], place[hit]
		if shown[hit] && out.Len() > 0 {
			out.WriteString("--\n")
		}
		for shown[hit] && at > 0 && shown[log[at-1]] {
			at--
		}
		for ; at < len(log) && shown[log[at]]; at++ {
			write(log[at])
			shown[log[at]] = false
		}
	}
	return out.String()
}

func TestRandomSearchesAgreeWithAScan(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, dir := seeded(seed), newFakeDir()
			records := growLogs(t, r, dir, Dating{RecordStart: []string{"", `^\d{4}-`}[seed%4/3]})
			for round := range 45 {
				if round == 30 {
					dir.full = seed%2 == 1
					records = dropBefore(t, dir, records, records[len(records)/2].time)
				}
				s, matches := randomSearch(t, r, records)
				s.Order, s.WithFile, s.SortMemory = Order(r.IntN(3)), r.IntN(3) == 0, memory.Size(100<<10<<r.IntN(8))
				if r.IntN(3) == 0 {
					s.Neighbours = &Neighbours{r.Int64N(3), r.Int64N(3)}
				} else {
					s.Limit = int64(r.IntN(2) * r.IntN(3000) >> r.IntN(8))
				}
				hits := inOrder(records, s, matches)
				expect(t, dir, s, printed(records, s, hits))
				checkHistogram(t, dir, s, records, hits)
			}
			must(t, verify(dir))
		})
	}
}

func checkHistogram(t *testing.T, dir Directory, s Search, records []*knownRecord, hits []int) {
	want, got := map[int64]int64{}, map[int64]int64{}
	for _, hit := range hits {
		if when := records[hit].time; when.Known() {
			want[when.UTC().Truncate(5*time.Minute).Unix()]++
		}
	}
	ix, err := Open(dir)
	must(t, err)
	defer ix.Close()
	s.Limit = cmp.Or(s.Limit, -1)
	buckets, _, err := ix.Histogram(context.Background(), s, 5*time.Minute, time.UTC)
	must(t, err)
	for _, b := range buckets {
		got[b.Start.Unix()] = b.Count
	}
	count, err := ix.Search(context.Background(), s, nil)
	if must(t, err); !maps.Equal(got, want) || count != int64(len(hits)) {
		t.Fatalf("counted %d, not %d; histogram %v, not %v", count, len(hits), got, want)
	}
}

func dropBefore(t *testing.T, dir Directory, records []*knownRecord, cut linetime.Time) (kept []*knownRecord) {
	var gone, left int64
	for _, k := range records {
		if !k.time.Known() || k.time >= cut {
			kept, left = append(kept, k), left+int64(len(k.lines))
		} else {
			gone += int64(len(k.lines))
		}
	}
	dropped, err := DropBefore(context.Background(), dir, cut, memory.Least)
	must(t, err)
	ix, err := Open(dir)
	must(t, err)
	defer ix.Close()
	info, err := ix.Info()
	if must(t, err); dropped.Lines != gone || info.Lines != left {
		t.Fatalf("dropped %d lines and left %d, not %d and %d", dropped.Lines, info.Lines, gone, left)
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
	for i := range 400000 {
		fmt.Fprintf(&long, "w%d ", i)
	}
	l.put("a.log", "before\n"+long.String()+"\nafter w5\n")
	l.index(dir)
	expect(t, dir, find(t, "w399999"), long.String()+"\n")
	expect(t, dir, find(t, "w5", "NOT", "w6"), "after w5\n")
	expect(t, dir, find(t, "w400000"), "")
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

func TestALogKeepsWhatNamesItsColumns(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	l.put("a.log", "#Version: 1.0\n#Fields: a b\nx 1\ny 2\n#Fields: b a\n3 y\n4 x\n#Fields: x\n5\n")
	l.put("b.log", "x of another log\n")
	l.index(dir)
	ix, err := Open(dir)
	must(t, err)
	defer ix.Close()
	logs, err := ix.Logs(t.Context(), Choice{Words: []string{"x"}}, 1, 0)
	must(t, err)
	text := logs[0].Open(t.Context(), func([]byte, bool) job.Layout { return job.Layout{StartLines: 2} })
	defer text.Close()
	var got strings.Builder
	_, err = io.Copy(&got, text)
	must(t, err)
	if want := "#Version: 1.0\n#Fields: a b\nx 1\n#Fields: b a\n4 x\n#Fields: x\n"; got.String() != want {
		t.Errorf("got %q, not %q", got.String(), want)
	}
}
