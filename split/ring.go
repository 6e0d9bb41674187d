package split

import (
	"context"

	"mrx/internal/base/memory"
)

const (
	firstChunk = 1 << 20
	// The reader waits for each page that it touches first, so chunks grow beyond usualChunk
	// only if the tasks fall behind, or would become too many.
	usualChunk     = 8 << 20
	streamPerChunk = 64
	largestChunk   = 32 << 20
	// spareChunks are those beyond one for each thread: one being read, and one that waits.
	spareChunks = 2
	cutStep     = 256 << 10
)

// ring lends a stream's reader the buffers for its chunks, which tasks give
// back. It trades their number for their size when a record is long.
type ring struct {
	room  int
	count int // buffers in all
	size  int
	made  int
	idle  chan *chunkBuffer
}

type chunkBuffer struct {
	region *memory.Region
	data   []byte
}

func newRing(room memory.Size, count int) *ring {
	r := &ring{room: int(room), idle: make(chan *chunkBuffer, count)}
	r.divide(min(r.room/(count+1), largestChunk))
	return r
}

// divide leaves the room of one buffer to the reader's copy of an unfinished record.
func (r *ring) divide(size int) {
	r.size, r.count = size, min(cap(r.idle), r.room/size-1)
}

// longest is the largest that a buffer gets.
func (r *ring) longest() int { return min(r.room/2, int(memory.LongestRecord)) }

// take waits for a buffer with more room than held, which is less than longest.
func (r *ring) take(ctx context.Context, held int) (*chunkBuffer, error) {
	if held >= r.size {
		for ; r.made > 0; r.made-- {
			buffer, err := r.wait(ctx)
			if err != nil {
				return nil, err
			}
			buffer.free()
		}
		r.divide(min(2*r.size, r.longest()))
	}
	// Fresh pages have to be cleared, so a buffer is made only if none is idle.
	if r.made == r.count || len(r.idle) > 0 {
		return r.wait(ctx)
	}
	region, err := memory.NewRegion(r.size)
	if err != nil {
		return nil, err
	}
	r.made++
	return &chunkBuffer{region, memory.Slice[byte](region, r.size)}, nil
}

func (r *ring) wait(ctx context.Context) (*chunkBuffer, error) {
	select {
	case buffer := <-r.idle:
		return buffer, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (r *ring) give(buffer *chunkBuffer) { r.idle <- buffer }

// close frees the buffers that are idle. One that a blocked read holds must stay.
func (r *ring) close() {
	for {
		select {
		case buffer := <-r.idle:
			buffer.free()
		default:
			return
		}
	}
}

func (b *chunkBuffer) free() { b.region.Free() }
