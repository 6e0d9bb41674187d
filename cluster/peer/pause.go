package peer

import (
	"fmt"
	"sync"
	"time"
)

// pauses notices when this process has been stopped, or its machine asleep.
type pauses struct {
	mu      sync.Mutex
	seen    time.Time // by the wall clock, since the other stands still in sleep
	longest time.Duration
}

// look returns the longest time so far between two looks, of which each heartbeat takes one.
func (p *pauses) look() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now().Round(0)
	if !p.seen.IsZero() {
		p.longest = max(p.longest, now.Sub(p.seen))
	}
	p.seen = now
	return p.longest
}

// whyLost explains a peer's loss by a pause that was long enough for it to give the job up.
func (t *Team) whyLost(cause error) error {
	if pause := t.pauses.look(); pause > (coordinatorPatience-1)*t.timeout {
		return fmt.Errorf("%w, after this machine slept or mrx was stopped for %s; with --checkpoint, such a job can go on where it stood", cause, pause.Round(time.Second))
	}
	return cause
}
