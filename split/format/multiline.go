package format

import (
	"fmt"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

// multiline cuts records of several lines: each runs up to the next line that
// --record-start matches.
type multiline struct {
	end     lineEnd
	comment commentPrefix
	start   *pattern.Matcher
}

func newMultiline(layout job.Layout, reading job.Reading) (*multiline, error) {
	start, err := pattern.Compile(reading.RecordStart, pattern.TestOnly)
	if err != nil {
		return nil, fmt.Errorf("--record-start: %w", err)
	}
	return &multiline{end: lineEndOf(layout), comment: commentPrefix(reading.Comment), start: start.Matcher()}, nil
}

func (j *multiline) startsRecord(line string) bool {
	return !j.comment.starts(line) && j.start.Match(j.end.trim(line))
}

// nextStart returns the bounds of the first line from at on that starts a
// record. If there is none, both are len(text), or -1 when more may follow.
func (j *multiline) nextStart(text string, at int, edge Edge) (start, end int) {
	for {
		if end = j.end.next(text, at, edge); end < 0 {
			return -1, -1
		}
		if at == len(text) || j.startsRecord(text[at:end]) {
			return at, end
		}
		at = end
	}
}

func (j *multiline) Guess(data []byte, _ int64) int {
	text := word.String(data)
	at := j.end.next(text, 0, More)
	if at >= 0 {
		at, _ = j.nextStart(text, at, More)
	}
	return at
}

func (j *multiline) Whole(data []byte) int {
	text := word.String(data)
	for end := j.end.whole(text); end > 0; {
		start := strings.LastIndexByte(text[:end-1], j.end.newline) + 1
		if j.startsRecord(text[start:end]) {
			return start
		}
		end = start
	}
	return 0
}

// cut sets the bounds of the records that start before stop, and returns the
// end of the last. A comment that no record precedes stands alone.
func (j *multiline) cut(text string, stop, rows int, edge Edge, batch *column.Batch) (used int) {
	batch.Starts, batch.Ends = batch.Starts[:0], batch.Ends[:0]
	lineEnd := j.end.next(text, 0, edge)
	for used < stop && lineEnd >= 0 && len(batch.Starts) < rows {
		end := lineEnd
		if j.comment.starts(text[used:end]) {
			lineEnd = j.end.next(text, end, edge)
		} else if end, lineEnd = j.nextStart(text, end, edge); end < 0 {
			break
		}
		batch.Starts, batch.Ends = append(batch.Starts, uint32(used)), append(batch.Ends, uint32(end))
		used = end
	}
	return used
}
