package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Spent collects pieces of regions that are no longer used, in any order, and
// returns each huge page to the system once all of it has come.
type Spent struct {
	bytes map[uintptr]int // by the page's address
}

// Add takes a piece, which must not be touched or added again.
func (s *Spent) Add(piece []byte) {
	if s.bytes == nil {
		s.bytes = map[uintptr]int{}
	}
	for len(piece) > 0 {
		start := unsafe.Pointer(&piece[0])
		offset := int(uintptr(start) % HugePage)
		page, n := uintptr(start)-uintptr(offset), min(len(piece), HugePage-offset)
		if s.bytes[page] += n; s.bytes[page] == HugePage {
			delete(s.bytes, page)
			_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Add(start, -offset)), HugePage), unix.MADV_DONTNEED) // else it goes with its region
		}
		piece = piece[n:]
	}
}
