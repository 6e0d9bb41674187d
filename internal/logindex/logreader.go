package logindex

import (
	"context"
	"errors"
	"io"
	"sync"
)

// Text is lines of an index as a stream. They are decoded from the first read on.
type Text struct {
	write   func(context.Context, io.Writer) error
	ctx     context.Context
	stop    context.CancelFunc
	r       *io.PipeReader
	w       *io.PipeWriter
	once    sync.Once
	writing sync.WaitGroup
}

func newText(ctx context.Context, write func(context.Context, io.Writer) error) *Text {
	p := &Text{write: write}
	p.ctx, p.stop = context.WithCancel(ctx)
	p.r, p.w = io.Pipe()
	return p
}

func (p *Text) Read(data []byte) (int, error) {
	p.once.Do(func() { p.writing.Go(func() { p.w.CloseWithError(p.write(p.ctx, p.w)) }) })
	return p.r.Read(data)
}

// ReadAt is never asked of a stream.
func (*Text) ReadAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }

// Close returns once the index is no longer read.
func (p *Text) Close() error {
	p.once.Do(func() {})
	p.stop()
	err := p.r.Close()
	p.writing.Wait()
	return err
}

// LogReader is the text of a Log: its header, and then its chosen lines.
// It can give up some or all of its work, for tasks to do as Excerpts.
type LogReader struct {
	*Text
	log *Log

	mu   sync.Mutex
	left []logBlock // not yet begun
	// divisible says that each block gives its lines by itself, and from where the header ends.
	divisible bool
	from      position
}

// Open returns the log's text. Nothing is done before it is read.
func (l *Log) Open(ctx context.Context, layoutOf LayoutFunc) *LogReader {
	t := &LogReader{log: l, left: l.blocks}
	t.Text = newText(ctx, func(ctx context.Context, w io.Writer) error {
		r := l.ix.newLogSearcher(ctx, l.search, &l.label, w)
		if err := r.beginLog(ctx, layoutOf); err != nil {
			return err
		}
		// An Excerpt has one segment, and a record must be followed through its whole log.
		apart := r.messages == nil && len(r.directives) == 0 && (r.walker == nil || l.places.inOneSegment(l.log))
		t.mu.Lock()
		t.divisible, t.from = apart && !l.places.long[l.log], r.request.from
		t.mu.Unlock()
		return r.writeBlocks(t.nextBlock)
	})
	return t
}

func (t *LogReader) nextBlock() (position, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.left) == 0 {
		return 0, false
	}
	at := t.left[0].at
	t.left = t.left[1:]
	return at, true
}

// Whole returns the text as one Excerpt, or nil if it cannot be one.
func (t *LogReader) Whole() (*Excerpt, error) {
	l := t.log
	if !l.places.inOneSegment(l.log) || l.places.long[l.log] {
		return nil, nil
	}
	x, err := l.excerpt(l.blocks, 0)
	x.Whole = true
	return x, err
}

// Divide ends the text early, at the end of a line, and returns the rest.
// That is empty if the text cannot be divided, or not yet.
func (t *LogReader) Divide() Rest {
	t.mu.Lock()
	defer t.mu.Unlock()
	rest := Rest{log: t.log, from: t.from}
	if t.divisible {
		rest.blocks, t.left = t.left, nil
	}
	return rest
}

// Rest is what a LogReader has left out.
type Rest struct {
	log    *Log
	blocks []logBlock
	from   position
}

// Size is a guess at the bytes of the lines that are left to search.
func (r *Rest) Size() int64 { return sizeOf(r.blocks) }

// Empty reports whether all has been cut off.
func (r *Rest) Empty() bool { return len(r.blocks) == 0 }

// Cut takes blocks of about size bytes from the front, and at least one.
func (r *Rest) Cut(size int64) (*Excerpt, error) {
	n, taken := 1, r.blocks[0].bytes
	for ; n < len(r.blocks) && taken < size && r.blocks[n].at.segment() == r.blocks[0].at.segment(); n++ {
		taken += r.blocks[n].bytes
	}
	front := r.blocks[:n]
	r.blocks = r.blocks[n:]
	return r.log.excerpt(front, r.from)
}
