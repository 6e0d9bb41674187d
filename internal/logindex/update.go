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
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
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

	frames    streamReader
	inherited linetime.Time
	failure   error
	added     Added
}

// Added is what an update did.
type Added struct {
	Lines, Untimed int64
	// Unreadable counts the lines whose time could not be read.
	Unreadable int64
	// FirstUnreadable is the first input that has such a line.
	FirstUnreadable string
}

// Begin locks the index in dir, which it makes if need be, and finds what is
// new in files, within a budget. The Update must be closed.
func Begin(ctx context.Context, dir Directory, files iter.Seq[storage.File], budget memory.Budget) (*Update, error) {
	a, count := &account{Budget: budget}, 0
	for file := range files {
		name := nameMemory(len(file.Name) + len(file.Version))
		a.held, a.ifAllNew, count = a.held+fileMemory+name, a.ifAllNew+originMemory+name, count+1
	}
	c, err := beginChange(dir, true)
	if err != nil {
		return nil, err
	}
	u := &Update{change: c, comparer: comparer{ctx: ctx, account: a}, inherited: linetime.None}
	if err := u.trace(files, count); err != nil {
		u.Close()
		return nil, err
	}
	return u, nil
}

func (u *Update) trace(listed iter.Seq[storage.File], count int) (err error) {
	t := tracer{comparer: u.comparer, started: time.Now()}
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
	sources, err := t.trace(files)
	for i := 0; i < len(sources) && err == nil; i++ {
		if s := &sources[i]; s.more && u.manifest.isStruck(s.origin.tail) {
			tail := s.origin.tail
			if err = t.passDroppedTail(s); s.origin.tail == 0 {
				u.manifest.strike(tail)
			}
		}
	}
	u.origins, u.sources = t.origins, slices.DeleteFunc(sources, func(s source) bool { return !s.more })
	u.work = files[:len(u.sources)]
	for i := range u.sources {
		s := &u.sources[i]
		u.work[i], s.file = *s.file, &u.work[i]
		s.file.Skip = s.next
	}
	return err
}

// Work returns the files that have something new, with Skip set to what has not.
func (u *Update) Work() []storage.File { return u.work }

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
	u.current += ahead
	from := &u.sources[u.current]
	if s.offset != from.next || s.offset != from.origin.whole.size {
		return errChanged(from.file)
	}
	o := from.origin
	if from.next += s.sum.size; s.inherits {
		u.inherited = o.time
	}
	u.manifest.strike(o.tail)
	o.tail = 0
	if o.advance(s); s.tail {
		o.tail = u.number()
	}
	if u.added.Unreadable == 0 && s.unreadable > 0 {
		u.added.FirstUnreadable = from.file.Name
	}
	u.added.Lines += s.lines
	u.added.Unreadable += s.unreadable
	return nil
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
	u.origins = slices.DeleteFunc(u.origins, func(o *origin) bool { return o.lineCount() == 0 })
	if x, _ := encodeOrigins(io.Discard, u.origins); !u.unborn && stored.lines == 0 && x == u.manifest.originsExtent {
		// The change that wrote this version may have died before it synced.
		return Added{}, u.dir.Sync()
	}
	u.manifest.segments = append(u.manifest.segments, segments...)
	if err := u.mergeNewest(u.comparer.ctx); err != nil {
		return Added{}, err
	}
	if err := u.writeOrigins(); err != nil {
		return Added{}, err
	}
	u.added.Untimed = stored.untimed
	return u.added, u.writeManifest()
}

func (u *Update) writeOrigins() error {
	u.manifest.origins = u.number()
	f, err := u.create(fileName(u.manifest.origins, originsSuffix))
	if err != nil {
		return err
	}
	u.manifest.originsExtent, _ = encodeOrigins(f.buffer, u.origins) // finish reports a failure
	return f.finish()
}

// Close unlocks the index. Without a Commit, it leaves the directory as it was.
func (u *Update) Close() {
	u.busy.Lock()
	defer u.busy.Unlock()
	u.failure = os.ErrClosed
	u.end()
}
