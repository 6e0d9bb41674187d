// Package memory divides --memory among a process's users and gives them
// buffers outside the Go heap, whose cost is exact and ends when they are freed.
package memory

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

const (
	cacheLine = 64
	smallPage = 4096
	// HugePage is the most memory that one touch can make resident.
	HugePage = 2 << 20
)

// Region is zeroed memory outside the Go heap. A page becomes resident when it
// is first touched.
type Region struct {
	mapping mmap.MMap
	used    int
	slices  []slice
}

// slice is what Slice has handed out: n values of a size, from start on.
type slice struct{ start, n, size int }

// NewRegion reserves size bytes.
func NewRegion(size int) (*Region, error) {
	mapping, err := mmap.MapRegion(nil, max(size, 1), mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("reserving %s of memory: %w", Size(size), err)
	}
	TrackOffHeap(Size(len(mapping)))
	return &Region{mapping: mapping}, nil
}

// Free returns the region to the system. Its slices must not be used again.
func (r *Region) Free() {
	size := Size(len(r.mapping))
	Unmap(&r.mapping)
	TrackOffHeap(-size)
}

// Slice hands out n zeroed values of a type that holds no pointers. Beyond the
// values it takes less than a cache line from the region.
func Slice[T any](r *Region, n int) []T {
	var value T
	size := n * int(unsafe.Sizeof(value))
	room := r.mapping[r.used : r.used+size]
	r.slices = append(r.slices, slice{r.used, n, int(unsafe.Sizeof(value))})
	r.used = min(len(r.mapping), r.used+(size+cacheLine-1)&^(cacheLine-1))
	preferHugePages(room)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(room))), n)
}

// Touch makes the values from from up to to resident, in each Slice of n values, and changes none.
// A fresh page that is read before it is written faults twice, and the second fault interrupts every core.
func (r *Region) Touch(n, from, to int) {
	for _, s := range r.slices {
		if s.n != n {
			continue
		}
		// The page in which from lies has been touched with the values before it.
		for at := (s.start + from*s.size + smallPage - 1) &^ (smallPage - 1); at < s.start+to*s.size; at += smallPage {
			atomic.AddUint32((*uint32)(unsafe.Pointer(&r.mapping[at])), 0)
		}
	}
}

// View returns n values of a type that holds no pointers, in the last bytes of b,
// and the bytes before them.
func View[T any](b []byte, n int) (values []T, before []byte) {
	var value T
	start := len(b) - n*int(unsafe.Sizeof(value))
	start -= int((uintptr(unsafe.Pointer(unsafe.SliceData(b))) + uintptr(start)) % unsafe.Alignof(value))
	return unsafe.Slice((*T)(unsafe.Pointer(&b[start])), n), b[:start]
}
