package logindex

import (
	"context"
	"io"
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
)

// Update adds lines to an index. Its Write takes the streams of the packers
// that read its Work, joined in input order.
type Update struct {
	*change
	// busy lets Close come from another goroutine, as it does on a signal.
	busy     sync.Mutex
	comparer comparer
	origins  []*origin
	// sources are those that have something new, and current is the one being read.
	sources []source
	current int
	work    []storage.File
	reading reading
	logs    job.Logs
	// holes are those that are left out of the work, and not yet passed.
	holes   map[*source][]hole
	started time.Time

	redating  redating
	yearFixes map[uint64]*yearFix // by the number of the log

	frames    streamReader
	inherited linetime.Time
	failure   error
	added     Added
}

// Options are what an update needs beside its files.
type Options struct {
	Budget memory.Budget
	Dating Dating
	Unpack unpack.Options
	// Report is told of the members of zip archives that are passed over.
	Report func(string)
}

// Begin locks the index in dir, which it makes if need be, and finds what is
// new in files. The Update must be closed.
func Begin(ctx context.Context, dir Directory, files iter.Seq[storage.File], options Options) (*Update, error) {
	a, count := &account{Budget: options.Budget}, 0
	for file := range files {
		name := nameMemory(len(file.Name) + len(file.Version))
		a.held, a.ifAllNew, count = a.held+fileMemory+name, a.ifAllNew+originMemory+name, count+1
	}
	c, err := beginChange(dir, true)
	if err != nil {
		return nil, err
	}
	u := &Update{
		change: c, comparer: comparer{ctx: ctx, account: a, unpack: options.Unpack},
		started: time.Now(), yearFixes: map[uint64]*yearFix{}, inherited: linetime.None,
	}
	if err := u.trace(files, count, options); err != nil {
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
	t.account.ifAllNew += memory.Size(count) * nameMemory(len(t.cwd))
	if u.unborn {
		err = t.account.hold(0)
	} else {
		t.origins, err = readOrigins(u.dir, &u.manifest, t.account)
	}
	if err != nil {
		return err
	}
	t.account.ifAllNew = 0
	files := slices.AppendSeq(make([]storage.File, 0, count), listed)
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
		if u.settleDating(s, options.Dating); s.more && u.manifest.isStruck(s.origin.tail) {
			tail := s.origin.tail
			if err := t.passDroppedTail(s); err != nil {
				return err
			} else if s.origin.tail == 0 {
				u.manifest.strike(tail)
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

// Work returns the files that have something new, with Skip set to what has not.
// One with long holes comes once for each stretch between them.
func (u *Update) Work() []storage.File { return u.work }

// Logs returns what the tasks must know of the Work.
func (u *Update) Logs() job.Logs { return u.logs }

// Held is the memory that the Update takes beside that of the tasks.
func (u *Update) Held() memory.Size { return u.comparer.account.total() }

func (u *Update) Write(p []byte) (int, error) {
	u.busy.Lock()
	defer u.busy.Unlock()
	if u.failure == nil {
		u.failure = u.frames.feed(p, u.receive)
	}
	if u.failure != nil {
		return 0, u.failure
	}
	return len(p), nil
}

func (u *Update) receive(kind byte, content []byte) error {
	d := decoder{rest: content}
	switch kind {
	case dataFrame:
		return u.builder.data(content)
	case pageFrame:
		return u.builder.page(content)
	case endFrame:
		return u.builder.endRun()
	case stretchFrame:
		if s := d.stretch(); d.end() == nil {
			return u.receiveStretch(s)
		}
	case entryFrame:
		if entry, heirs := d.entry(), d.count(); d.end() == nil && u.added.Lines > 0 {
			return u.receiveEntry(entry, heirs)
		}
	}
	return errStream
}

func (u *Update) receiveStretch(s stretch) error {
	ahead := slices.IndexFunc(u.sources[u.current:], func(from source) bool { return from.file.Name == s.source })
	if ahead < 0 {
		return errStream
	}
	if ahead > 0 {
		u.endSource()
	}
	u.current += ahead
	from := &u.sources[u.current]
	if s.offset != from.next || s.offset != from.origin.whole.size {
		return errChanged(from.file)
	}
	o := from.origin
	if from.next += s.size; s.inherits {
		u.inherited = o.time
	}
	u.manifest.strike(o.tail)
	o.tail = 0
	u.endAtHole(from, &s)
	u.checkYears(from, s)
	if o.advance(s); s.tail && s.lines > 0 {
		o.tail = u.number()
	}
	u.passHole(from)
	u.reading.add(s)
	u.added.Lines += s.lines
	u.added.Unreadable += s.unreadable
	return nil
}

func (u *Update) endSource() {
	u.added.noteTimes(u.reading, &u.sources[u.current])
	u.reading = reading{}
}

func (u *Update) receiveEntry(entry blockEntry, heirs int64) error {
	if heirs > 0 {
		entry.inherited = u.inherited
		entry.add(spanAt(u.inherited, heirs))
	}
	if entry.tail != 0 {
		entry.tail = u.sources[u.current].origin.tail
	}
	return u.builder.entry(entry)
}

// Commit publishes the new version. When it returns nil, that is on the disk.
func (u *Update) Commit() (Added, error) {
	u.busy.Lock()
	defer u.busy.Unlock()
	if u.failure != nil {
		return Added{}, u.failure
	}
	segments, err := u.builder.finish()
	if err != nil {
		return Added{}, err
	}
	var stored span
	for _, s := range segments {
		stored.add(s.span)
	}
	if stored.lines != u.added.Lines || len(u.frames.held) > 0 {
		return Added{}, errStream
	}
	if err := u.checkSources(); err != nil {
		return Added{}, err
	}
	if len(u.sources) > 0 {
		u.endSource()
	}
	u.origins = slices.DeleteFunc(u.origins, func(o *origin) bool { return o.lineCount() == 0 })
	if x, _ := encodeOrigins(io.Discard, u.eachOrigin); !u.unborn && stored.lines == 0 && x == u.manifest.originsExtent {
		// The change that wrote this version may have died before it synced.
		return u.added, u.dir.Sync()
	}
	if err := u.publish(segments); err != nil {
		return Added{}, err
	}
	return u.added, nil
}

func (u *Update) publish(segments []segmentRef) (err error) {
	ctx := u.comparer.ctx
	segments, _, err = u.editSegments(ctx, segments, edit{keep: u.fixYears}, func(segmentRef) bool { return len(u.yearFixes) > 0 })
	if err != nil {
		return err
	}
	if err := u.removeRedated(); err != nil {
		return err
	}
	u.manifest.segments = append(u.manifest.segments, segments...)
	if err := u.mergeNewest(ctx); err != nil {
		return err
	}
	if err := u.writeOrigins(u.eachOrigin); err != nil {
		return err
	}
	return u.writeManifest()
}

func (u *Update) eachOrigin(visit func(*origin)) error {
	for _, o := range u.origins {
		visit(o)
	}
	return nil
}

// Close unlocks the index. Without a Commit, it leaves the directory as it was.
func (u *Update) Close() {
	u.busy.Lock()
	defer u.busy.Unlock()
	u.failure = os.ErrClosed
	u.end()
}
