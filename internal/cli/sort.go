package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/split/detect"
)

func sortCommand() command {
	return command{
		name: "sort", summary: "sort records, or lines as GNU sort does", define: defineSort,
		help: `  mrx sort --by 'price desc' --memory 1G -o sorted.csv.zst huge.csv.gz
  mrx sort -t, -k2,2n -u data.txt

With --by, whole records are sorted in their format and the header stays on top.
A .csv or .tsv without --by is sorted by its records' bytes. Anything else, and
anything with -t or an ordering flag, is sorted as by LC_ALL=C sort.`,
	}
}

// orderingFlags are those of GNU sort that may also end a -k.
var orderingFlags = [][2]string{
	{"ignore-leading-blanks,b", "pass over blanks at the start of a key"},
	{"dictionary-order,d", "compare only blanks, letters and digits"},
	{"ignore-case,f", "fold lower case to upper"},
	{"general-numeric-sort,g", "compare as floating-point numbers"},
	{"human-numeric-sort,h", "compare sizes such as 2K and 1G"},
	{"ignore-nonprinting,i", "compare only printable characters"},
	{"month-sort,M", "compare month names"},
	{"numeric-sort,n", "compare as decimal numbers"},
	{"random-sort,R", "shuffle, but keep equal keys together"},
	{"reverse,r", "reverse the order"},
	{"version-sort,V", "compare version numbers within text"},
}

type sortOptions struct {
	jobFlags
	job.Sort
	merge bool
	check string // how -c reports

	randomSource, fileList string
}

func defineSort(f *flagSet) action {
	o := new(sortOptions)
	o.Job.Sort, f.gnu = &o.Sort, true
	f.texts(&o.By, "by", "'E [desc],...'", "sort by these expressions; equal keys keep their order")
	f.texts(&o.GNU.Keys, "key,k", "F[.C][OPTS][,F[.C][OPTS]]", "sort by this stretch of each line")
	f.value("field-separator,t", "CHAR", "what parts the fields of -k; by default blanks do", o.setTab)
	for _, flag := range orderingFlags {
		f.toggle(flag[0], flag[1], func() error {
			o.GNU.Flags += flag[0][len(flag[0])-1:]
			return nil
		})
	}
	var word string
	choiceFlag(f, &word, "sort", "as -g, -h, -M, -n, -R or -V", "general-numeric", "human-numeric", "month", "numeric", "random", "version")
	f.after("sort", func() error { return f.Set(word+"-sort", "true") })
	f.text(&o.randomSource, "random-source", "FILE", "take the order of -R from the first bytes of FILE")
	f.refuseTwo("random-source", &o.randomSource)
	f.BoolVarP(&o.GNU.Stable, "stable", "s", false, "keep the input order of lines with equal keys")
	f.BoolVarP(&o.GNU.Unique, "unique", "u", false, "keep the first of equal keys")
	f.BoolVarP(&o.GNU.ZeroEnded, "zero-terminated", "z", false, "lines end with NUL")
	f.BoolVarP(&o.merge, "merge", "m", false, "merge inputs that are sorted")
	choiceFlag(f, &o.check, "check,c", "only check the order; exit 1 on disorder", checkAloud, "quiet", "silent")
	f.Lookup("check").NoOptDefVal = checkAloud
	var aloud, quiet bool
	f.after("check", func() error {
		aloud, quiet = aloud || o.check == checkAloud, quiet || o.check != checkAloud
		if aloud && quiet {
			return errors.New("-c and -C contradict each other")
		}
		return nil
	})
	f.toggle("check-quietly,C", "the same without a message", func() error { return f.Set("check", "quiet") })
	f.value("buffer-size,S", "SIZE", "as --memory, in KiB unless it has a unit; less than 32M means 32M", o.setBufferSize)
	f.texts(&o.Tmp, "temporary-directory,T", "DIR", "as --tmp")
	countFlag(f, &o.Threads, 1, mostThreads, "parallel", "as --threads")
	f.text(&o.fileList, "files0-from", "FILE", "read the inputs' names from FILE, each ended by NUL")
	f.text(new(string), "compress-program", "PROGRAM", "has no effect; see --spill-codec")
	countFlag(f, new(int), 2, math.MaxInt, "batch-size", "has no effect")
	o.inputFlags(f)
	o.outputFlags(f)
	f.refuseTwo("output", &o.Output)
	o.resourceFlags(f, o.checkpointFlag)
	o.engineFlags(f)
	return o.run
}

// refuseTwo lets the flag that sets p be repeated only with the same value.
func (f *flagSet) refuseTwo(name string, p *string) {
	var first string
	f.after(name, func() error {
		first = cmp.Or(first, *p)
		if *p != first {
			return fmt.Errorf("it is given as both %s and %s", hint.Value(first), hint.Value(*p))
		}
		return nil
	})
}

func (o *sortOptions) setTab(text string) error {
	switch {
	case text == "":
		return errors.New("it is empty")
	case o.GNU.Tab != "" && o.GNU.Tab != text:
		return errors.New("there are two different separators")
	}
	o.GNU.Tab = text
	return nil
}

func (o *sortOptions) setBufferSize(text string) error {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		n, err := parseCount(percent, 0, math.MaxInt64)
		o.Memory = max(memory.Least, memory.NewGauge().Total()/100*memory.Size(min(n, 100)))
		return err
	}
	// From an exbibyte up, any size is more than there is.
	if count := strings.TrimRight(text, "EZYRQ"); len(count) == len(text)-1 {
		_, err := parseCount(count, 1, math.MaxInt64)
		o.Memory = max(memory.Least, memory.NewGauge().Total())
		return err
	}
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		text += "K"
	}
	err := o.Memory.Set(text)
	o.Memory = max(o.Memory, memory.Least)
	return err
}

func (o *sortOptions) run(ctx context.Context, c *console, args []string) (err error) {
	if o.fileList != "" {
		if len(args) > 0 {
			return usageErrorf("--files0-from names all the inputs, so leave out %s", hint.Value(args[0]))
		}
		if args, err = o.listedFiles(c); err != nil {
			return asUsage(err)
		}
	}
	if err := o.drawSalt(); err != nil {
		return asUsage(err)
	}
	gnu, reading := o.GNU, &o.Job.Reading
	// Lines, too, may be in another encoding.
	layout := *reading
	layout.Encoding = ""
	asLines := gnu.Keys != nil || gnu.Tab != "" || gnu.Flags != "" || gnu.ZeroEnded
	switch {
	case asLines && o.By != nil:
		return usageErrorf("--by does not go with -k, -t, -z or an ordering flag; for a reverse order, write --by 'E desc'")
	case asLines && layout != job.Reading{} && layout != job.Reading{Format: job.Text}:
		return usageErrorf("with -k, -t, -z or an ordering flag, every line is sorted as GNU sort would; to keep a header or read a format, use --by")
	case asLines:
		reading.AsIs = reading.Format == job.Text
		reading.Format, reading.ZeroEnded = job.Lines, gnu.ZeroEnded
	}
	asLines = asLines || o.By == nil && layout == job.Reading{} && !namesTable(args)
	switch {
	case o.check != "":
		return o.runCheck(ctx, c, args, asLines)
	// Tables that are sorted already come out of a sort as they would out of a merge.
	case o.merge && asLines:
		return o.runMerge(ctx, c, args)
	}
	return o.execute(ctx, c, args)
}

func (o *sortOptions) refuseBeyondLines(flag string) error {
	if w := o.Job.Writing; o.Peers.Count() > 0 || o.engineName == "hadoop" || w.Directory() || w.Format != "" || o.explain || o.Watch.Stats != "" || o.Checkpoint != "" {
		return fmt.Errorf("sort %s reads its input once, in this process; leave out peers, --engine, --parts, --partition-by, --to, --checkpoint, --explain and --stats", flag)
	}
	return nil
}

func namesTable(args []string) bool {
	return slices.ContainsFunc(args, func(name string) bool { return detect.FormatOfName(name).Delimited() })
}

// checkAloud is the value of --check that names the first line out of order.
const checkAloud = "diagnose-first"

// runCheck is sort -c, whose every failure has the status 2.
func (o *sortOptions) runCheck(ctx context.Context, c *console, args []string, asLines bool) error {
	if len(args) > 1 || o.Output != "" || o.Job.SkipBad > 0 {
		return usageErrorf("sort -c checks every record of one input, and writes nothing")
	}
	if err := errors.Join(o.refuseBeyondLines("-c"), o.resolveFlags()); err != nil {
		return asUsage(err)
	}
	disorder, err := o.start(c).CheckOrder(ctx, args, asLines)
	if err != nil || disorder == nil {
		return asUsage(err)
	}
	if o.check == checkAloud {
		c.reportf("%s:%d: disorder: %s", disorder.File, disorder.Line, disorder.Text)
	}
	return &exitError{status: exitFailed}
}

// runMerge is sort -m, which trusts the order of its inputs.
func (o *sortOptions) runMerge(ctx context.Context, c *console, args []string) error {
	if err := errors.Join(o.refuseBeyondLines("-m"), o.resolveFlags()); err != nil {
		return asUsage(err)
	}
	return o.start(c).Merge(ctx, args)
}
