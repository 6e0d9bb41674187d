package cli

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/base/memory"
	"mrx/internal/engine"
	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/logindex"
	"mrx/internal/storage"
)

func indexCommand() command {
	return command{
		name: "index", summary: "keep logs small, and ready for mrx search", define: defineIndex,
		help: `  mrx index -o logs.idx /var/log/nginx/
  mrx index -o logs.idx --zone Europe/Paris /var/log/syslog*
  mrx index -o logs.idx --follow --record-start '^\d{4}-' /var/log/app/
  mrx index --drop-before 30d logs.idx
  mrx index --info logs.idx

The index holds the lines, so the logs may go. Run again, it adds only what is
new, through growth, rotation and compression.`,
	}
}

// indexing is the flags of mrx index.
type indexing struct {
	jobFlags
	info, verify, follow bool
	recordStart          string
	dropBefore           timeArg
}

func defineIndex(f *flagSet) action {
	x := new(indexing)
	x.Job.Index = new(job.Index)
	f.path(&x.Output, "output,o", "DIR", "the index to make or add to")
	f.text(&x.Job.Index.Time, "time", "E", "a line's time; by default its stamp")
	f.value("record-start", "RE", "a line that RE does not match belongs to the one before, as in a stack trace", func(source string) error {
		const longest = 4096
		x.recordStart = source
		if source == "" || len(source) > longest {
			return fmt.Errorf("write a regular expression of up to %d bytes", longest)
		}
		_, err := pattern.Compile(source, pattern.TestOnly)
		return err
	})
	f.BoolVar(&x.follow, "follow", false, "go on adding what the logs gain, until stopped")
	f.BoolVar(&x.info, "info", false, "show the lines, time span, size and sources")
	f.BoolVar(&x.verify, "verify", false, "read and check every byte")
	timeFlag(f, &x.dropBefore, "drop-before", "free the lines before TIME; those without a time stay")
	// Of the input flags, these bear on times and leave every line in.
	var all jobFlags
	input := newFlagSet("input")
	all.inputFlags(input)
	for _, name := range []string{"year", "zone", "encoding", "format", "sep", "header", "no-header", "pattern"} {
		f.AddFlag(input.Lookup(name))
	}
	x.resourceFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		x.Job.Year, x.Job.Zone, x.Job.Reading = all.Job.Year, all.Job.Zone, all.Job.Reading
		x.Job.Reading.EveryLine = true
		return x.act(ctx, c, args)
	}
}

func (x *indexing) act(ctx context.Context, c *console, args []string) error {
	maintains := x.info || x.verify || x.dropBefore != ""
	if maintains && x.Output == "" && len(args) == 1 {
		x.Output, args = args[0], nil
	}
	switch {
	case x.Output == "" || x.Output == "-":
		return usageErrorf("write mrx index -o DIR INPUT..., or name one index after --info, --verify or --drop-before TIME")
	case (storage.File{Name: x.Output}).Remote():
		return usageErrorf("an index is a local directory, which %s is not", x.Output)
	case x.follow && (maintains || len(args) == 0):
		return usageErrorf("write mrx index --follow -o DIR INPUT..., with files or directories; --drop-before and --info can run beside it")
	case x.Peers.Inputs != nil:
		return usageErrorf("--peer-input is not for mrx index, which must see a file to tell what is new in it; run mrx index on each peer")
	}
	if err := x.dropBefore.refuseMonths(); err != nil {
		return err
	}
	dir := logindex.Disk(x.Output)
	if !maintains || len(args) > 0 {
		if err := x.update(ctx, c, dir, args); err != nil {
			return err
		}
	}
	if x.dropBefore != "" {
		dropped, err := x.drop(ctx, dir)
		if err != nil {
			return err
		}
		c.reportf("dropped %s", hint.Plural(dropped.Lines, "line"))
		if dropped.Doubted > 0 {
			c.reportf("kept %s with an earlier time that may be wrong; a later TIME frees them", hint.Plural(dropped.Doubted, "line"))
		}
	}
	if x.info || x.verify {
		return x.inspect(ctx, c, dir)
	}
	return nil
}

// drop waits a while for the lock, which --follow holds now and then.
func (x *indexing) drop(ctx context.Context, dir logindex.Directory) (logindex.Dropped, error) {
	const pause, tries = 50 * time.Millisecond, 100
	limit := cmp.Or(x.Memory, 128*memory.MiB)
	if x.Memory != 0 {
		memory.LimitRuntime(limit, false)
	}
	for try := 1; ; try++ {
		dropped, err := logindex.DropBefore(ctx, dir, x.dropBefore.in(x.Job.Zone), limit)
		if !errors.Is(err, logindex.ErrLocked) || try == tries || ctx.Err() != nil {
			return dropped, err
		}
		time.Sleep(pause)
	}
}

func (x *indexing) update(ctx context.Context, c *console, dir logindex.Directory, args []string) error {
	if err := errors.Join(x.resolveFlags(), checkPeers(x.Peers, [][]string{args})); err != nil {
		return asUsage(err)
	}
	x.Job.Writing = job.Writing{} // the directory's name says nothing of formats
	if x.follow {
		return engine.Follow(ctx, c.Process, x.Options, dir, args, x.dating(), x.reportOnce(c))
	}
	added, err := x.start(c).Index(ctx, dir, args, x.dating())
	if err == nil {
		x.reportAdded(c.reportf, added)
	}
	return err
}

func (x *indexing) dating() logindex.Dating {
	dating, r := logindex.Dating{Zone: x.Job.Zone, Year: x.Job.Year, RecordStart: x.recordStart}, x.Job.Reading
	if x.Job.Index.Time != "" {
		// It is only ever compared, and an expression may be longer than the index has room for.
		dating.Time = fmt.Sprintf("%x", sha256.Sum224(fmt.Appendf(nil, "%q %q %q %d %q", x.Job.Index.Time, r.Format, r.Sep, r.Header, r.Pattern)))[:16]
	}
	return dating
}

// reportOnce is reportAdded for one update after another. It makes each kind of remark once.
func (x *indexing) reportOnce(c *console) func(logindex.Added) {
	made := map[string]bool{}
	return func(added logindex.Added) {
		x.reportAdded(func(format string, args ...any) {
			if !made[format] {
				c.reportf(format, args...)
			}
			made[format] = true
		}, added)
	}
}

func (x *indexing) reportAdded(reportf func(format string, args ...any), added logindex.Added) {
	if added.Unjoined.Count > 0 {
		reportf("--record-start matches none of the first lines of %s, whose lines stay apart", listLogs(added.Unjoined))
	}
	if added.Twins.Count > 0 {
		reportf("passed over %s: the same log lies beside it, unpacked", listLogs(added.Twins))
	}
	if added.Redated.Count > 0 {
		reportf("dated %s anew", listLogs(added.Redated))
	}
	if added.NotRedated.Count > 0 {
		reportf("the lines that an earlier mrx indexed of %s keep their times; dating them anew needs a --memory of 32 bytes for each", listLogs(added.NotRedated))
	}
	if added.Yearless.Count > 0 {
		years := strconv.Itoa(added.FirstYear)
		if added.LastYear > added.FirstYear {
			years += " to " + strconv.Itoa(added.LastYear)
		}
		reportf("the times in %s have no year; took %s from the modification time, and --year gives another", listLogs(added.Yearless), years)
	}
	if added.Local.Count > 0 {
		reportf("the times in %s were read as UTC, but match this machine's local time; run again with its --zone, or --since and --drop-before will be hours off", listLogs(added.Local))
	}
	if added.Unreadable > 0 {
		reportf("could not read the time of %s in %s; give --time with its format, or --zone for a name such as CST",
			hint.Plural(added.Unreadable, "line"), listLogs(added.UnreadableIn))
	}
	switch {
	case added.Untimed.Count == 0:
	case x.Job.Index.Time != "":
		reportf("--time %s gave no line a time in %s", x.Job.Index.Time, listLogs(added.Untimed))
	default:
		reportf("found no time in %s; --since, --until and --drop-before pass over such lines, and --time says where it stands", listLogs(added.Untimed))
	}
}

func listLogs(logs logindex.Names) string {
	names := slices.Clone(logs.First)
	if at := slices.Index(names, storage.Stdin); at >= 0 {
		names[at] = "standard input"
	}
	list := strings.Join(names, ", ")
	if more := logs.Count - int64(len(names)); more > 0 {
		list += " and " + hint.Plural(more, "other")
	}
	return list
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
		c.reportf("%s is intact: %s", x.Output, hint.Plural(info.Lines, "line"))
		return nil
	}
	out := bufio.NewWriter(c.Stdout)
	_, _ = out.WriteString(describeIndex(info)) // Flush reports a failure
	err = index.EachSource(func(source logindex.Source) {
		_, _ = fmt.Fprintf(out, "  %s  %s read\n", strings.ReplaceAll(escapeControls(source.Path), "\n", `\n`), hint.Plural(source.Lines, "line"))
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
		fmt.Fprintf(&b, "no time   %s\n", hint.Plural(info.Untimed, "line"))
	}
	fmt.Fprintf(&b, "size      %d bytes, for %d bytes of lines\n", info.Size, info.Bytes)
	fmt.Fprintf(&b, "segments  %d\nsources   %d\n", info.Segments, info.Sources)
	return b.String()
}
