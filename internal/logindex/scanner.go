package logindex

import (
	"cmp"
	"context"
	"fmt"

	"mrx/internal/base/memory"
	"mrx/internal/storage/ahead"
)

// scanner runs scans side by side, and hands them on in the order in which they were started.
type scanner struct {
	ctx     context.Context
	request *request
	limit   memory.Size // or 0
	consume func(*scan) error

	queue         ahead.Queue[*scan]
	most, started int // scans: at a time, and so far
	idle          []*scan
}

// checkLong refuses a line that cannot be read within a limit.
func checkLong(entry blockEntry, limit memory.Size) error {
	if need := BaseMemory + memory.Size(entry.size+entry.decoded); entry.isLong() && limit != 0 && need > limit {
		return fmt.Errorf("a line of %d bytes needs --memory %s", entry.bytes, need)
	}
	return nil
}

// start has a block scanned, at the latest by finish.
func (s *scanner) start(ref blockRef) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	if ref.entry.isLong() {
		return s.scanLong(ref)
	}
	// More scans join in only as the search goes on, since fresh memory costs more than a few blocks do.
	const blocksPerScan = 4
	width := min(s.most, 1+s.started/blocksPerScan)
	s.started++
	s.queue.Helpers = width - 1
	s.queue.Add(s.scanFor(ref), true)
	return s.drain(width - 1)
}

// scanLong gives a long line the memory to itself.
func (s *scanner) scanLong(ref blockRef) error {
	if err := cmp.Or(s.finish(), checkLong(ref.entry, s.limit)); err != nil {
		return err
	}
	sc := s.scanFor(ref)
	s.idle = nil
	defer sc.reader.release()
	if err := sc.run(); err != nil {
		return err
	}
	if !s.request.text {
		sc.reader.release()
	}
	return s.consume(sc)
}

// scanFor gives a block to the scan that ended last, which is warm, or else to a new one.
func (s *scanner) scanFor(ref blockRef) (sc *scan) {
	if n := len(s.idle); n > 0 {
		sc, s.idle = s.idle[n-1], s.idle[:n-1]
	} else {
		sc = newScan(s.request)
	}
	sc.blockRef = ref
	return sc
}

// finish consumes all that was started.
func (s *scanner) finish() error { return s.drain(0) }

// drain consumes scans until at most left are under way.
func (s *scanner) drain(left int) error {
	for s.queue.Len() > left {
		sc := s.queue.Next()
		if sc.err != nil {
			return sc.err
		}
		if err := s.consume(sc); err != nil {
			return err
		}
		s.idle = append(s.idle, sc)
	}
	return nil
}

// stop returns once no block is being read.
func (s *scanner) stop() {
	s.queue.Drop()
	for _, sc := range s.idle {
		idleScans.put(sc)
	}
	s.idle = nil
}
