package format

import (
	"slices"

	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

const (
	// A prefilter gives up once more than one byte in sparseness is in a line that may match.
	sparseness = 12
	// backOffBatches is the number of batches after which it tries again.
	backOffBatches = 32
)

// prefilter cuts only the lines that may hold a pattern, which spares finding the ends of the others.
type prefilter struct {
	pattern *pattern.Pattern
	backOff int // the batches that are yet to be cut in full
	// unseen lists the columns in which no record has had a value yet. The job
	// reports those that never have, so nothing is passed over until then.
	unseen []int
}

// newPrefilter returns nil unless the scanner takes each line for a good record.
func (s *lineScanner) newPrefilter(request Request) *prefilter {
	checks := func(f filler) bool {
		fields, isText := f.(*textFields)
		return !isText || fields.most > 0
	}
	if request.Wanted == nil || s.multiline != nil || s.skipBlank || s.comment != "" || slices.ContainsFunc(s.fillers, checks) {
		return nil
	}
	return &prefilter{pattern: request.Wanted, backOff: 1, unseen: columnsOfKind(s.fields, column.Position)}
}

// note takes a batch of lines that were all cut.
func (p *prefilter) note(batch *column.Batch) {
	if batch.Len == 0 {
		return
	}
	p.backOff = max(0, p.backOff-1)
	p.unseen = slices.DeleteFunc(p.unseen, func(i int) bool { return batch.Columns[i].HasValue() })
}

// cut sets the bounds of some of the whole lines of text, and returns where it has come to, or 0.
func (p *prefilter) cut(text string, end lineEnd, rows int, batch *column.Batch) (used int) {
	if p.backOff > 0 || len(p.unseen) > 0 {
		return 0
	}
	batch.Starts, batch.Ends = batch.Starts[:0], batch.Ends[:0]
	for taken := 0; len(batch.Starts) < rows && p.backOff == 0; {
		start := used + p.pattern.NextLine(text[used:], end.newline)
		used = end.next(text, start, More)
		if used < 0 {
			return end.whole(text) // only now, when the search has brought its end into the cache
		}
		batch.Starts, batch.Ends = append(batch.Starts, uint32(start)), append(batch.Ends, uint32(used))
		if taken += used - start; taken > len(text)/sparseness {
			p.backOff = backOffBatches
		}
	}
	return used
}
