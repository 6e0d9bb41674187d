package hadoop

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"mrx/internal/plan"
)

// longestCut keeps the list of ranges, which every task reads, small.
const longestCut = 1 << 10

// cut is a place in the order of all a stage's records: by key, and then by the
// map task that made them. So a sort can divide a hot key among reducers.
type cut struct {
	Key  string
	Task int
}

func (c cut) compare(d cut) int { return cmp.Or(strings.Compare(c.Key, d.Key), c.Task-d.Task) }

// keyRange is one reducer's records, from a cut up to the next range's. The
// first starts at the zero cut.
type keyRange struct {
	From cut
	Part int // of the output
}

func findRange(ranges []keyRange, c cut) int {
	return sort.Search(len(ranges), func(i int) bool { return ranges[i].From.compare(c) > 0 }) - 1
}

// sample is a record that stands for so many bytes of others.
type sample struct {
	cut
	weight float64
}

// allowedCut moves a cut back so that it parts no records that must meet.
func allowedCut(stage *plan.Stage, c cut) cut {
	if stage.Grouped() {
		if n := stage.GroupLen(c.Key); n >= 0 {
			c.Key = c.Key[:n]
		}
	}
	if stage.Grouped() || stage.Unique {
		c.Task = 0
	}
	return c
}

// evenRanges returns count ranges of like weight, spread over the parts. Some may be empty.
func evenRanges(samples []sample, count, parts int) []keyRange {
	slices.SortFunc(samples, func(a, b sample) int { return a.compare(b.cut) })
	var total, before float64
	for _, s := range samples {
		total += s.weight
	}
	ranges := make([]keyRange, count)
	for i := 1; i < count; i++ {
		for len(samples) > 1 && before+samples[0].weight/2 < total*float64(i)/float64(count) {
			before, samples = before+samples[0].weight, samples[1:]
		}
		if ranges[i].Part = i * parts / count; len(samples) > 0 {
			ranges[i].From = samples[0].cut
		}
	}
	return ranges
}

// withoutEmpty drops the ranges that end where they start.
func withoutEmpty(ranges []keyRange) (kept []keyRange) {
	for i, r := range ranges {
		if i+1 == len(ranges) || r.From != ranges[i+1].From {
			kept = append(kept, r)
		}
	}
	return kept
}

// hashedRanges has one range for each part, whose number leads the keys.
func hashedRanges(parts int) []keyRange {
	ranges := make([]keyRange, parts)
	for part := 1; part < parts; part++ {
		ranges[part] = keyRange{cut{Key: string(binary.BigEndian.AppendUint32(nil, uint32(part)))}, part}
	}
	return ranges
}
