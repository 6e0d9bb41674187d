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

// Index adds to the index in dir what is new in the logs that names stand for.
func (e *Engine) Index(ctx context.Context, dir logindex.Directory, names []string, dating logindex.Dating) (added logindex.Added, _ error) {
	if err := e.check(ctx); err != nil {
		return added, err
	}
	var files split.List // most have nothing new, and are never opened
	account := e.account.Fork()
	err := storage.Lister{Report: e.process.Report, Account: account}.Survey(names, func(file storage.File) error {
		return files.AddCharged(split.File{File: file}, account)
	})
	if err != nil {
		return added, err
	}
	if err := e.checkSideFiles(files); err != nil {
		return added, &UsageError{err}
	}
	budget := account.Divide(1)
	update, err := logindex.Begin(ctx, dir, files.Stored, logindex.Options{
		Budget: budget, Dating: dating, Report: e.process.Report,
		Unpack: unpack.Options{Encoding: e.Job.Reading.Encoding, AsIs: split.AsIs(e.Job.Reading)},
	})
	if err != nil {
		return added, task.NewFailure(err, budget.Explain).Err(0, 0)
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
