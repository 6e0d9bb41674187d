package memory

import (
	"io/fs"
	"os"
	"sync"
	"time"
)

// A reading of the system is renewed when it is stale, or when one part in
// readingsPerRoom of what it showed has been taken.
const (
	stale           = 20 * time.Millisecond
	readingsPerRoom = 32
)

// Gauge follows the memory that this process could still take without the
// kernel killing anyone. It is safe for concurrent use.
type Gauge struct {
	// Start is what was available when the gauge was made.
	Start Size

	system system

	mu      sync.Mutex
	readAt  time.Time
	reading Size
	taken   Size // since readAt
}

// thisSystem is looked for once, as that takes half a millisecond.
var thisSystem = sync.OnceValue(func() system { return findSystem(os.DirFS("/")) })

// NewGauge returns a gauge of this machine and of the process's cgroups.
func NewGauge() *Gauge { return gaugeOf(thisSystem()) }

// GaugeOf returns a gauge of the machine whose /proc and /sys lie in root.
func GaugeOf(root fs.FS) *Gauge { return gaugeOf(findSystem(root)) }

func gaugeOf(s system) *Gauge {
	g := &Gauge{system: s}
	g.Start = g.Available()
	return g
}

// Total is the machine's memory, or a cgroup's limit if that is less.
func (g *Gauge) Total() Size { return g.system.total }

// Available is what is free now, or holds only files that the kernel can drop.
func (g *Gauge) Available() Size {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.estimate()
}

// Take counts size as used, unless less than reserve would then be available.
func (g *Gauge) Take(size, reserve Size) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.estimate()-size < reserve {
		return false
	}
	g.taken += size
	return true
}

func (g *Gauge) estimate() Size {
	if time.Since(g.readAt) > stale || g.taken > g.reading/readingsPerRoom {
		g.reading, g.readAt, g.taken = g.system.available(), time.Now(), 0
	}
	return g.reading - g.taken
}
