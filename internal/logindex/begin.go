package logindex

import (
	"context"
	"iter"
	"os"
	"slices"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
)

// Options are what an update needs beside its files.
type Options struct {
	Budget memory.Budget
	Dating Dating
	Unpack unpack.Options
	// Report is told of the members of zip archives that are passed over.
	Report func(string)
	// Rotations are what the files have been rotated to. They are read only if their logs were being indexed.
	Rotations []storage.File
	// Thorough says that the update is not one of many a second, so that it has time to compare large files in full.
	Thorough bool
}

// Begin locks the index in dir, which it makes if need be, and finds what is
// new in files. The Update must be closed.
func Begin(ctx context.Context, dir Directory, files iter.Seq[storage.File], options Options) (*Update, error) {
	a, count := &account{Budget: options.Budget}, 0
	for file := range files {
		name := nameMemory(len(file.Name) + len(file.Version))
		a.held, a.pending, count = a.held+fileMemory+name, a.pending+originMemory+name, count+1
	}
	c, err := beginChange(dir, true, options.Budget.Total-a.held)
	if err != nil {
		return nil, err
	}
	u := &Update{
		change: c, comparer: comparer{ctx: ctx, account: a, unpack: options.Unpack, thorough: options.Thorough},
		started: time.Now(), yearFixes: map[uint64]*yearFix{}, inherited: linetime.None,
	}
	err = c.rewriteEach(ctx, func(s segmentRef) bool { return s.version < Version })
	if err == nil {
		err = u.trace(files, count, options)
		c.room = roomWithin(options.Budget.Total - a.held)
	}
	if err != nil {
		u.Close()
		return nil, err
	}
	return u, nil
}

func (u *Update) trace(listed iter.Seq[storage.File], count int, options Options) (err error) {
	t := tracer{comparer: u.comparer, started: u.started}
	if t.cwd, err = os.Getwd(); err != nil {
		return err
	}
	t.account.pending += memory.Size(count) * nameMemory(len(t.cwd))
	if u.unpublished {
		err = t.account.hold(0)
	} else {
		t.origins, err = readOrigins(u.dir, &u.manifest, t.account)
	}
	if err != nil {
		return err
	}
	t.account.pending = 0
	files := slices.AppendSeq(make([]storage.File, 0, count), t.withRotations(listed, options.Rotations))
	sources := matchInodes(files, t.origins)
	files, unzipped, err := t.unzip(files, sources, options.Report)
	if err != nil {
		return err
	} else if unzipped {
		sources = matchInodes(files, t.origins)
	}
	if sources, err = t.leaveOutTwins(sources, &u.added.Twins); err != nil {
		return err
	}
	if err := t.trace(sources); err != nil {
		return err
	}
	for i := range sources {
		s := &sources[i]
		u.settleDating(s, options.Dating)
		if s.more && u.manifest.isTailGone(s.origin.tail) {
			tail := s.origin.tail
			if err := t.passDroppedTail(s); err != nil {
				return err
			} else if s.origin.tail == 0 {
				u.manifest.noteTailGone(tail)
			}
		}
	}
	if year := options.Dating.Year; year != 0 && options.Dating.Time == "" {
		if err := t.followRotations(sources, year); err != nil {
			return err
		}
	}
	u.origins, u.sources = t.origins, slices.DeleteFunc(sources, func(s source) bool { return !s.more })
	return u.listWork(files[:len(u.sources)])
}

// listWork says what the tasks are to read. It moves the sources' files to the front of their list.
func (u *Update) listWork(front []storage.File) error {
	u.work, u.logs.Entries, u.holes = front, make([]job.LogEntry, 0, len(u.sources)), map[*source][]hole{}
	for i := range u.sources {
		s := &u.sources[i]
		front[i], s.file = *s.file, &front[i]
		s.file.Skip = s.next
		holes, head, err := u.comparer.findHoles(s)
		if err != nil {
			return err
		}
		if len(holes) > 0 {
			u.holes[s] = holes
		}
		u.logs.Add(u.logOf(s, head))
	}
	u.logs.Sort()
	var held memory.Size
	for _, log := range u.logs.Shared {
		held += sharedLogMemory + memory.Size(len(log.Head))
	}
	if len(u.holes) > 0 {
		u.work = nil
		for i := range u.sources {
			s := &u.sources[i]
			u.work = append(u.work, s.pieces(u.holes[s])...)
			u.passHole(s)
		}
		held += memory.Size(cap(u.work)) * fileMemory
	}
	return u.comparer.account.hold(held)
}
