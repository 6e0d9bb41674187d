package bench

import (
	"context"
	"fmt"
	"io"
	"math"

	"golang.org/x/sync/errgroup"
)

// chunkRecords is the most that one thread holds: a whole number of pages that
// stays in the processor's cache.
const chunkRecords = 4096

// share returns how many threads fit in room bytes, and the records in the
// buffer of each. It gives one thread one record however small the room.
func share(threads, room int) (workers, records int) {
	records = max(1, min(chunkRecords, room/RecordSize))
	return max(1, min(threads, room/(records*RecordSize))), records
}

// Write writes rows records to w, from the one numbered first. It makes them on
// up to threads goroutines in room bytes of buffers. If sum is not nil, their
// checksum is added to it.
func (g Generator) Write(ctx context.Context, w io.Writer, first, rows uint64, threads, room int, sum *Checksum) error {
	if err := g.Check(); err != nil || rows == 0 {
		return err
	}
	if rows-1 > math.MaxUint64-first {
		return fmt.Errorf("%d records from --first %d pass the last record number, 2^64-1", rows, first)
	}
	workers, records := share(threads, room)
	step := min(uint64(records), rows)
	chunks := (rows-1)/step + 1

	// The workers take the chunks in rotation, and pass the right to write around.
	turns := make([]chan struct{}, min(uint64(workers), chunks))
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	group, ctx := errgroup.WithContext(ctx)
	for i := range turns {
		group.Go(func() error {
			buffer := make([]byte, step*RecordSize)
			for chunk := uint64(i); chunk < chunks; chunk += uint64(len(turns)) {
				data := buffer[:min(step, rows-chunk*step)*RecordSize]
				g.Fill(data, first+chunk*step)
				var own Checksum
				if sum != nil {
					own.Add(data)
				}
				select {
				case <-turns[i]:
				case <-ctx.Done():
				}
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if _, err := w.Write(data); err != nil {
					return err
				}
				if sum != nil {
					sum.Join(own)
				}
				turns[(i+1)%len(turns)] <- struct{}{}
			}
			return nil
		})
	}
	return group.Wait()
}
