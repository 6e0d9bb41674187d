package logindex

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/logindex/query"
	"mrx/internal/value/logline"
)

// A job reads an index one log at a time, since each log has its own format.

// Log is the lines that were indexed of one log under one name.
type Log struct {
	label
	// blocks are those of its blocks that a search must read.
	blocks []position
}

// Name is that which the log's file had.
func (l *Log) Name() string { return l.name }

// Logs returns the logs in which a search may find lines, in the order of their first such blocks.
func (ix *Index) Logs(ctx context.Context, s Search) (logs []*Log, err error) {
	byLabel := map[label]*Log{}
	var reader blockReader
	defer reader.release()
	err = ix.eachCandidate(&ix.newSearcher(ctx, s).request, func(b blockRef) error {
		if err := cmp.Or(context.Cause(ctx), checkLong(b.entry, s.Memory), reader.open(b.segment, b.entry)); err != nil {
			return err
		}
		if err := reader.readLabels(); err != nil {
			return err
		}
		for _, from := range reader.labels {
			log := byLabel[from]
			if log == nil {
				log = &Log{label: from}
				byLabel[from], logs = log, append(logs, log)
			}
			if n := len(log.blocks); n == 0 || log.blocks[n-1] != b.at {
				log.blocks = append(log.blocks, b.at)
			}
		}
		return nil
	})
	return logs, ix.explain(err)
}

// WriteLog writes the lines of one log that a search finds. Before them it writes the log's
// header, found or not. layoutOf is shown about headSize bytes, and says how the log will be read.
func (ix *Index) WriteLog(ctx context.Context, s Search, log *Log, headSize int, layoutOf func(head []byte, whole bool) job.Layout, w io.Writer) error {
	r := ix.newSearcher(ctx, s)
	r.printer = &printer{w: w, Search: &r.Search}
	r.request.text, r.request.log = r.walker == nil, &log.label
	var layout job.Layout
	head, err := r.writeHeader(newWalker(ctx, ix, &r.Search), headSize, func(head []byte, whole bool) int {
		layout = layoutOf(head, whole)
		return int(layout.StartLines)
	})
	if err == nil && layout.Format == job.CRI && (!s.Query.All() || s.Period != nil) {
		err = r.findMessages(ctx)
	}
	if r.messages != nil {
		defer r.messages.release()
	}
	if err == nil && bytes.HasPrefix(bytes.TrimPrefix(head, []byte("\ufeff")), []byte("#")) && bytes.Contains(head, []byte(logline.FieldsDirective)) {
		err = r.findDirectives(ctx)
	}
	if err != nil {
		return ix.explain(err)
	}
	r.blocks = func(visit func(blockRef) error) error {
		var p pager
		for _, at := range log.blocks {
			entry, err := p.entryAt(ix, at)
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
func (r *searcher) writeHeader(w *walker, headSize int, headerOf func(head []byte, whole bool) int) (head []byte, _ error) {
	defer w.release()
	var places []position
	at, ok := w.first(*r.request.log)
	for ; ok && len(head) < headSize; at, ok = w.step(at, forward) {
		text := w.line(at).text
		head = append(head, text[:min(len(text), headSize)]...)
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
	return finder.blocks(finder.scanner.start) // one scan at a time leaves none to drain
}

// writeDirectives writes those that come before a hit.
func (r *searcher) writeDirectives(hit position) {
	for ; len(r.directives) > 0 && r.directives[0].at <= hit; r.directives = r.directives[1:] {
		if d := r.directives[0]; d.at < hit {
			r.printer.put(d.text)
		}
	}
}
