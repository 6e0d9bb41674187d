package memory

import (
	"slices"
	"unsafe"

	"mrx/internal/base/word"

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

// Prefault makes the pages of a Slice resident, up to its capacity. It changes no value,
// so an idle core can spare another the cost of fresh pages while that fills them.
func Prefault[T any](values []T) {
	b := word.BytesOf(values[:cap(values)])
	if len(b) < 2*HugePage {
		return
	}
	for page := range slices.Chunk(b[-uintptr(unsafe.Pointer(&b[0]))%HugePage:], HugePage) {
		_ = unix.Madvise(page, unix.MADV_POPULATE_WRITE) // only advice
	}
}

// DropPages takes a mapping's pages, from the start of one, out of the process.
// Those of a file stay in the page cache, with what was written to them.
func DropPages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) } // else they go with the mapping
