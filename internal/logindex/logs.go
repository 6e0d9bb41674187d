package logindex

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/logindex/query"
	"mrx/internal/value/logline"
)

// A job reads an index one log at a time, since each log has its own format.

// Choice is the lines of an index that a job reads. The zero Choice is all of them.
type Choice struct {
	Words  []string // as mrx search takes them
	Period *Period
	Logs   Globs
}

func (c Choice) search() (s Search, err error) {
	s.Limit, s.Period = -1, c.Period
	s.Query, err = query.Parse(c.Words)
	return s, err
}

// Log is the chosen lines that were indexed of one log under one name.
type Log struct {
	label
	*chosen
	// blocks are those that may have a chosen line.
	blocks []logBlock
}

// chosen is what the Logs of one Choice share.
type chosen struct {
	Choice
	ix     *Index
	search Search
	places logPlaces
}

type logBlock struct {
	at    position
	bytes int64 // a guess at the log's share of it
}

// Name is that which the log's file had.
func (l *Log) Name() string { return l.name }

// Size is a guess at the bytes of the lines that have to be searched.
func (l *Log) Size() int64 { return sizeOf(l.blocks) }

func sizeOf(blocks []logBlock) (size int64) {
	for _, b := range blocks {
		size += b.bytes
	}
	return size
}

// Memory is what the Log takes.
func (l *Log) Memory() memory.Size {
	const fixed, eachBlock = 256, 16
	return fixed + memory.OfString(l.name) + eachBlock*memory.Size(cap(l.blocks))
}

// Logs returns the logs that may have a chosen line, in the order of their first such blocks.
// Each will be read with so many scans at a time, and with limit as its Search.Memory.
func (ix *Index) Logs(ctx context.Context, choice Choice, scans int, limit memory.Size) (logs []*Log, err error) {
	c := &chosen{Choice: choice, ix: ix}
	if c.search, err = choice.search(); err != nil {
		return nil, err
	}
	c.search.Scans, c.search.Memory = scans, limit
	byLabel, names := map[label]*Log{}, nameFilter{globs: choice.Logs}
	var reader blockReader
	defer reader.release()
	err = ix.eachCandidate(&request{query: c.search.Query, period: choice.Period}, func(b blockRef) error {
		reader.turnTo(b.segment, b.entry)
		if err := cmp.Or(context.Cause(ctx), checkLong(b.entry, limit)); err != nil {
			return err
		}
		if err := reader.readLabels(); err != nil {
			return err
		}
		for _, run := range reader.labels {
			if !names.chooses(run.name) {
				continue
			}
			log := byLabel[run.label]
			if log == nil {
				log = &Log{label: run.label, chosen: c}
				byLabel[run.label], logs = log, append(logs, log)
			}
			if n := len(log.blocks); n == 0 || log.blocks[n-1].at != b.at {
				log.blocks = append(log.blocks, logBlock{at: b.at})
			}
			log.blocks[len(log.blocks)-1].bytes += b.entry.bytes * int64(run.lines) / b.entry.lines
		}
		return nil
	})
	if err == nil && len(logs) > 0 {
		c.places, err = ix.placeLogs()
	}
	return logs, ix.explain(err)
}

// LayoutFunc says how a log will be read, given about layoutHead bytes of its front.
type LayoutFunc func(head []byte, whole bool) job.Layout

// layoutHead is what a LayoutFunc is shown of a log that has as much.
const layoutHead = 64 << 10

// newLogSearcher returns a searcher that writes the lines of one log which s finds.
func (ix *Index) newLogSearcher(ctx context.Context, s Search, log *label, w io.Writer) *searcher {
	r := ix.newSearcher(ctx, s)
	if s.choosesAll() {
		r.walker, r.request.query = nil, s.Query // no line needs the rest of its record
	}
	r.printer = newPrinter(w, &r.Search)
	r.request.text, r.request.log = r.walker == nil, log
	return r
}

func (s *Search) choosesAll() bool { return s.Query.All() && s.Period == nil }

// beginLog writes the log's header, found or not, and finds the other lines without which hits could not be read.
func (r *searcher) beginLog(ctx context.Context, layoutOf LayoutFunc) error {
	var layout job.Layout
	head, err := r.writeHeader(newWalker(ctx, r.ix, &r.Search), func(head []byte, whole bool) int {
		layout = layoutOf(head, whole)
		return int(layout.StartLines)
	})
	if err != nil || r.choosesAll() {
		return r.ix.explain(err)
	}
	if layout.Format == job.CRI {
		err = r.findMessages(ctx)
	}
	if err == nil && bytes.HasPrefix(bytes.TrimPrefix(head, []byte("\ufeff")), []byte("#")) && bytes.Contains(head, []byte(logline.FieldsDirective)) {
		err = r.findDirectives(ctx)
	}
	return r.ix.explain(err)
}

// writeBlocks searches the blocks that next gives.
func (r *searcher) writeBlocks(next func() (position, bool)) error {
	if r.messages != nil {
		defer r.messages.release()
	}
	r.blocks = func(visit func(blockRef) error) error {
		var p pager
		for at, ok := next(); ok; at, ok = next() {
			entry, err := p.entryAt(r.ix, at)
			if err == nil {
				err = visit(blockRef{segment: p.segment, entry: entry, at: at})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return r.run()
}

// writeHeader also keeps the search from finding its lines again.
func (r *searcher) writeHeader(w *walker, headerOf func(head []byte, whole bool) int) (head []byte, _ error) {
	defer w.release()
	var places []position
	at, ok := w.first(*r.request.log)
	for ; ok && len(head) < layoutHead; at, ok = w.step(at, forward) {
		text := w.line(at).text
		head = append(head, text[:min(len(text), layoutHead)]...)
		places = append(places, at)
	}
	if w.err != nil {
		return nil, w.err
	}
	for _, at := range places[:min(len(places), headerOf(head, !ok))] {
		w.err = cmp.Or(r.printer.line("", w.line(at).text, true), w.err)
		r.request.from = at + 1
	}
	return head, w.err
}

// findDirectives has the log's directives written among the hits, which could not be read without them.
func (r *searcher) findDirectives(ctx context.Context) error {
	s := Search{Limit: -1, Memory: r.Memory}
	s.Query.AddAnyOf([]query.Term{{Text: strings.ToLower(logline.FieldsDirective), OpenEnd: true}})
	finder := r.ix.newSearcher(ctx, s)
	finder.request.text, finder.request.log, finder.request.from = true, r.request.log, r.request.from
	finder.scanner.consume = func(sc *scan) error {
		for _, h := range sc.hits {
			if logline.W3CNames(word.String(h.text)) != nil {
				r.directives = append(r.directives, result{at: sc.result(h).at, text: bytes.Clone(h.text)})
			}
		}
		return nil
	}
	return finder.blocks(finder.scanner.start) // one scan at a time leaves none to finish
}

// writeDirectives writes those that come before a hit.
func (r *searcher) writeDirectives(hit position) {
	for ; len(r.directives) > 0 && r.directives[0].at <= hit; r.directives = r.directives[1:] {
		if d := r.directives[0]; d.at < hit {
			r.printer.put(d.text)
		}
	}
}
