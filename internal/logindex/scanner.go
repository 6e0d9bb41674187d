package logindex

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"mrx/internal/base/memory"
)

// scanner runs scans side by side, and hands them on in the order in which they were started.
type scanner struct {
	ctx     context.Context
	request *request
	limit   memory.Size // or 0
	consume func(*scan) error
	// ring has the batches from consumed up to started under way.
	ring              []blockBatch
	consumed, started int
	idle              []*scan

	// waiting is the blocks of the next batch, and misses counts the latest that have had no hit.
	waiting []blockRef
	misses  int

	queue   chan *blockBatch
	workers int
	running sync.WaitGroup
}

// A blockBatch is blocks that one scan takes in turn. It can rule a block out in less
// time than it takes to wake a thread, so batches grow while nothing is found.
type blockBatch struct {
	*scan
	left []blockRef
	// scanned counts the blocks of the latest work.
	scanned int
	done    chan error
}

// work stops at the first block with a hit.
func (b *blockBatch) work() error {
	for b.scanned = 0; len(b.left) > 0; {
		ref := b.left[0]
		b.left, b.scanned = b.left[1:], b.scanned+1
		if err := b.run(ref); err != nil || len(b.hits) > 0 {
			return err
		}
	}
	return nil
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
	const longestBatch, missesPerBlock = 16, 8
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	if ref.entry.isLong() {
		return s.scanLong(ref)
	}
	s.waiting = append(s.waiting, ref)
	if s.width() > 1 && ref.order == nil && len(s.waiting) < min(longestBatch, s.misses/missesPerBlock) {
		return nil
	}
	return s.dispatch()
}

// width is how much of the ring is used. It grows as the search goes on, since fresh memory costs more than a few blocks do.
func (s *scanner) width() int {
	const batchesPerScan = 4
	return min(len(s.ring), 1+s.started/batchesPerScan)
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

// dispatch starts the blocks that wait.
func (s *scanner) dispatch() error {
	width := s.width()
	if err := s.drain(width - 1); err != nil {
		return err
	}
	b := &s.ring[s.started%len(s.ring)]
	if b.done == nil {
		b.done = make(chan error, 1)
	}
	b.scan, b.left, s.waiting = s.idleScan(), s.waiting, nil
	s.started++
	if width == 1 {
		b.done <- b.work()
		return s.drain(0)
	}
	if s.queue == nil {
		s.queue = make(chan *blockBatch, len(s.ring))
	}
	for ; s.workers < width; s.workers++ {
		s.running.Go(func() {
			for b := range s.queue {
				b.done <- b.work()
			}
		})
	}
	s.queue <- b
	return nil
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
		if err := s.dispatch(); err != nil {
			return err
		}
	}
	return s.drain(0)
}

// drain consumes batches until at most left are under way.
func (s *scanner) drain(left int) error {
	for s.started-s.consumed > left {
		b := &s.ring[s.consumed%len(s.ring)]
		s.consumed++
		if err := s.consumeBatch(b); err != nil {
			return err
		}
		s.idle, b.scan = append(s.idle, b.scan), nil
	}
	return nil
}

// consumeBatch itself scans the blocks that follow a hit.
func (s *scanner) consumeBatch(b *blockBatch) error {
	for err := <-b.done; ; err = b.work() {
		if err != nil {
			return err
		}
		s.misses += b.scanned
		if len(b.hits) > 0 {
			s.misses = 0
		}
		if err := s.consume(b.scan); err != nil || len(b.left) == 0 {
			return err
		}
	}
}

// stop returns once no block is being read.
func (s *scanner) stop() {
	if s.queue != nil {
		close(s.queue)
	}
	s.running.Wait()
	for _, sc := range s.idle {
		idleScans.put(sc)
	}
	s.idle = nil
}
