package cluster

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"mrx/internal/plan"
	"mrx/spill"
)

// cut is a place in the order of all a stage's records: before the given key in
// the given map task and those after it, and past that key in earlier ones. So a
// sort can split a hot key, and a task that is run again fills the same ranges.
// The zero cut is the start of the first range and the end of the last.
type cut struct {
	key  string
	task int
}

func (c cut) keyIn(task int) string {
	if task < c.task {
		return c.key + "\x00"
	}
	return c.key
}

func (c cut) compare(d cut) int {
	return cmp.Or(strings.Compare(c.key, d.key), c.task-d.task)
}

// keyRange starts at a cut, ends at another and holds about so many bytes.
type keyRange struct {
	cut
	to    cut
	bytes int64
	part  int
}

// cutRanges divides the records of tasks into at most count ranges of like
// size, and among the given number of parts, which may be 0.
func cutRanges(stage *plan.Stage, tasks []*taskState, total int64, count, parts int) iter.Seq[keyRange] {
	if stage.Hashed() {
		return cutAtParts(max(parts, 1), total)
	}
	var samples []keyRange
	var sampled int64
	for i, t := range tasks {
		for _, sample := range t.samples {
			samples = append(samples, keyRange{cut: allowedCut(stage, cut{sample.Key, i}), bytes: sample.Bytes})
			sampled += sample.Bytes
		}
		t.samples = nil
	}
	slices.SortFunc(samples, func(a, b keyRange) int { return a.compare(b.cut) })

	ranges := []keyRange{{}}
	var before int64
	reached := 0 // the number of the ideal range that the last of ranges starts
	for _, sample := range samples {
		last := &ranges[len(ranges)-1]
		before += sample.bytes
		last.bytes += int64(float64(sample.bytes) * float64(total) / float64(sampled))
		at := min(int(float64(before)/float64(sampled+1)*float64(count)), count-1)
		if at > reached && sample.key != "" && sample.cut != last.cut {
			last.to = sample.cut
			ranges, reached = append(ranges, keyRange{cut: sample.cut, part: at * parts / count}), at
		}
	}
	return slices.Values(ranges)
}

// allowedCut moves a cut back so that it parts no records that must meet.
func allowedCut(stage *plan.Stage, c cut) cut {
	switch {
	case stage.WholeParts():
		return cut{}
	case stage.Grouped():
		if n := stage.GroupLen(c.key); n >= 0 {
			c.key = c.key[:n]
		}
		c.task = 0
	case stage.Unique:
		c.task = 0
	}
	return c
}

// cutAtParts gives each hashed part a range.
func cutAtParts(parts int, total int64) iter.Seq[keyRange] {
	return func(yield func(keyRange) bool) {
		for part := range parts {
			keys := partKeys(part, parts)
			if !yield(keyRange{cut{key: keys.From}, cut{key: keys.To}, total / int64(parts), part}) {
				return
			}
		}
	}
}

// partKeys returns the keys of a hashed part, whose number leads them.
func partKeys(part, parts int) spill.Range {
	start := func(part int) string {
		if part == 0 || part == parts {
			return ""
		}
		return string(binary.BigEndian.AppendUint32(nil, uint32(part)))
	}
	return spill.Range{From: start(part), To: start(part + 1)}
}
