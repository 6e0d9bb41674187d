package engine

import (
	"context"

	"mrx/internal/base/memory"
	"mrx/internal/logindex"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
	"mrx/internal/task"
	"mrx/split"
)

// logFiles is the input of an update. Most files have nothing new, and are never opened.
type logFiles struct {
	files     split.List
	rotations []storage.File // see logindex.Options
	account   *memory.Account
	thorough  bool // see logindex.Options
}

func (l *logFiles) add(file storage.File) error {
	return l.files.AddCharged(split.File{File: file}, l.account)
}

// Index adds to the index in dir what is new in the logs that names stand for.
func (e *Engine) Index(ctx context.Context, dir logindex.Directory, names []string, dating logindex.Dating) (logindex.Added, error) {
	if err := e.check(ctx); err != nil {
		return logindex.Added{}, err
	}
	logs := logFiles{account: e.account.Fork(), thorough: true}
	if err := (storage.Lister{Report: e.process.Report, Account: logs.account}).Survey(names, logs.add); err != nil {
		return logindex.Added{}, err
	}
	return e.update(ctx, dir, logs, dating)
}

func (e *Engine) update(ctx context.Context, dir logindex.Directory, logs logFiles, dating logindex.Dating) (added logindex.Added, _ error) {
	if err := e.checkSideFiles(logs.files); err != nil {
		return added, &UsageError{err}
	}
	budget := logs.account.Divide(1)
	update, err := logindex.Begin(ctx, dir, logs.files.Stored, logindex.Options{
		Budget: budget, Dating: dating, Report: e.process.Report, Rotations: logs.rotations, Thorough: logs.thorough,
		Unpack: unpack.Options{Encoding: e.Job.Reading.Encoding, AsIs: split.AsIs(e.Job.Reading)},
	})
	if err != nil {
		return added, task.Explain(err, budget)
	}
	e.process.atEnd(update.Close)
	defer update.Close()
	e.account.Reserve(memory.Reserved{Held: update.Held()})
	e.Job.Index.Logs = update.Logs()
	tasks, err := e.prepare(ctx, []split.List{listOf(update.Work())}, e.own.Memory)
	if err != nil {
		return added, err
	}
	defer tasks.close()
	commit := func() (err error) {
		added, err = update.Commit()
		return err
	}
	err = e.execute(ctx, tasks, results{output: onePart{update}, commit: commit})
	return added, err
}
