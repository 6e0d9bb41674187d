package task

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strings"

	"mrx/internal/plan"
	"mrx/spill"
)

// Cut is a place in the order of all a stage's records: by key, and then by the
// map task that made them. So a sort can divide a hot key among ranges, and a task
// that is run again fills the same ranges. The zero Cut is the start of the first
// range and the end of the last.
type Cut struct {
	Key  string
	Task int
}

// KeyIn returns the first key of a map task that lies at or after the cut.
func (c Cut) KeyIn(task int) string {
	if task < c.Task {
		return c.Key + "\x00"
	}
	return c.Key
}

func (c Cut) compare(d Cut) int { return cmp.Or(strings.Compare(c.Key, d.Key), c.Task-d.Task) }

// Sample is a record that stands for so many bytes of others.
type Sample struct {
	Cut
	Bytes int64
}

// Range is the records of one reduce task.
type Range struct {
	From, To Cut
	Bytes    int64 // an estimate
	Part     int   // of the output
	// Empty marks a range without records, whose part still needs a task. Such ranges come last.
	Empty bool
}

// FindRange returns the index of the range that holds a record.
func FindRange(ranges []Range, record Cut) int {
	return sort.Search(len(ranges), func(i int) bool { return ranges[i].Empty || ranges[i].From.compare(record) > 0 }) - 1
}

// CutRanges divides a stage's total bytes into at most count ranges of like size,
// and spreads those over the parts. It reorders samples. There may be very many
// parts, so their ranges are made as they are needed.
func CutRanges(stage *plan.Stage, samples []Sample, total int64, count, parts int) iter.Seq[Range] {
	parts = max(parts, 1)
	switch {
	case stage.Hashed():
		return rangeForEach(parts, func(part int) Range {
			keys := PartKeys(part, parts)
			return Range{From: Cut{Key: keys.From}, To: Cut{Key: keys.To}, Bytes: total / int64(parts)}
		})
	case stage.TaskPerPart():
		ranges := evenRanges(stage, samples, total, parts, parts)
		return rangeForEach(parts, func(part int) Range {
			if part < len(ranges) {
				return ranges[part]
			}
			return Range{Empty: true}
		})
	}
	return slices.Values(evenRanges(stage, samples, total, count, parts))
}

func rangeForEach(parts int, rangeOf func(part int) Range) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for part := range parts {
			r := rangeOf(part)
			r.Part = part
			if !yield(r) {
				return
			}
		}
	}
}

func evenRanges(stage *plan.Stage, samples []Sample, total int64, count, parts int) []Range {
	var sampled, before int64
	for i, sample := range samples {
		samples[i].Cut = allowedCut(stage, sample.Cut)
		sampled += sample.Bytes
	}
	slices.SortFunc(samples, func(a, b Sample) int { return a.compare(b.Cut) })

	ranges := []Range{{}}
	reached := 0 // the number of the ideal range that the last of ranges starts
	for _, sample := range samples {
		last := &ranges[len(ranges)-1]
		before += sample.Bytes
		last.Bytes += int64(float64(sample.Bytes) * float64(total) / float64(sampled))
		at := min(int(float64(before)/float64(sampled+1)*float64(count)), count-1)
		if at > reached && sample.Key != "" && sample.Cut != last.From {
			last.To = sample.Cut
			ranges, reached = append(ranges, Range{From: sample.Cut, Part: at * parts / count}), at
		}
	}
	return ranges
}

// allowedCut moves a cut back so that it parts no records that must meet.
func allowedCut(stage *plan.Stage, c Cut) Cut {
	switch {
	case stage.WholeParts():
		return Cut{}
	case stage.Grouped():
		if n := stage.GroupLen(c.Key); n >= 0 {
			c.Key = c.Key[:n]
		}
		c.Task = 0
	case stage.Unique:
		c.Task = 0
	}
	return c
}

// PartKeys returns the keys of a hashed part, whose number leads them.
func PartKeys(part, parts int) spill.Range {
	start := func(part int) string {
		if part == 0 || part == parts {
			return ""
		}
		return string(binary.BigEndian.AppendUint32(nil, uint32(part)))
	}
	return spill.Range{From: start(part), To: start(part + 1)}
}

// PartAt is the part that gets the rows of a stage that only maps, for a task
// that starts at the given fraction of the input.
func PartAt(p *plan.Plan, progress float64) int {
	parts := p.Job.Writing.Parts
	return max(0, min(parts-1, int(progress*float64(parts)+0.01)))
}
