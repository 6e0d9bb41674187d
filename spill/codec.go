package spill

import (
	"cmp"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

// autoCodec is the codec of a job that names none.
const autoCodec job.SpillCodec = ""

// codecChoice says how a store's next block is compressed, and whether that is kept.
//
// Compression costs several times as much as a copy to the page cache and back, and
// the more, the less it saves. So under autoCodec it has to save two thirds, until
// the blocks might wait for the device or fill it.
type codecChoice struct {
	named job.SpillCodec
	// rawRoom is the bytes that may be written before a small saving counts.
	rawRoom, written atomic.Int64
}

func newCodecChoice(named job.SpillCodec, available memory.Size) *codecChoice {
	c := &codecChoice{named: named}
	c.rawRoom.Store(int64(available / 4))
	return c
}

func (c *codecChoice) codec() job.SpillCodec { return cmp.Or(c.named, job.SpillS2) }

// largestKept is the size up to which a compressed block is stored instead of a raw one.
func (c *codecChoice) largestKept(raw int) int {
	if c.named == autoCodec && c.written.Load() < c.rawRoom.Load() {
		return raw / 3
	}
	return raw - raw/8
}

// fitTo keeps the raw blocks within an eighth of the space that is free around a new file.
func (c *codecChoice) fitTo(f File) {
	var free int64
	var stats unix.Statfs_t
	if file, ok := f.(interface{ Fd() uintptr }); ok && unix.Fstatfs(int(file.Fd()), &stats) == nil {
		free = int64(stats.Bavail * uint64(stats.Bsize))
	}
	c.rawRoom.Store(min(c.rawRoom.Load(), free/8))
}
