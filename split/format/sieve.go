package format

import (
	"slices"
	"strings"

	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

const (
	// A sieve gives up once more than one byte in sparseness is in a line that may match.
	sparseness = 12
	// sieveRest is the number of batches after which it tries again.
	sieveRest = 32
)

// sieve cuts only the lines that may hold a pattern, which spares finding the ends of the others.
type sieve struct {
	pattern *pattern.Pattern
	rest    int
	// unseen lists the columns in which no record has had a value yet. The job
	// reports those that never have, so nothing is passed over until then.
	unseen []int
}

// newSieve returns nil unless the scanner takes each line for a good record.
func (s *lineScanner) newSieve(request Request) *sieve {
	checks := func(f filler) bool {
		fields, isText := f.(*textFields)
		return !isText || fields.most > 0
	}
	if request.Wanted == nil || s.joiner != nil || s.skipBlank || s.comment != "" || slices.ContainsFunc(s.fillers, checks) {
		return nil
	}
	return &sieve{pattern: request.Wanted, rest: 1, unseen: columnsOfKind(s.fields, column.Position)}
}

// note takes a batch of lines that were all cut.
func (v *sieve) note(batch *column.Batch) {
	if batch.Len == 0 {
		return
	}
	v.rest = max(0, v.rest-1)
	v.unseen = slices.DeleteFunc(v.unseen, func(i int) bool { return batch.Columns[i].HasValue() })
}

// cut sets the bounds of some of the whole lines of text, and returns where it has come to, or 0.
func (v *sieve) cut(text string, end lineEnd, rows int, batch *column.Batch) (used int) {
	if v.rest > 0 || len(v.unseen) > 0 {
		return 0
	}
	text = text[:end.whole(text)]
	batch.Starts, batch.Ends = batch.Starts[:0], batch.Ends[:0]
	for taken := 0; len(batch.Starts) < rows && v.rest == 0; {
		start := used + v.pattern.NextLine(text[used:], end.newline)
		if start == len(text) {
			return start
		}
		used = start + strings.IndexByte(text[start:], end.newline) + 1
		batch.Starts, batch.Ends = append(batch.Starts, uint32(start)), append(batch.Ends, uint32(used))
		if taken += used - start; taken > len(text)/sparseness {
			v.rest = sieveRest
		}
	}
	return used
}
