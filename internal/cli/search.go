package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"mrx/internal/base/hint"
	"mrx/internal/base/memory"
	"mrx/internal/engine"
	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/internal/logindex/query"
	"mrx/internal/output/encode"
	"mrx/internal/storage"
	"mrx/internal/value/timestamp"
	"mrx/split"
)

// Like grep, search keeps status 1 for finding nothing.
const exitNoMatch, exitSearchFailed = 1, 2

func searchCommand() command {
	return command{
		name: "search", summary: "find lines in an index of logs", define: defineSearch,
		help: `  mrx search logs.idx timeout 198.18.0.7
  mrx search logs.idx 404 OR 410 NOT '*bot' --since 2026-12-01
  mrx search logs.idx -E 'Socket.*Exception' --since 2h --newest -C 3
  mrx search logs.idx timeout --log nginx --histogram 5m

A word matches where grep -iwF finds it, and a line must have all the words.
NOT word, a OR b and *part* work. The exit status is 1 if no line matches.`,
	}
}

// searching is the flags of mrx search.
type searching struct {
	logindex.Search
	all, count      bool
	patterns, lists []string
	// before, after and around are -B, -A and -C, or negative if not given.
	before, after, around int64
	bucket                time.Duration
	periodFlags
	zone      string
	resources engine.Resources
}

func defineSearch(f *flagSet) action {
	s := &searching{Search: logindex.Search{Limit: job.NoLimit}, before: -1, after: -1, around: -1}
	f.instead = map[string]string{
		"i": "words match in any letter case, and so does -E '(?i)...'",
		"v": "write NOT before a word",
		"w": "words match whole, unless they have stars",
		"F": "words are taken as they are written",
		"e": "put -E before a regular expression, and OR between words",
		"c": "write --count",
		"m": "write --limit",
		"H": "write --with-file",
	}
	f.texts(&s.patterns, "regexp,E", "RE", "only lines that RE matches, with letter case as written")
	f.texts(&s.lists, "file,f", "FILE", "only lines that have any of FILE's words, one a line")
	f.BoolVar(&s.all, "all", false, "every line, in place of a query")
	logFlag(f, &s.Logs, "only the logs of this name, directory or glob, rotated ones too; repeatable")
	s.define(f, "lines")
	zoneFlag(f, &s.zone)
	countFlag(f, &s.after, 0, math.MaxInt32, "after-context,A", "also the N lines after each, from the same log")
	countFlag(f, &s.before, 0, math.MaxInt32, "before-context,B", "also the N lines before each")
	countFlag(f, &s.around, 0, math.MaxInt32, "context,C", "both -A N and -B N")
	f.toggle("by-time", "merge all logs by time", func() error { s.Order = max(s.Order, logindex.ByTime); return nil })
	f.toggle("newest", "the reverse: the newest line first", func() error { s.Order = logindex.Newest; return nil })
	countFlag(f, &s.Limit, 0, math.MaxInt64, "limit", "stop after N lines")
	f.BoolVar(&s.WithFile, "with-file", false, "put the name of its file before each line")
	f.BoolVar(&s.count, "count", false, "print only the number of lines")
	f.value("histogram", "WIDTH", "count the lines in each WIDTH of time, such as 5m or 1d", func(text string) error {
		var ok bool
		if s.bucket, ok = parseDuration(text); !ok || s.bucket == 0 || s.bucket%time.Second != 0 {
			return fmt.Errorf("%q is not a whole number of seconds such as 30s, 5m, 1h or 1d", text)
		}
		return nil
	})
	f.group("resources", func(f *flagSet) { processFlags(f, &s.resources) })
	return func(ctx context.Context, c *console, args []string) error {
		found, err := s.run(ctx, c, args)
		switch {
		case err != nil:
			return &exitError{exitSearchFailed, err}
		case found == 0:
			hintAtSyntax(c, args[1:])
			return &exitError{status: exitNoMatch}
		}
		return nil
	}
}

func (s *searching) run(ctx context.Context, c *console, args []string) (found int64, err error) {
	s.Period = s.period(s.zone)
	asks := len(args) > 1 || len(s.patterns)+len(s.lists) > 0
	switch {
	case len(args) == 0 || !asks && !s.all && s.Logs == nil && s.Period == nil && s.bucket == 0 && s.Order == logindex.AsIndexed:
		return 0, errors.New("write mrx search DIR WORD..., or mrx search DIR --all for every line")
	case asks && s.all:
		return 0, errors.New("--all gives every line; leave out either it or the words")
	case s.count && s.bucket != 0:
		return 0, errors.New("--count and --histogram each say what to print; give one")
	}
	if max(s.before, s.after, s.around) >= 0 {
		orAround := func(n int64) int64 {
			if n < 0 {
				return max(0, s.around)
			}
			return n
		}
		s.Neighbours = &logindex.Neighbours{Before: orAround(s.before), After: orAround(s.after)}
	}
	if err := s.readQuery(ctx, c.ArgumentMemory, args[1:]); err != nil {
		return 0, err
	}
	index, err := logindex.Open(logindex.Disk(args[0]))
	if err != nil && slices.ContainsFunc(args[1:], engine.IsIndex) {
		return 0, fmt.Errorf("%w; the index comes first, as in mrx search DIR WORD", err)
	}
	if err != nil {
		return 0, err
	}
	defer index.Close()
	globs := s.Logs.Check()
	if err := cmp.Or(globs.Add(ctx, index), globs.Err()); err != nil {
		return 0, err
	}
	hintAtPeriod(c, index, s.Period, s.zone)
	if s.bucket != 0 {
		return s.printHistogram(ctx, c, index)
	}
	var lines io.Writer
	if !s.count {
		lines, s.Terminal = c.Stdout, term.IsTerminal(int(os.Stdout.Fd()))
		s.Colour = s.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if found, err = index.Search(ctx, s.Search, lines); err == nil && s.count {
		err = c.print(fmt.Sprintln(found))
	}
	return found, err
}

// readQuery also shares the memory between the query and the rest.
func (s *searching) readQuery(ctx context.Context, arguments memory.Size, words []string) (err error) {
	s.Memory = s.resources.Memory
	if s.Memory != 0 {
		memory.LimitRuntime(s.Memory, false)
	} else {
		debug.SetGCPercent(400) // most searches then end before the first collection
	}
	size, count := arguments, len(words)
	for i, word := range words {
		switch {
		case word == "OR" || word == "AND" || word == "NOT":
		case i > 0 && (words[i-1] == "OR" || words[i-1] == "NOT"):
			size += logindex.TermMemory
		default:
			size += 3 * logindex.TermMemory // it is a clause of its own
		}
	}
	var terms []query.Term
	for _, name := range s.lists {
		err := eachListed(ctx, name, func(term query.Term) {
			size, count = size+logindex.TermMemory+memory.OfString(term.Text), count+1
			if s.Memory == 0 || needOf(size, 1) <= s.Memory {
				terms = append(terms, term)
			}
		})
		if err != nil {
			return fmt.Errorf("-f: %w", err)
		}
	}
	if s.Memory != 0 && needOf(size, 1) > s.Memory {
		return fmt.Errorf("a query of %d words needs --memory %dM", count, needOf(size, 1)/memory.MiB+1)
	}
	if s.Query, err = query.Parse(words); err != nil {
		return err
	}
	if len(s.lists) > 0 {
		s.Query.AddAnyOf(terms)
	}
	eachScan := logindex.ScanMemory + memory.Size(len(s.Query.Clauses))*logindex.TermMemory
	if len(s.patterns) > 0 {
		if err := s.Query.SetPattern(s.patterns...); err != nil {
			return fmt.Errorf("-E: %w", err)
		}
		shared, each := s.Query.Pattern.Memory()
		size, eachScan = size+shared, eachScan+each
	}
	s.divide(needOf(size, 0), eachScan)
	return nil
}

// needOf is the memory that a search takes with a query of some size and so many scans.
func needOf(query memory.Size, scans int) memory.Size {
	return logindex.BaseMemory + max(0, query-logindex.QueryMemory) + memory.Size(scans)*logindex.ScanMemory
}

// divide gives half of the free memory to scans, and a part of the rest to lines that wait for their turn.
func (s *searching) divide(taken, eachScan memory.Size) {
	// More than this would only wait for the one that writes.
	const maxUseful = 16
	threads := min(cmp.Or(s.resources.Threads, runtime.GOMAXPROCS(0)), maxUseful)
	s.Scans, s.SortMemory = 2*threads, 256*memory.MiB
	if threads == 1 {
		s.Scans = 1
	}
	if s.Memory != 0 {
		free := s.Memory - taken
		s.Scans, s.SortMemory = max(1, min(s.Scans, int(free/2/eachScan))), max(free/4, memory.MiB)
	}
}

// eachListed visits the words of a file, one a line. Blanks around them and empty lines are left out.
func eachListed(ctx context.Context, name string, visit func(query.Term)) error {
	files, err := storage.List([]string{name}, "", nil)
	if err != nil {
		return err
	}
	for _, file := range files {
		const window = 8 * memory.MiB
		text, err := split.Rules{}.OpenText(ctx, file, window)
		if err != nil {
			return err
		}
		lines := bufio.NewScanner(text)
		for number := 1; err == nil && lines.Scan(); number++ {
			if word := strings.Trim(strings.TrimPrefix(lines.Text(), "\ufeff"), " \t\r"); word != "" {
				var term query.Term
				if term, err = query.ParseTerm(word); err != nil {
					err = fmt.Errorf("line %d: %w", number, err)
				} else {
					visit(term)
				}
			}
		}
		if err := cmp.Or(err, lines.Err(), text.Close()); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

func (s *searching) printHistogram(ctx context.Context, c *console, index *logindex.Index) (found int64, err error) {
	zone, _ := timestamp.LoadZone(s.zone) // which has been checked
	buckets, untimed, err := index.Histogram(ctx, s.Search, s.bucket, cmp.Or(zone, time.UTC))
	if err != nil {
		return 0, err
	}
	buffer := bufio.NewWriter(c.Stdout)
	var out io.Writer = buffer
	finish := buffer.Flush
	const mostBars = 10_000
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && len(buckets) > 0 && len(buckets) <= mostBars {
		chart := encode.NewChartWriter(buffer, cmp.Or(width, 80), false)
		out, finish = chart, func() error { return cmp.Or(chart.Close(), buffer.Flush()) }
	}
	for _, b := range buckets {
		found += b.Count
		_, _ = fmt.Fprintf(out, "%s\t%d\n", b.Start.Format(time.RFC3339), b.Count) // finish reports a failure
	}
	if err := finish(); err != nil {
		return 0, err
	}
	if untimed > 0 {
		c.reportf("left out %s without a time", hint.Plural(untimed, "line"))
	}
	return found + untimed, nil
}
