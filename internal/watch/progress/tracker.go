// Package progress records what a job is doing, in memory that does not grow
// with the job's length, and shows it on standard error.
package progress

import (
	"strings"
	"sync"
	"time"
)

const (
	starting    = "start" // names the time before the first phase
	maxCounters = 256
	maxText     = 1000 // bytes of a name or a message
)

// A Tracker follows one job. It is safe for concurrent use and starts no goroutine.
type Tracker struct {
	mu      sync.Mutex
	job     Snapshot
	running map[int]Span // by the attempt's number

	local     bool
	measureAt time.Duration // when a local job next reads its own memory
}

// New starts the clock of a job whose processes may each use memory bytes.
// With no peers, the job runs in this process, which is then peer 0 and
// measures its own memory.
func New(title string, peers []string, memory int64) *Tracker {
	t := &Tracker{running: map[int]Span{}, local: len(peers) == 0}
	if t.local {
		peers = []string{"this machine"}
	}
	t.job = Snapshot{
		Title: clip(title), Started: time.Now(), MemoryLimit: memory,
		Peers: make([]Peer, len(peers)), Step: firstStep, Counters: map[string]int64{},
	}
	for i, name := range peers {
		t.job.Peers[i].Name = clip(name)
	}
	return t
}

// Phase ends the current phase and starts one of total bytes, 0 if unknown.
func (t *Tracker) Phase(name string, total int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now()
	if n := len(t.job.Phases); n > 0 {
		t.job.Phases[n-1].To = now
	}
	t.job.Phases = append(t.job.Phases, Phase{Name: name, Total: total, Interval: Interval{From: now}})
}

// Advance adds to the work done in the current phase.
func (t *Tracker) Advance(bytes, records int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.phase()
	p.Bytes += bytes
	p.Records += records
	t.sample().Bytes += bytes
}

// Partition records the size of the next reduce range, among those of the current phase.
func (t *Tracker) Partition(bytes int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.phase().Partitions.add(bytes)
}

// Spilled adds to the bytes written to scratch files.
func (t *Tracker) Spilled(bytes int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job.Spilled += bytes
	t.sample().Spilled += bytes
}

// Count adds to a counter.
func (t *Tracker) Count(name string, n int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	name = clip(name)
	if _, known := t.job.Counters[name]; !known && len(t.job.Counters) == maxCounters {
		t.job.CountersCut = true
		return
	}
	t.job.Counters[name] += n
}

// Resident records a peer's resident memory, as its OwnResident gave it.
func (t *Tracker) Resident(peer int, bytes int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.resident(t.sample(), peer, bytes)
}

// PeerLost records that a peer has gone. Its attempts are still to be ended.
func (t *Tracker) PeerLost(peer int, why string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := &t.job.Peers[peer]; !p.Lost {
		p.Lost, p.LostAt, p.LostBecause = true, t.now(), clip(why)
	}
}

// Finish stops the clock and drops the attempts that still run.
func (t *Tracker) Finish(recordsIn, recordsOut int64, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for number := range t.running {
		t.end(number, Dropped)
	}
	if t.local {
		t.resident(t.sample(), 0, OwnResident())
	}
	t.job.Elapsed = t.now()
	t.job.Finished, t.job.RecordsIn, t.job.RecordsOut = true, recordsIn, recordsOut
	if err != nil {
		t.job.Error = clip(err.Error())
	}
}

func (t *Tracker) now() time.Duration {
	if t.job.Finished {
		return t.job.Elapsed
	}
	return time.Since(t.job.Started)
}

// phase returns the current phase. Work before the first gets one of its own.
func (t *Tracker) phase() *Phase {
	if len(t.job.Phases) == 0 {
		t.job.Phases = []Phase{{Name: starting}}
	}
	return &t.job.Phases[len(t.job.Phases)-1]
}

// current returns the current phase up to now, at less cost than a Snapshot.
func (t *Tracker) current() Phase {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := Phase{Name: starting}
	if n := len(t.job.Phases); n > 0 {
		p = t.job.Phases[n-1]
	}
	p.To, p.Partitions = t.now(), Partitions{}
	return p
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
