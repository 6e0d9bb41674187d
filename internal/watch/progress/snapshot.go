package progress

import (
	"maps"
	"slices"
	"time"
)

// A Snapshot is a job at one moment. It shares nothing with its Tracker.
// Its moments are counted from Started.
type Snapshot struct {
	Title   string
	Started time.Time
	Elapsed time.Duration

	Finished              bool
	Error                 string // why it failed
	RecordsIn, RecordsOut int64  // known once it has finished

	MemoryLimit int64 // of each process
	Spilled     int64

	Phases []Phase
	Peers  []Peer
	// Spans holds every running attempt and the most telling of those that
	// have ended. The others are summed up in their peer's Folded.
	Spans                      []Span
	Retries, Backups, Attempts int

	// Samples[i] covers the time from i*Step to (i+1)*Step.
	Samples []Sample
	Step    time.Duration

	Counters map[string]int64
	// CountersCut says that there were more names than Counters can hold.
	CountersCut bool
}

// An Interval is a stretch of the job's time. One that is still open ends at
// the Snapshot's Elapsed.
type Interval struct{ From, To time.Duration }

// Length is how long the interval lasted.
func (i Interval) Length() time.Duration { return i.To - i.From }

// A Phase is one step of the job, such as its map.
type Phase struct {
	Interval
	Name           string
	Total          int64 // bytes, or 0 if unknown
	Bytes, Records int64
	Tasks          int           // attempts that ended as Done
	Busy           time.Duration // the sum of their lengths
	Partitions     Partitions
}

// A Peer is one process that runs tasks.
type Peer struct {
	Name         string
	PeakResident int64
	Tasks        int // attempts that ended as Done
	Lost         bool
	LostAt       time.Duration
	LostBecause  string
	Folded       []Fold // by phase; it may be shorter than Phases
}

// A Fold stands for a peer's attempts in one phase that Spans has no room for.
type Fold struct {
	Interval
	Attempts int
}

// Snapshot returns the job as it stands.
func (t *Tracker) Snapshot() Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.job
	s.Elapsed = t.now()
	s.Phases, s.Peers, s.Samples = slices.Clone(s.Phases), slices.Clone(s.Peers), slices.Clone(s.Samples)
	s.Counters = maps.Clone(s.Counters)
	for i := range s.Phases {
		s.Phases[i].Partitions.Sizes = slices.Clone(s.Phases[i].Partitions.Sizes)
	}
	if n := len(s.Phases); n > 0 {
		s.Phases[n-1].To = s.Elapsed
	}
	for i := range s.Peers {
		s.Peers[i].Folded = slices.Clone(s.Peers[i].Folded)
	}
	s.Spans = append(make([]Span, 0, len(s.Spans)+len(t.running)), s.Spans...)
	for _, span := range t.running {
		span.To = s.Elapsed
		s.Spans = append(s.Spans, span)
	}
	return s
}
