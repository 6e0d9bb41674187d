package spill

import (
	"math/bits"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
)

const (
	smallestClass = 8 // 256 bytes
	slabSize      = 256 << 20
)

// pool hands out blocks in sizes that are powers of two, from regions outside
// the Go heap. Freed blocks are reused, the most recent first.
type pool struct {
	gauge *memory.Gauge

	mu      sync.Mutex
	regions []*memory.Region
	fresh   []byte // the untouched rest of the newest region
	touched memory.Size
	free    [32][][]byte
	// forgotten counts the bytes of each huge page, by its address, that forget has had.
	forgotten map[uintptr]int
}

func sizeClass(n int) int { return max(smallestClass, bits.Len(uint(n-1))) }

// get returns an empty block with room for n bytes, or nil if the pool would
// then have touched more than limit, or the machine cannot spare it.
func (p *pool) get(n int, limit memory.Size) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	class := sizeClass(n)
	if free := p.free[class]; len(free) > 0 {
		p.free[class] = free[:len(free)-1]
		return free[len(free)-1]
	}
	size := 1 << class
	// A huge page makes memory resident ahead of its use.
	ahead := min(p.touched*8, memory.HugePage)
	if p.touched+memory.Size(size)+ahead > limit || !p.spares(memory.Size(size)) || size > len(p.fresh) && !p.grow(size, limit) {
		return nil
	}
	block := p.fresh[:0:size]
	p.fresh = p.fresh[size:]
	p.touched += memory.Size(size)
	return block
}

// reserve counts memory that is not the pool's as touched, unless that would pass limit.
func (p *pool) reserve(size, limit memory.Size) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.touched+size > limit || !p.spares(size) {
		return false
	}
	p.touched += size
	return true
}

// spares leaves a quarter of what was available at the start to the tasks and
// to other programs. Under the default limit, only their growth comes near that.
func (p *pool) spares(size memory.Size) bool { return p.gauge.Take(size, p.gauge.Start/4) }

func (p *pool) grow(size int, limit memory.Size) bool {
	size = max(size, min(slabSize, int(limit-p.touched)))
	region, err := memory.NewRegion(size)
	if err != nil {
		return false // the run goes to a file instead
	}
	p.regions = append(p.regions, region)
	p.touched += min(memory.Size(len(p.fresh)), memory.HugePage)
	p.fresh = memory.Slice[byte](region, size)
	return true
}

func (p *pool) put(blocks ...[]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, block := range blocks {
		class := sizeClass(cap(block))
		p.free[class] = append(p.free[class], block[:0])
	}
}

// forget takes back blocks that are never to be handed out again. The system gets
// each huge page as soon as all of it has come back.
func (p *pool) forget(blocks [][]byte) {
	var whole []unsafe.Pointer
	p.mu.Lock()
	for _, block := range blocks {
		for rest := block[:cap(block)]; len(rest) > 0; {
			start := unsafe.Pointer(&rest[0])
			offset := int(uintptr(start) % memory.HugePage)
			page, n := uintptr(start)-uintptr(offset), min(len(rest), memory.HugePage-offset)
			p.forgotten[page] += n
			if p.forgotten[page] == memory.HugePage {
				delete(p.forgotten, page)
				whole = append(whole, unsafe.Add(start, -offset))
			}
			rest = rest[n:]
		}
	}
	p.mu.Unlock()
	for _, page := range whole {
		_ = unix.Madvise(unsafe.Slice((*byte)(page), memory.HugePage), unix.MADV_DONTNEED) // else it goes with its region
	}
}

func (p *pool) close() {
	for _, region := range p.regions {
		region.Free()
	}
	p.regions, p.fresh, p.free = nil, nil, [32][][]byte{}
	clear(p.forgotten)
}
