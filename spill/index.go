package spill

import (
	"math"
	"sort"
	"strings"

	"github.com/twmb/murmur3"

	"mrx/internal/base/word"
)

const (
	// indexSpacing keeps an index below this fraction of its run.
	indexSpacing   = 256
	longestMark    = 4 << 10
	markOverhead   = 32
	mostSamples    = 64
	mostSampleSize = 4 << 10
)

// position is where a block lies: among the run's blocks in memory, and past
// the last of those, at an offset in its stretch of a file.
type position struct {
	block  int
	offset int64
}

func (p position) atLeast(q position) position {
	return position{max(p.block, q.block), max(p.offset, q.offset)}
}

// mark says that the keys before a block are at most its key, and the others at least.
type mark struct {
	position
	before int64 // raw bytes
	keyEnd int   // in index.keys
}

// index is a sparse, ascending list of marks.
type index struct {
	keys  []byte
	marks []mark
}

func (x *index) size() int64 { return int64(cap(x.keys) + markOverhead*cap(x.marks)) }

func (x *index) key(i int) string {
	start := 0
	if i > 0 {
		start = x.marks[i-1].keyEnd
	}
	return word.String(x.keys[start:x.marks[i].keyEnd])
}

// offer marks the block that starts with the key first and follows the key
// last, unless that would make the index too dense.
func (x *index) offer(last, first string, at position, before int64) {
	key := first[:min(len(first), word.CommonPrefix(last, first)+1)]
	if n := len(x.marks); len(key) > longestMark ||
		n >= mostSamples && before-x.marks[n-1].before < int64(indexSpacing*(len(key)+markOverhead)) {
		return
	}
	x.add(key, mark{position: at, before: before})
}

func (x *index) add(key string, m mark) {
	x.keys = append(x.keys, key...)
	m.keyEnd = len(x.keys)
	x.marks = append(x.marks, m)
}

// every returns an index of each step-th mark, with no spare capacity.
func (x *index) every(step int) *index {
	thin := &index{keys: make([]byte, 0, len(x.keys)/step), marks: make([]mark, 0, len(x.marks)/step)}
	for i := step - 1; i < len(x.marks); i += step {
		thin.add(x.key(i), x.marks[i])
	}
	return thin
}

// span returns the marks between which the keys of r lie. end stands for the run's.
func (x *index) span(r Range, end mark) (from, to mark) {
	if i := x.firstAtLeast(r.From); i > 0 {
		from = x.marks[i-1]
	}
	if i := x.firstAtLeast(r.To); r.To != "" && i < len(x.marks) {
		return from, x.marks[i]
	}
	return from, end
}

// inside returns the blocks in memory, from first up to end, that hold no keys but those of r.
func (x *index) inside(r Range) (first, end int) {
	i, j := x.firstAtLeast(r.From), x.firstAtLeast(r.To)
	if r.From != "" && i == len(x.marks) || r.To != "" && j == 0 {
		return 0, 0
	}
	end = math.MaxInt
	if r.To != "" {
		end = x.marks[j-1].block
	}
	if r.From != "" {
		first = x.marks[i].block
	}
	return first, end
}

func (x *index) firstAtLeast(key string) int {
	return sort.Search(len(x.marks), func(i int) bool { return x.key(i) >= key })
}

// Sample is a key of a sorted run, and the raw bytes that lie between it and
// the sample before.
type Sample struct {
	Key   string
	Bytes int64
}

// samples picks evenly spaced marks. Runs start at different phases, or those
// of like data would all offer the same few quantiles. The phase follows from the keys,
// so that a job that is run again is cut alike.
func (x *index) samples() []Sample {
	if len(x.marks) == 0 {
		return nil
	}
	wanted := min(mostSamples, max(2, mostSampleSize*len(x.marks)/max(1, len(x.keys))))
	step := (len(x.marks) + wanted - 1) / wanted
	phase := int(uint64(murmur3.Sum32(x.keys)) * uint64(step) >> 32)
	var samples []Sample
	var before int64
	for i := phase; i < len(x.marks); i += step {
		samples = append(samples, Sample{strings.Clone(x.key(i)), x.marks[i].before - before})
		before = x.marks[i].before
	}
	return samples
}

// Thin returns about most of the samples, which stand for the bytes of the
// others too. Different phases pick different ones.
func Thin(samples []Sample, phase, most int) []Sample {
	if len(samples) <= most {
		return samples
	}
	step := (len(samples) + most - 1) / most
	thin := make([]Sample, 0, most+1)
	var bytes int64
	for i, sample := range samples {
		bytes += sample.Bytes
		if (i+phase)%step == 0 {
			thin, bytes = append(thin, Sample{sample.Key, bytes}), 0
		}
	}
	return thin
}
