package memory

import (
	"runtime"
	"slices"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sync/errgroup"
)

// dropChunk is how much of a large mapping one goroutine gives back at a time.
const dropChunk = 16 * HugePage

// Unmap ends a mapping and leaves it nil. Unmapping locks the whole address space, so the
// pages are dropped first, which takes only a shared lock and can be spread over the cores.
func Unmap(mapping *mmap.MMap) {
	if len(*mapping) <= 2*dropChunk {
		DropPages(*mapping)
	} else {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for chunk := range slices.Chunk(*mapping, dropChunk) {
			group.Go(func() error {
				DropPages(chunk)
				return nil
			})
		}
		_ = group.Wait() // none fails
	}
	_ = mapping.Unmap() // fails only for what is not a mapping
}

// Faulted takes what recover gives under debug.SetPanicOnFault, and reports
// whether it is a read of a mapping whose file has gone. Other panics go on.
func Faulted(cause any) bool {
	_, fault := cause.(interface{ Addr() uintptr })
	if cause != nil && !fault {
		panic(cause)
	}
	return fault
}
