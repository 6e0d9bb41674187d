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

	queue         ahead.Queue[*blockBatch]
	most, started int // batches: at a time, and so far
	idle          []*scan

	// waiting is the blocks of the next batch, and misses counts those started since the last hit.
	waiting []blockRef
	misses  int
}

// A blockBatch is blocks that one scan takes in turn. It can rule a block out in less
// time than it takes to wake a thread, so batches grow while nothing is found.
type blockBatch struct {
	*scan
	left []blockRef
	err  error
}

// Run stops at the first block with a hit.
func (b *blockBatch) Run() {
	for len(b.left) > 0 {
		b.err, b.left = b.run(b.left[0]), b.left[1:]
		if b.err != nil || len(b.hits) > 0 {
			return
		}
	}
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
	const longestBatch, missesPerBlock = 16, 8
	s.waiting = append(s.waiting, ref)
	s.misses++
	if s.width() > 1 && ref.order == nil && len(s.waiting) < min(longestBatch, s.misses/missesPerBlock) {
		return nil
	}
	s.dispatch()
	return s.drain(s.queue.Helpers)
}

// width is how many batches may be under way. It grows as the search goes on, since fresh memory costs more than a few blocks do.
func (s *scanner) width() int {
	const batchesPerScan = 4
	return min(s.most, 1+s.started/batchesPerScan)
}

// dispatch starts the blocks that wait.
func (s *scanner) dispatch() {
	s.queue.Helpers = s.width() - 1
	s.queue.Add(&blockBatch{scan: s.idleScan(), left: s.waiting}, true)
	s.started, s.waiting = s.started+1, nil
}

// scanLong gives a long line the memory to itself.
func (s *scanner) scanLong(ref blockRef) error {
	if err := cmp.Or(s.finish(), checkLong(ref.entry, s.limit)); err != nil {
		return err
	}
	sc := s.idleScan()
	s.idle = nil
	defer sc.reader.release()
	if err := sc.run(ref); err != nil {
		return err
	}
	if !s.request.text {
		sc.reader.release()
	}
	return s.consume(sc)
}

// idleScan returns the scan that ended last, which is warm, or else a new one.
func (s *scanner) idleScan() *scan {
	if n := len(s.idle); n > 0 {
		sc := s.idle[n-1]
		s.idle = s.idle[:n-1]
		return sc
	}
	return newScan(s.request)
}

// finish consumes all that was started.
func (s *scanner) finish() error {
	if len(s.waiting) > 0 {
		s.dispatch()
	}
	return s.drain(0)
}

// drain consumes batches until at most left are under way.
func (s *scanner) drain(left int) error {
	for s.queue.Len() > left {
		b := s.queue.Next()
		if err := s.consumeBatch(b); err != nil {
			return err
		}
		s.idle = append(s.idle, b.scan)
	}
	return nil
}

// consumeBatch itself scans the blocks that follow a hit.
func (s *scanner) consumeBatch(b *blockBatch) error {
	for ; b.err == nil; b.Run() {
		if len(b.hits) > 0 {
			s.misses = 0
		}
		if err := s.consume(b.scan); err != nil || len(b.left) == 0 {
			return err
		}
	}
	return b.err
}

// stop returns once no block is being read.
func (s *scanner) stop() {
	s.queue.Drop()
	for _, sc := range s.idle {
		idleScans.put(sc)
	}
	s.idle = nil
}
