package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
	"mrx/mapstage"
	"mrx/split"
)

func indexCommand() command {
	return command{
		name: "index", summary: "keep logs small, and ready for mrx search", define: defineIndex,
		help: `  mrx index -o logs.idx /var/log/nginx/
  mrx index -o logs.idx --year 2026 /var/log/syslog*
  mrx index --drop-before 2026-01-01 logs.idx
  mrx index --info logs.idx

The index holds the lines, so the logs may go. Run again, it adds only what is
new, through growth, rotation and compression.`,
	}
}

// indexing is the flags of mrx index.
type indexing struct {
	engine
	info, verify bool
	dropBefore   *linetime.Time
}

func defineIndex(f *flagSet) action {
	x := new(indexing)
	x.job.Index = new(job.Index)
	f.text(&x.output, "output,o", "DIR", "the index to make or add to")
	f.text(&x.job.Index.Time, "time", "E", "a line's time; by default the first that stands in it")
	f.BoolVar(&x.info, "info", false, "show the lines, time span, size and sources")
	f.BoolVar(&x.verify, "verify", false, "read and check every byte")
	timeFlag(f, &x.dropBefore, "drop-before", "free the lines before TIME; those without a time stay")
	// Of the input flags, these bear on times and leave every line in.
	var all engine
	input := newFlagSet("input")
	all.inputFlags(input)
	for _, name := range []string{"year", "format", "sep", "header", "no-header", "pattern"} {
		f.AddFlag(input.Lookup(name))
	}
	x.resourceFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		x.job.Year, x.job.Reading = all.job.Year, all.job.Reading
		x.job.Reading.EveryLine = true
		return x.act(ctx, c, args)
	}
}

func (x *indexing) act(ctx context.Context, c *console, args []string) error {
	tending := x.info || x.verify || x.dropBefore != nil
	if tending && x.output == "" && len(args) == 1 {
		x.output, args = args[0], nil
	}
	switch {
	case x.output == "" || x.output == "-":
		return usageErrorf("write mrx index -o DIR INPUT..., or name one index after --info, --verify or --drop-before TIME")
	case (storage.File{Name: x.output}).Remote():
		return usageErrorf("an index is a local directory, which %s is not", x.output)
	case x.peers.inputs != nil:
		return usageErrorf("--peer-input is not for mrx index, which must see a file to tell what is new in it; run mrx index on each peer")
	}
	dir := logindex.Disk(x.output)
	if !tending || len(args) > 0 {
		if err := x.update(ctx, c, dir, args); err != nil {
			return err
		}
	}
	if x.dropBefore != nil {
		dropped, err := logindex.DropBefore(ctx, dir, *x.dropBefore)
		if err != nil {
			return err
		}
		c.reportf("dropped %s", plural(dropped, "line"))
	}
	if x.info || x.verify {
		return x.inspect(ctx, c, dir)
	}
	return nil
}

func (x *indexing) update(ctx context.Context, c *console, dir logindex.Directory, args []string) error {
	if err := errors.Join(x.settleFlags(), x.peers.check([][]string{args})); err != nil {
		return asUsage(err)
	}
	x.job.Writing = job.Writing{} // the directory's name says nothing of formats
	limit := x.confine(c)
	if err := x.checkExpressions(); err != nil {
		return err
	}
	if err := x.checkScratch(); err != nil {
		return err
	}
	var files split.List // most have nothing new, and are never opened
	err := memory.Listing(func() error {
		return storage.Survey(args, "", c.report, func(file storage.File) {
			files.Add(split.File{File: file})
			memory.Foresee(indexMemory(file))
		})
	})
	if err != nil {
		return err
	}
	if err := x.checkSideFiles(files); err != nil {
		return asUsage(err)
	}
	others := x.others(c)
	others.Held += files.Memory()
	budget := memory.Divide(limit, others, 1)
	update, err := logindex.Begin(ctx, dir, files.Stored, budget)
	if err != nil {
		return mapstage.NewFailure(err, budget.Explain).Err(0, 0)
	}
	c.atEnd(update.Close)
	defer update.Close()
	x.held = update.Held()
	r, err := x.prepare(ctx, c, localFiles(update.Work()))
	if err != nil {
		return err
	}
	defer r.close()
	r.Output = onePart{update}
	var added logindex.Added
	if _, err = r.run(ctx, func() (err error) { added, err = update.Commit(); return err }); err == nil {
		x.reportTimes(c, added)
	}
	return err
}

// indexMemory is about what an update holds for a file that is new to it.
func indexMemory(file storage.File) memory.Size { return 600 + 3*memory.OfString(file.Name) }

func (x *indexing) reportTimes(c *console, added logindex.Added) {
	switch {
	case added.Unreadable > 0:
		c.reportf("could not read the time of %s, first in %s; it counts as none. "+
			"Give --year for times that have no year, or --time with their format", plural(added.Unreadable, "line"), added.FirstUnreadable)
	case x.job.Index.Time != "" && added.Lines > 0 && added.Untimed == added.Lines:
		c.reportf("--time %s gave no line a time", x.job.Index.Time)
	}
}

func (x *indexing) inspect(ctx context.Context, c *console, dir logindex.Directory) error {
	index, err := logindex.Open(dir)
	if err != nil {
		return err
	}
	defer index.Close()
	if x.verify {
		if err := index.Verify(ctx); err != nil {
			return err
		}
	}
	info, err := index.Info()
	if err != nil {
		return err
	}
	if !x.info {
		c.reportf("%s is intact: %s", x.output, plural(info.Lines, "line"))
		return nil
	}
	out := bufio.NewWriter(c.stdout)
	_, _ = out.WriteString(describeIndex(info)) // Flush reports a failure
	err = index.EachSource(func(source logindex.Source) {
		_, _ = fmt.Fprintf(out, "  %s  %s read\n", strings.ReplaceAll(escapeControls(source.Path), "\n", `\n`), plural(source.Lines, "line"))
	})
	return cmp.Or(err, out.Flush())
}

func describeIndex(info logindex.Info) string {
	var b strings.Builder
	fmt.Fprintf(&b, "lines     %d\n", info.Lines)
	if info.Untimed < info.Lines {
		fmt.Fprintf(&b, "time      %s to %s\n", info.First, info.Last)
	}
	if info.Untimed > 0 {
		fmt.Fprintf(&b, "no time   %s\n", plural(info.Untimed, "line"))
	}
	fmt.Fprintf(&b, "size      %d bytes, for %d bytes of lines\n", info.Size, info.Bytes)
	fmt.Fprintf(&b, "segments  %d\nsources   %d\n", info.Segments, info.Sources)
	return b.String()
}
