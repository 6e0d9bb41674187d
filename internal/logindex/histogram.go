package logindex

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"mrx/internal/logindex/linetime"
)

// maxBuckets keeps a histogram within the smallest memory limit.
const maxBuckets = 100_000

// Bucket is the matches from a time up to the start of the next bucket.
type Bucket struct {
	Start time.Time
	Count int64
}

// Histogram counts the matches by time, and returns the buckets that have any, in order.
// Buckets start at the multiples of width on the clocks of a zone. It also counts the matches without a time.
func (ix *Index) Histogram(ctx context.Context, s Search, width time.Duration, zone *time.Location) (buckets []Bucket, untimed int64, err error) {
	s.Neighbours = nil
	if s.Limit < 0 {
		s.Order = AsIndexed
	}
	r := ix.newSearcher(ctx, s)
	r.request.labels = true
	counts := map[int64]int64{} // by the start, in seconds
	var last struct{ second, start, count int64 }
	flush := func() {
		if last.count > 0 {
			counts[last.start] += last.count
		}
		last.count = 0
	}
	r.tally = func(t linetime.Time) error {
		if !t.Known() {
			untimed++
			return nil
		}
		if second := t.UTC().Unix(); last.count == 0 || second != last.second {
			flush()
			last.second, last.start = second, bucketStart(t.UTC().In(zone), width).Unix()
		}
		last.count++
		if len(counts) > maxBuckets {
			return fmt.Errorf("the histogram has more than %d buckets; make them wider, or give --since", maxBuckets)
		}
		return nil
	}
	if err := r.run(); err != nil {
		return nil, 0, err
	}
	flush()
	for start, count := range counts {
		buckets = append(buckets, Bucket{time.Unix(start, 0).In(zone), count})
	}
	slices.SortFunc(buckets, func(a, b Bucket) int { return cmp.Compare(a.Start.Unix(), b.Start.Unix()) })
	return buckets, untimed, nil
}

// bucketStart takes a width of whole seconds.
func bucketStart(t time.Time, width time.Duration) time.Time {
	_, offset := t.Zone()
	seconds := int64(width / time.Second)
	into := ((t.Unix()+int64(offset))%seconds + seconds) % seconds
	start := time.Unix(t.Unix()-into, 0).In(t.Location())
	// A day on which the clocks change is still one day.
	if _, earlier := start.Zone(); earlier != offset && width > time.Hour {
		return start.Add(time.Duration(offset-earlier) * time.Second)
	}
	return start
}
