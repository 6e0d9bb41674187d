package format

import (
	"fmt"
	"strings"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

// linesAtOnce is how many line ends one search finds.
const linesAtOnce = 128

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

func (j *multiline) Guess(data []byte, _ int64) int {
	text := word.String(data)
	for at := j.end.next(text, 0, More); at >= 0; {
		end := j.end.next(text, at, More)
		if end >= 0 && j.startsRecord(text[at:end]) {
			return at
		}
		at = end
	}
	return -1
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
	add := func(end int) (goOn bool) {
		batch.Starts, batch.Ends = append(batch.Starts, uint32(used)), append(batch.Ends, uint32(end))
		used = end
		return used < stop && len(batch.Starts) < rows
	}
	var ends [linesAtOnce + simd.Slack]uint32
	for at := 0; used < stop; {
		n := simd.LineEnds(ends[:], word.Bytes(text[at:max(at, stop)]), j.end.newline)
		if n == 0 {
			end := j.end.next(text, at, edge)
			if end == at {
				add(end) // the input has ended
			}
			if end <= at {
				break
			}
			ends[0], n = uint32(end-at), 1
		}
		from := at
		for _, end := range ends[:n] {
			line := text[at : from+int(end)]
			if at > used && j.startsRecord(line) && !add(at) {
				return used
			}
			if at == used && j.comment.starts(line) && !add(at+len(line)) {
				return used
			}
			at += len(line)
		}
	}
	return used
}
