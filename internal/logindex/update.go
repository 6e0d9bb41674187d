package logindex

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
	"mrx/internal/storage"
	"mrx/internal/storage/frames"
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

	frames    frames.Reader
	keys      []words.Key // of the block that is being received
	inherited linetime.Time
	failure   error
	added     Added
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
		u.failure = u.frames.Feed(p, u.receive)
	}
	if u.failure != nil {
		return 0, u.failure
	}
	return len(p), nil
}

func (u *Update) receive(kind byte, content []byte) error {
	d := decoderOf(content)
	switch kind {
	case frames.Data:
		return u.builder.data(content)
	case keysFrame:
		for u.keys = u.keys[:0]; len(content) >= 4; content = content[4:] {
			u.keys = append(u.keys, words.Key(binary.LittleEndian.Uint32(content)))
		}
		return nil
	case stretchFrame:
		var s stretch
		d.stretch(&s)
		if d.end() == nil {
			return u.receiveStretch(s)
		}
	case entryFrame:
		var entry blockEntry
		var inheritors int64
		d.entry(&entry, Version)
		d.count(&inheritors)
		if d.end() == nil && u.added.Lines > 0 {
			return u.receiveEntry(entry, inheritors)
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
	from.next += s.size
	if s.inherits {
		u.inherited = o.time
	}
	u.manifest.noteTailGone(o.tail)
	o.tail = 0
	u.endAtHole(from, &s)
	u.checkYears(from, s)
	o.advance(s)
	if s.tail && s.lines > 0 {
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

func (u *Update) receiveEntry(entry blockEntry, inheritors int64) error {
	if inheritors > 0 {
		entry.inherited = u.inherited
		entry.add(spanAt(u.inherited, inheritors))
	}
	if entry.tail != 0 {
		entry.tail = u.sources[u.current].origin.tail
	}
	return u.builder.entry(entry, u.keys)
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
	if stored.lines != u.added.Lines || u.frames.Inside() {
		return Added{}, errStream
	}
	if err := u.checkSources(); err != nil {
		return Added{}, err
	}
	if len(u.sources) > 0 {
		u.endSource()
	}
	u.origins = slices.DeleteFunc(u.origins, func(o *origin) bool { return o.lineCount() == 0 })
	if !u.unpublished && stored.lines == 0 && encodeOrigins(io.Discard, u.origins) == u.manifest.originsExtent {
		// The change that wrote this version may have died before it synced.
		return u.added, u.dir.Sync()
	}
	if err := u.publishSegments(segments); err != nil {
		return Added{}, err
	}
	return u.added, nil
}

func (u *Update) publishSegments(segments []segmentRef) (err error) {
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
	if err := u.writeOrigins(u.origins); err != nil {
		return err
	}
	return u.writeManifest()
}

// Close unlocks the index. Without a Commit, it leaves the directory as it was.
func (u *Update) Close() {
	u.busy.Lock()
	defer u.busy.Unlock()
	u.failure = os.ErrClosed
	u.end()
}
