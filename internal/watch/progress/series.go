package progress

import "time"

// A series that outgrows maxPoints is made half as fine.
const (
	maxPoints = 256
	firstStep = 250 * time.Millisecond
)

// A Sample is what happened in one step of time.
type Sample struct {
	Bytes, Spilled int64
	Resident       int64 // the most of any peer, or 0 if none reported
}

// sample returns the Sample for this moment.
func (t *Tracker) sample() *Sample {
	now, job := t.now(), &t.job
	for now/job.Step >= maxPoints {
		job.Step *= 2
		job.Samples = halve(job.Samples, func(a, b Sample) Sample {
			return Sample{a.Bytes + b.Bytes, a.Spilled + b.Spilled, max(a.Resident, b.Resident)}
		})
	}
	i := int(now / job.Step)
	if missing := i + 1 - len(job.Samples); missing > 0 {
		job.Samples = append(job.Samples, make([]Sample, missing)...)
	}
	if t.local && now >= t.measureAt {
		t.measureAt = now.Truncate(firstStep) + firstStep
		t.resident(&job.Samples[i], 0, OwnResident())
	}
	return &job.Samples[i]
}

func (t *Tracker) resident(s *Sample, peer int, bytes int64) {
	s.Resident = max(s.Resident, bytes)
	t.job.Peers[peer].PeakResident = max(t.job.Peers[peer].PeakResident, bytes)
}

// Partitions are the sizes of a phase's reduce ranges, in their order.
type Partitions struct {
	Count        int
	Total        int64
	Largest      int64
	LargestIndex int
	// Each of Sizes is the largest of 1<<Shift neighbouring ranges.
	Sizes []int64
	Shift int
}

func (p *Partitions) add(bytes int64) {
	if p.Count>>p.Shift == maxPoints {
		p.Shift++
		p.Sizes = halve(p.Sizes, func(a, b int64) int64 { return max(a, b) })
	}
	i := p.Count >> p.Shift
	if i == len(p.Sizes) {
		p.Sizes = append(p.Sizes, 0)
	}
	p.Sizes[i] = max(p.Sizes[i], bytes)
	if bytes > p.Largest {
		p.Largest, p.LargestIndex = bytes, p.Count
	}
	p.Count++
	p.Total += bytes
}

// halve joins neighbours in place.
func halve[T any](points []T, join func(a, b T) T) []T {
	for i, point := range points {
		if i%2 == 1 {
			point = join(points[i/2], point)
		}
		points[i/2] = point
	}
	return points[:(len(points)+1)/2]
}
