package cli

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"mrx/internal/job"
)

func runCommand() command {
	return command{
		name: "run", summary: "filter, group and reduce records", define: defineRun,
		help: `  mrx run --map 'field(3)' --reduce max trades.csv
  mrx run --key symbol --reduce 'days = count, swing = max(high - low)' stocks.csv
  mrx run --key path --where 'status >= 500' --reduce 'n = count' --order 'n desc' --limit 10 logs/
  mrx run --key user --reduce 'n = count' then --where 'n > 100' events.jsonl
  mrx run --join companies.csv --on symbol --key sector --reduce 'sum(volume)' stocks.csv
  mrx run --map '*, range = high - low' --drop volume stocks.csv
  mrx run --key symbol --sort-values date --map 'symbol, date, close - lag(close)' stocks.csv
  mrx run --map-cmd ./map.py --reduce-cmd ./sum.py --file map.py --file sum.py books/

Reads files, directories, globs, hdfs:// and s3://, or standard input. The word
"then" starts a further stage, which reads the columns of the one before.
See also: mrx help expressions, mrx help reducers, mrx help windows,
mrx help formats.`,
	}
}

// builtInJobs are the values of --job.
var builtInJobs = map[string]struct{ key, reduce string }{
	"wordcount":      {"words(line())", "count"},
	"uniq":           {"line()", "count"},
	"inverted-index": {"words(line())", "set(file())"},
}

func defineRun(f *flagSet) action {
	e := new(jobFlags)
	j := &e.Job
	addStep := func() { j.Steps = append(j.Steps, job.Step{PerKey: job.NoLimit, Limit: job.NoLimit}) }
	step := func() *job.Step { return &j.Steps[len(j.Steps)-1] }
	addStep()
	f.keyword = func(word string) bool {
		if word == "then" {
			addStep()
		}
		return word == "then"
	}
	limit := func(name, usage string, field func() *int64) {
		f.value(name, "N", usage, func(text string) (err error) {
			*field(), err = parseCount(text, 0, math.MaxInt64)
			return err
		})
	}
	join := func() *job.Join {
		if step().Join == nil {
			step().Join = &job.Join{How: job.Inner}
		}
		return step().Join
	}
	joined := map[int]string{} // by step
	f.value("join", "FILE", "first pair each record with the rows of FILE that have its --on key", func(text string) error {
		if _, twice := joined[len(j.Steps)-1]; twice {
			return errors.New("a stage takes one; put `then` before the next")
		}
		join()
		joined[len(j.Steps)-1] = text
		return nil
	})
	joinFlags(f, join)
	f.list(func() *[]string { return &step().Where }, "where", "E", "keep the records for which E is true")
	f.value("sample", "N", "keep N records at random, of each --key; the same ones every time", func(text string) (err error) {
		step().Sample, err = parseCount(text, 1, math.MaxInt64)
		return err
	})
	f.value("seed", "S", "a whole number that makes --sample keep other records", func(text string) error {
		seed, err := parseCount(text, 0, math.MaxInt64)
		step().Seed = uint64(seed)
		return err
	})
	f.list(func() *[]string { return &step().Key }, "key", "E,...", "group by these; without it there is one group")
	f.list(func() *[]string { return &step().Map }, "map", "E,...", "the values and windows; * is every column; without it, the record as it was read")
	f.list(func() *[]string { return &step().Reduce }, "reduce", "R,...", "as in 'max(price), n = count'; a bare reducer takes the --map value")
	f.list(func() *[]string { return &step().SortValues }, "sort-values", "'E [desc],...'", "the order inside a group; by default that of the input")
	limit("per-key", "without --reduce, keep each group's first N", func() *int64 { return &step().PerKey })
	f.list(func() *[]string { return &step().Order }, "order", "'COLUMN [desc],...'", "order the result; by default by key; \"input\" by first appearance")
	f.list(func() *[]string { return &step().Drop }, "drop", "NAME,...", "leave these columns out of the result")
	f.list(func() *[]string { return &step().Rename }, "rename", "'NEW = OLD,...'", "rename columns of the result")
	limit("limit", "keep the first N rows of the result", func() *int64 { return &step().Limit })
	f.list(func() *[]string { return &step().Counters }, "counter", "'NAME = E'", "count the input records for which E is true")

	program := func(name, usage string, field func() *string) {
		f.value(name, "COMMAND", usage, func(text string) error {
			if *field() != "" || strings.TrimSpace(text) == "" {
				return errors.New("a stage takes one such command, which is not empty")
			}
			*field() = text
			return nil
		})
	}
	program("map-cmd", "a shell command that reads a split's records, and writes lines of key TAB value", func() *string { return &step().MapCmd })
	program("combine-cmd", "one that shortens such lines, sorted by key, any number of times", func() *string { return &step().CombineCmd })
	program("reduce-cmd", "one that reads all of a part's lines, sorted by key", func() *string { return &step().ReduceCmd })
	var files []string
	f.texts(&files, "file", "PATH", "put this file or directory where the commands run, on peers too")

	var builtIn string
	choiceFlag(f, &builtIn, "job", "a built-in job", "wordcount", "uniq", "inverted-index")
	f.after("job", func() error {
		step().Key, step().Reduce = append(step().Key, builtInJobs[builtIn].key), append(step().Reduce, builtInJobs[builtIn].reduce)
		return nil
	})
	e.inputFlags(f)
	e.outputFlags(f)
	e.resourceFlags(f, e.checkpointFlag)
	e.engineFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		if files != nil && !j.RunsCommands() {
			return usageErrorf("--file ships a file for --map-cmd, --combine-cmd or --reduce-cmd; name an input without a flag")
		}
		e.Ship = nameFiles(files, j.Steps)
		inputs, err := joinInputs(j.Steps, args, joined)
		if err != nil {
			return err
		}
		e.joinFiles = len(joined)
		return e.execute(ctx, c, inputs...)
	}
}

// nameFiles ships each path under its base name, and also as it stands if a command says it so.
func nameFiles(paths []string, steps []job.Step) (files []job.File) {
	for _, path := range paths {
		files = append(files, job.File{Name: filepath.Base(path), Path: path})
		name := filepath.Clean(path)
		says := func(s job.Step) bool { return strings.Contains(s.MapCmd+" "+s.CombineCmd+" "+s.ReduceCmd, name) }
		if filepath.IsLocal(name) && slices.ContainsFunc(steps, says) {
			files = append(files, job.File{Name: name, Path: path})
		}
	}
	return files
}
