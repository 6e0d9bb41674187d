package engine

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"time"

	"mrx/internal/logindex"
	"mrx/internal/storage"
	"mrx/internal/watch/progress"
)

const (
	followPause = 500 * time.Millisecond
	// quietFailures is the rounds in a row that may fail, as they do when a log is rotated under them, before the user is told.
	quietFailures = 3
)

// Follow keeps the index in dir up to date until ctx ends. Each round is an update like any
// other, so a kill or a full disk loses nothing, and other writers can take the lock in between.
func Follow(ctx context.Context, process *Process, options Options, dir logindex.Directory, names []string, dating logindex.Dating, done func(logindex.Added)) error {
	f := &follower{process: process, options: options, names: names, seed: maphash.MakeSeed()}
	for failures := 0; ; {
		err := f.round(ctx, dir, dating, done)
		_, usage := errors.AsType[*UsageError](err)
		_, damage := errors.AsType[*logindex.DamageError](err)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			if failures >= quietFailures {
				process.Report("following again")
			}
			failures = 0
		case usage || damage:
			return err
		default:
			failures++
			// If no round has ever succeeded, the command is probably wrong, so give up.
			if failures == quietFailures && !f.started && !logindex.IsFull(err) && !errors.Is(err, logindex.ErrLocked) {
				return err
			}
			if failures == quietFailures {
				process.reportf("%v; nothing is lost while the logs are kept, and --follow goes on trying", err)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(followPause * time.Duration(1+min(failures/quietFailures, 3))):
		}
	}
}

type follower struct {
	process *Process
	options Options
	names   []string
	// started says that a round has succeeded, and indexed sums up the files as it found them.
	started bool
	indexed uint64
	seed    maphash.Seed
}

func (f *follower) round(ctx context.Context, dir logindex.Directory, dating logindex.Dating, done func(logindex.Added)) error {
	defer f.process.endJob()
	e := New(f.process, f.options)
	if err := e.check(ctx); err != nil {
		return err
	}
	logs, state, err := f.list(e)
	if err != nil || f.started && state == f.indexed {
		return err
	}
	added, err := e.update(ctx, dir, logs, dating)
	if err == nil {
		f.started, f.indexed, f.options.Watch.Progress = true, state, progress.Off
		done(added)
	}
	return err
}

// list returns the files as they are now, and a hash of their names, sizes and times.
func (f *follower) list(e *Engine) (logs logFiles, state uint64, err error) {
	logs.account = e.account.Fork()
	lister := storage.Lister{Account: logs.account}
	if !f.started {
		lister.Report = f.process.Report
	}
	var waiting []string
	note := func(file storage.File) {
		waiting = append(waiting, logindex.BeingRotated(file)...)
		state += maphash.Comparable(f.seed, file)
	}
	var named []string // the logs whose rotations no directory brings along
	for _, name := range f.names {
		info, err := os.Stat(name)
		isDir := err == nil && info.IsDir()
		found := false
		err = lister.Survey([]string{name}, func(file storage.File) error {
			found = true
			switch {
			case file.Stream:
				return &UsageError{fmt.Errorf("--follow needs files or directories, which %s is not", file.Name)}
			case !isDir && !file.Remote():
				named = append(named, file.Name)
			}
			note(file)
			return logs.add(file)
		})
		// A log that is being rotated is missing for a moment, or until its program writes again.
		if _, missing := os.Stat(name); err != nil && f.started && !found && missing != nil && !(storage.File{Name: name}).Remote() {
			named = append(named, name)
		} else if err != nil {
			return logs, 0, err
		}
	}
	if rotations := logindex.Rotations(named); len(rotations) > 0 {
		err = lister.Survey(rotations, func(file storage.File) error {
			note(file)
			logs.rotations = append(logs.rotations, file)
			return nil
		})
	}
	if err != nil || len(waiting) == 0 {
		return logs, state, err
	}
	slices.Sort(waiting)
	for _, name := range waiting {
		state += maphash.String(f.seed, name)
	}
	return logs.without(waiting), state, nil
}

// without takes names in order.
func (l *logFiles) without(names []string) logFiles {
	isNamed := func(file storage.File) bool {
		_, found := slices.BinarySearch(names, file.Name)
		return found
	}
	rest := logFiles{rotations: slices.DeleteFunc(l.rotations, isNamed), account: l.account}
	for _, file := range l.files.All() {
		if !isNamed(file.File) {
			rest.files.Add(file)
		}
	}
	return rest
}
