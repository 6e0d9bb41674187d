package cli

import (
	"context"
	"slices"

	"mrx/internal/job"
	"mrx/internal/storage"
)

func joinCommand() command {
	return command{
		name: "join", summary: "pair the rows of two inputs by a key", define: defineJoin,
		help: `  mrx join --on id orders.csv customers.csv
  mrx join --on customer --right-on id --how left orders.csv.gz customers/

The inputs may be of any size and in any order. Rows come out in key order: the
left columns, then the right ones less the key. An empty key matches nothing.`,
	}
}

func defineJoin(f *flagSet) action {
	e, j := new(jobFlags), &job.Join{How: job.Inner}
	e.Job.Join = j
	joinFlags(f, func() *job.Join { return j })
	e.inputFlags(f)
	e.outputFlags(f)
	e.resourceFlags(f, e.checkpointFlag)
	e.engineFlags(f)
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) != 2 || j.On[0] == nil && j.AsOf == "" {
			return usageErrorf("write mrx join --on KEY LEFT RIGHT; a side of many files is a directory or a quoted glob")
		}
		if err := completeJoin(j, args[:1], args[1:]); err != nil {
			return err
		}
		return e.execute(ctx, c, args[:1], args[1:])
	}
}

// joinFlags declares how the join that current returns pairs its rows.
func joinFlags(f *flagSet, current func() *job.Join) {
	f.list(func() *[]string { return &current().On[0] }, "on", "E,...", "the join's key")
	f.list(func() *[]string { return &current().On[1] }, "right-on", "E,...", "the key of the right side, if it is called otherwise")
	var how job.JoinKind
	choiceFlag(f, &how, "how", "which rows without a partner to keep; semi and anti keep the left rows with one, and without",
		job.Inner, job.Left, job.Full, job.Semi, job.Anti)
	f.after("how", func() error {
		current().How = how
		return nil
	})
	f.value("as-of", "E", "pair each left row with the last right one whose E is the greatest not above its own", func(text string) error {
		current().AsOf = text
		return nil
	})
	f.value("right-as-of", "E", "the E of the right side, if it is called otherwise", func(text string) error {
		current().RightAsOf = text
		return nil
	})
}

// completeJoin completes a join. others are the names of the inputs before its right side.
func completeJoin(j *job.Join, others, right []string) error {
	if slices.Contains(right, storage.Stdin) && slices.Contains(others, storage.Stdin) {
		return usageErrorf("only one side of a join can be standard input")
	}
	if j.On[1] == nil {
		j.On[1] = j.On[0]
	}
	return nil
}

// joinInputs returns the inputs of mrx run: its own, and then the file that --join names for each step that has one.
func joinInputs(steps []job.Step, own []string, files map[int]string) ([][]string, error) {
	inputs, before := [][]string{own}, slices.Clone(own)
	if len(own) == 0 {
		before = []string{storage.Stdin}
	}
	for i, step := range steps {
		file, named := files[i]
		switch {
		case step.Join == nil:
			continue
		case !named:
			return nil, usageErrorf("--on, --right-on, --how and --as-of belong to a join; write --join FILE --on KEY in the same stage")
		case step.Join.On[0] == nil && step.Join.AsOf == "":
			return nil, usageErrorf("--join needs a key; write --join FILE --on KEY")
		}
		if err := completeJoin(step.Join, before, []string{file}); err != nil {
			return nil, err
		}
		inputs, before = append(inputs, []string{file}), append(before, file)
	}
	return inputs, nil
}
