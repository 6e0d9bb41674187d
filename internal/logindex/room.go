package logindex

import (
	"fmt"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex/words"
	"mrx/internal/storage"
)

// What an update holds, names aside. Each file and origin is in a few lists. Those
// that look an origin up are gone by the time that its job.LogEntry is made.
const (
	updateMemory    = words.Memory
	fileMemory      = memory.Size(unsafe.Sizeof(storage.File{})+unsafe.Sizeof(source{})) + 8
	originMemory    = memory.Size(unsafe.Sizeof(origin{})+unsafe.Sizeof(job.LogEntry{})) + 8
	sharedLogMemory = 2 * memory.Size(unsafe.Sizeof(job.Log{}))
)

// nameMemory allows for the allocator's rounding.
func nameMemory(length int) memory.Size { return memory.Size(length + length/8 + 8) }

// account keeps an update within the memory limit, however many logs there are.
type account struct {
	memory.Budget
	held memory.Size
	// pending may yet be needed, so a refusal asks for it too.
	pending memory.Size
}

// total leaves the garbage collector some play, without which it would never rest.
func (a *account) total() memory.Size { return updateMemory + a.held*9/8 }

func (a *account) others() memory.Reserved {
	others := a.Reserved
	others.Held += a.total()
	return others
}

// hold counts memory that is about to be taken, and fails if there is no room for it.
func (a *account) hold(more memory.Size) error {
	a.held += more
	if a.others().Check(a.Total) == nil {
		return nil
	}
	a.held += a.pending
	return fmt.Errorf("the index keeps track of every log that it has read: %w", a.others().Check(a.Total))
}

// window is the room that is left for an archive's window.
func (a *account) window() int { return int(memory.Divide(a.Total, a.others(), 1).Tasks * 3 / 4) }
