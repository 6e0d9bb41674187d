// Package merge reads a range of keys from many sorted runs as one sorted
// sequence. Equal keys come in the order of their runs, so a merge is stable.
package merge

import (
	"math/bits"
	"sort"
	"unsafe"

	"mrx/internal/base/word"
	"mrx/spill"
)

const (
	// BatchRecords is the most records that Next returns.
	BatchRecords = 512
	// SourceOverhead is the memory that a Source takes besides its buffer.
	SourceOverhead = 2 << 10
)

// Source is one run's part in a merge.
type Source struct {
	Reader spill.Reader
	Buffer []byte // for Reader
	// Range may differ between runs only in whether it takes in the key at a
	// cut: so much of a hot key goes to each side as lies in whole runs.
	Range spill.Range
}

// Record is a view of a key and its value.
type Record struct {
	Data   string // the key, and then the value
	KeyLen uint32
	run    uint16
	// Repeats says that the key equals that of the record before.
	Repeats bool
}

// Key returns the record's key.
func (r *Record) Key() string { return r.Data[:r.KeyLen] }

// Value returns the record's value.
func (r *Record) Value() string { return r.Data[r.KeyLen:] }

// Merger is a tournament tree of losers over the runs' cursors.
type Merger struct {
	cursors []cursor
	losers  []code // a binary heap's layout from 1; leaf i is node len(cursors)+i
	winner  code
	// stalled says that the winner was the last of its block, which the latest
	// batch still points into.
	stalled bool
	started bool
	lastKey []byte
	batch   [BatchRecords]Record
}

// New starts a merge of at most MostRuns sources.
func New(sources []Source) (*Merger, error) {
	n := len(sources)
	m := &Merger{cursors: make([]cursor, n), losers: make([]code, n), winner: exhausted}
	if n == 0 {
		return m, nil
	}
	winners := make([]code, 2*n)
	for i, source := range sources {
		c := &m.cursors[i]
		c.source, c.run = source, code(i)
		var err error
		if winners[n+i], err = c.seek(); err != nil {
			return nil, err
		}
	}
	for node := n - 1; node > 0; node-- {
		a, b := winners[2*node], winners[2*node+1]
		if a.ties(b) {
			winners[node], m.losers[node] = m.breakTie(a, b)
		} else {
			winners[node], m.losers[node] = min(a, b), max(a, b)
		}
	}
	m.winner = winners[1]
	return m, nil
}

// Next returns the next records, which are valid until the next call, or none
// at the end.
func (m *Merger) Next() ([]Record, error) {
	if m.stalled {
		if err := m.resume(); err != nil {
			return nil, err
		}
	}
	batch := m.fill()
	if len(batch) == 0 {
		return nil, nil
	}
	if !m.started {
		m.started, batch[0].Repeats = true, false
	}
	if m.beyond(&batch[len(batch)-1]) {
		m.winner, m.stalled = exhausted, false
		batch = batch[:sort.Search(len(batch), func(i int) bool { return m.beyond(&batch[i]) })]
	}
	return batch, nil
}

func (m *Merger) beyond(r *Record) bool {
	to := m.cursors[r.run].source.Range.To
	return to != "" && r.Key() >= to
}

func (m *Merger) fill() []Record {
	n := 0
	for n < BatchRecords && m.winner < exhausted {
		var tie uint
		n, tie = m.fillUntied(n)
		if tie > 0 {
			m.winner = m.replay(m.winner, tie)
			continue
		}
		c := &m.cursors[m.winner.run()]
		if m.winner >= exhausted || c.at < c.count {
			break
		}
		c.at-- // back to the last key
		if c.decoded == len(c.block) {
			m.stalled = true
			break
		}
		m.winner = m.replay(c.decode(c.key()), m.firstMatch(c.run))
	}
	return m.batch[:n]
}

// fillUntied goes on with the batch from its nth record, and returns its new length.
// It stops early, with m.winner yet to play at the node tie, when codes do not decide
// a match, and when the winner's cursor has no further head. Since it calls nothing,
// its state stays in registers.
func (m *Merger) fillUntied(n int) (_ int, tie uint) {
	winner, losers := m.winner, m.losers
	for ; uint(n) < BatchRecords && winner < exhausted; n++ {
		c := &m.cursors[winner.run()]
		h, r := &c.heads[c.at%lookahead], &m.batch[n]
		r.Data = unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.block)), h.key)), h.end-h.key)
		r.KeyLen, r.run, r.Repeats = h.value-h.key, uint16(winner.run()), winner.repeats()
		c.at++
		if c.at == c.count {
			m.winner = winner
			return n + 1, 0
		}
		// The same key from the same run wins again.
		winner = c.heads[c.at%lookahead].code
		if winner.repeats() {
			continue
		}
		for node := m.firstMatch(winner); node > 0; node /= 2 {
			rival := losers[node]
			if winner.ties(rival) {
				m.winner = winner
				return n + 1, node
			}
			// min and max would become a branch here, since a load depends on them.
			gap, less := bits.Sub64(uint64(rival), uint64(winner), 0)
			gap &= -less
			winner, losers[node] = winner+code(gap), rival-code(gap)
		}
	}
	m.winner = winner
	return n, 0
}

// firstMatch is the node above a player's leaf.
func (m *Merger) firstMatch(player code) uint { return uint(len(m.losers)+player.run()) / 2 }

// resume moves the stalled cursor on to its next block.
func (m *Merger) resume() error {
	c := &m.cursors[m.winner.run()]
	m.lastKey = append(m.lastKey[:0], c.key()...)
	more, err := c.nextBlock()
	if err != nil {
		return err
	}
	next := exhausted | c.run
	if more {
		next = c.decode(word.String(m.lastKey))
	}
	m.winner, m.stalled = m.replay(next, m.firstMatch(next)), false
	return nil
}

// replay plays the last winner's successor up the tree from a node. All whom it
// meets lost to that winner, so their codes have the same base.
func (m *Merger) replay(player code, node uint) code {
	losers := m.losers
	for ; node > 0; node /= 2 {
		rival := losers[node]
		if player.ties(rival) && !player.repeats() {
			player, losers[node] = m.breakTie(player, rival)
			continue
		}
		player, losers[node] = min(player, rival), max(player, rival)
	}
	return player
}

// breakTie compares two keys whose codes tie, and codes the loser against the winner.
func (m *Merger) breakTie(a, b code) (winner, loser code) {
	a, b = min(a, b), max(a, b)
	switch {
	case a >= exhausted:
		return a, b
	case a.final():
		return a, b & runMask
	}
	first, second := m.cursors[a.run()].key(), m.cursors[b.run()].key()
	// The next digit mostly decides, and without a branch.
	shared := a.sharedBytes()
	if next := a.digit() + 1; next < lastDigit {
		x, y := digitCode(first, next)|a&runMask, digitCode(second, next)|b&runMask
		switch {
		case !x.ties(y):
			return a&^runMask | min(x, y)&runMask, max(x, y)
		case x.final():
			return a, b & runMask
		}
		shared += 2 * digitBytes
	}
	shared += word.CommonPrefix(first[shared:], second[shared:])
	if shared < len(first) && (shared == len(second) || second[shared] < first[shared]) {
		a, b, second = b, a, first
	}
	return a, codeOf(second, shared) | b&runMask
}
