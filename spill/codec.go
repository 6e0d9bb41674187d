package spill

import (
	"sync/atomic"

	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

// autoCodec is the codec of a job that names none.
const autoCodec job.SpillCodec = ""

// codecChoice gives the codec of a store's next block.
//
// Compression costs several times as much as a copy to the page cache and back. So
// under autoCodec, blocks stay raw until they might wait for the device or fill it.
type codecChoice struct {
	named job.SpillCodec
	// rawRoom is the bytes that may be written before compression starts.
	rawRoom, written atomic.Int64
}

func newCodecChoice(named job.SpillCodec, available memory.Size) *codecChoice {
	c := &codecChoice{named: named}
	c.rawRoom.Store(int64(available / 4))
	return c
}

func (c *codecChoice) next() job.SpillCodec {
	switch {
	case c.named != autoCodec:
		return c.named
	case c.written.Load() < c.rawRoom.Load():
		return job.SpillNone
	}
	return job.SpillS2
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

// WriteAt is that of the File, counted.
func (f *sharedFile) WriteAt(b []byte, offset int64) (int, error) {
	f.codec.written.Add(int64(len(b)))
	return f.File.WriteAt(b, offset)
}
