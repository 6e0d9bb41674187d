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
	// ring has the scans from consumed up to started under way.
	ring              []pendingScan
	consumed, started int
	running           sync.WaitGroup
	idle              []*scan
}

type pendingScan struct {
	*scan
	done chan error
}

// checkLong refuses a line that cannot be read within a limit.
func checkLong(entry blockEntry, limit memory.Size) error {
	if need := BaseMemory + memory.Size(entry.size+entry.decoded); entry.isLong() && limit != 0 && need > limit {
		return fmt.Errorf("a line of %d bytes needs --memory %s", entry.bytes, need)
	}
	return nil
}

func (s *scanner) start(ref blockRef) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	if err := checkLong(ref.entry, s.limit); err != nil {
		return cmp.Or(s.drain(0), err)
	}
	// The ring is used only as far as the search has got, since fresh memory
	// costs more than a few blocks do. A long line has the memory to itself.
	const perScan = 4
	width := min(len(s.ring), 1+s.started/perScan)
	if ref.entry.isLong() {
		width = 1
	}
	if err := s.drain(width - 1); err != nil {
		return err
	}
	p := &s.ring[s.started%len(s.ring)]
	if p.done == nil {
		p.done = make(chan error, 1)
	}
	p.scan = s.idleScan()
	s.started++
	if width > 1 {
		s.running.Go(func() { p.done <- p.run(ref) })
		return nil
	}
	if ref.entry.isLong() {
		s.idle = nil // their memory is needed
		defer p.reader.release()
	}
	p.done <- p.run(ref)
	if !s.request.text {
		p.reader.release()
	}
	return s.drain(0)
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

// drain consumes scans until at most left are under way.
func (s *scanner) drain(left int) error {
	for s.started-s.consumed > left {
		p := &s.ring[s.consumed%len(s.ring)]
		s.consumed++
		if err := <-p.done; err != nil {
			return err
		}
		if err := s.consume(p.scan); err != nil {
			return err
		}
		s.idle, p.scan = append(s.idle, p.scan), nil
	}
	return nil
}
