package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"

	"golang.org/x/term"

	"mrx/internal/base/memory"
	"mrx/internal/engine"
	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/query"
	"mrx/internal/value/timestamp"
)

// Like grep, search keeps status 1 for finding nothing.
const exitNoMatch, exitSearchFailed = 1, 2

func searchCommand() command {
	return command{
		name: "search", summary: "find lines in an index of logs", define: defineSearch,
		help: `  mrx search logs.idx timeout 198.18.0.7
  mrx search logs.idx 404 OR 410 NOT 'bot*' --since 2026-12-01
  mrx search logs.idx 500 | mrx run --format access --key path --reduce count

A word matches where grep -iwF finds it, and a line must have all the words.
NOT word, a OR b and prefix* work. The exit status is 1 if no line matches.`,
	}
}

// searching is the flags of mrx search.
type searching struct {
	logindex.Search
	all, count   bool
	since, until moment
	zone         string
	resources    engine.Resources
}

// moment is a flag's time as it was written, since --zone may follow it. It is empty if not given.
type moment string

func timeFlag(f *flagSet, p *moment, name, usage string) {
	f.value(name, "TIME", usage, func(text string) error {
		if _, err := timestamp.Parse(text, timestamp.Calendar{}); err != nil {
			return fmt.Errorf("%q is not a time such as 2026-03-01 or 2026-03-01T12:00:00+01:00", text)
		}
		*p = moment(text)
		return nil
	})
}

// in returns a moment that was given. It has been checked, as has the zone.
func (m moment) in(zone string) linetime.Time {
	seconds, _ := timestamp.Parse(string(m), job.Job{Zone: zone}.Calendar())
	return linetime.Clamp(seconds)
}

func defineSearch(f *flagSet) action {
	s := &searching{Search: logindex.Search{Limit: job.NoLimit}}
	f.BoolVar(&s.all, "all", false, "every line, in place of a query")
	f.BoolVar(&s.count, "count", false, "print only the number of lines")
	countFlag(f, &s.Limit, 0, math.MaxInt64, "limit", "stop after N lines")
	f.BoolVar(&s.WithFile, "with-file", false, "put the name of its file before each line")
	timeFlag(f, &s.since, "since", "only lines from TIME on")
	timeFlag(f, &s.until, "until", "only lines before TIME")
	zoneFlag(f, &s.zone)
	f.group("resources", func(f *flagSet) { processFlags(f, &s.resources) })
	return func(ctx context.Context, c *console, args []string) error {
		found, err := s.run(ctx, c, args)
		switch {
		case err != nil:
			return &exitError{exitSearchFailed, err}
		case found == 0:
			return &exitError{status: exitNoMatch}
		}
		return nil
	}
}

func (s *searching) run(ctx context.Context, c *console, args []string) (found int64, err error) {
	s.settlePeriod()
	switch {
	case len(args) == 0 || len(args) == 1 && !s.all && s.Period == nil:
		return 0, errors.New("write mrx search DIR WORD..., or mrx search DIR --all for every line")
	case len(args) > 1 && s.all:
		return 0, errors.New("--all gives every line; leave out either it or the words")
	}
	if err := s.divide(c.ArgumentMemory, len(args)-1); err != nil {
		return 0, err
	}
	if s.Query, err = query.Parse(args[1:]); err != nil {
		return 0, err
	}
	index, err := logindex.Open(logindex.Disk(args[0]))
	if err != nil {
		return 0, err
	}
	defer index.Close()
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

func (s *searching) settlePeriod() {
	if s.since == "" && s.until == "" {
		return
	}
	s.Period = &logindex.Period{Since: linetime.Earliest, Until: linetime.Latest}
	if s.since != "" {
		s.Period.Since = s.since.in(s.zone)
	}
	if s.until != "" {
		s.Period.Until = s.until.in(s.zone)
	}
}

// divide shares the memory between the words of the query and the threads.
func (s *searching) divide(arguments memory.Size, words int) error {
	// More than this would only wait for the one that writes.
	const mostUseful = 16
	if s.Threads = min(runtime.GOMAXPROCS(0), mostUseful); s.resources.Threads != 0 {
		s.Threads = min(s.resources.Threads, mostUseful)
	}
	if s.resources.Memory == 0 {
		return nil
	}
	s.Memory = s.resources.Memory
	memory.LimitRuntime(s.Memory, false)
	need := func(threads int) memory.Size {
		query := arguments + memory.Size(threads*words)*logindex.WordMemory
		return logindex.BaseMemory + memory.Size(threads)*logindex.ThreadMemory + max(0, query-logindex.QueryMemory)
	}
	for ; need(s.Threads) > s.Memory; s.Threads-- {
		if s.Threads == 1 {
			return fmt.Errorf("a query of %d words needs --memory %dM", words, need(1)/memory.MiB+1)
		}
	}
	return nil
}
