package spill

import "time"

const (
	// punchSize is the unit of holes, so that no cached page is split.
	punchSize = 1 << 20
	// Some file systems write out what they are about to punch. Holes stop being
	// made once they have taken mostPunchDebt longer than punchTime each.
	punchTime     = 500 * time.Microsecond
	mostPunchDebt = 50 * time.Millisecond
)

// Forget gives up the memory and the scratch space that hold only keys of a
// sorted run below the given one, which nobody may read any more. The system can
// then use pages that are still warm for the output, and need not write them.
func (s *Store) Forget(id RunID, below string) {
	s.mu.Lock()
	run := s.runs[id]
	if run == nil {
		s.mu.Unlock()
		return
	}
	first, _ := run.span(Range{From: below})
	to := first.atLeast(run.forgotten)
	spent := run.blocks[run.forgotten.block:to.block]
	holeStart, holeEnd := max(run.start, run.punched), (run.start+to.offset)&^(punchSize-1)
	run.forgotten, run.punched = to, max(holeStart, holeEnd)
	s.mu.Unlock()

	s.pool.forget(spent)
	if holeEnd > holeStart {
		s.punch(run.file, holeStart, holeEnd-holeStart)
	}
}

func (s *Store) punch(f *sharedFile, offset, length int64) {
	debt := time.Duration(s.punchDebt.Load())
	if debt > mostPunchDebt {
		return
	}
	began := time.Now()
	punchHole(f.File, offset, length)
	s.punchDebt.Store(int64(max(0, debt+time.Since(began)-punchTime*time.Duration(length/punchSize+1))))
}
