package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a large buffer most of its page faults and TLB misses.
// Its start keeps small pages, so that a small job clears little memory.
func preferHugePages(b []byte) {
	const smallStart = 256 << 10
	if len(b) < smallStart+2*HugePage {
		return
	}
	b = b[smallStart:]
	b = b[-uintptr(unsafe.Pointer(&b[0]))%HugePage:]
	_ = unix.Madvise(b[:len(b)&^(HugePage-1)], unix.MADV_HUGEPAGE) // only advice
}
