package spill

import (
	"testing"
	"testing/fstest"

	"mrx/internal/base/memory"
)

func TestThePoolGivesWayToANeighbour(t *testing.T) {
	meminfo := &fstest.MapFile{Data: []byte("MemTotal: 1048576 kB\nMemAvailable: 65536 kB\n")}
	p := pool{gauge: memory.GaugeOf(fstest.MapFS{"proc/meminfo": meminfo})}
	defer p.close()
	const size, limit = 4 << 20, memory.GiB
	block := p.get(size, limit)
	if block == nil {
		t.Fatal("no block, though memory is available")
	}
	meminfo.Data = []byte("MemAvailable: 16384 kB\n")
	if p.get(size, limit) != nil || p.reserve(size, limit) {
		t.Error("the pool grew into the last quarter")
	}
	p.put(block)
	if p.get(size, limit) == nil {
		t.Error("a block that the pool had already was not reused")
	}
}
