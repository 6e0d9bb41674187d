// Package merge reads a range of keys from many sorted runs as one sorted
// sequence. Equal keys come in the order of their runs, so a merge is stable.
package merge

import (
	"sort"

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
	winner, n := m.winner, 0
	for n < BatchRecords && winner < exhausted {
		c := &m.cursors[winner.run()]
		h := &c.heads[c.at%lookahead]
		m.batch[n] = Record{word.String(c.block[h.key:h.end]), h.value - h.key, uint16(winner.run()), winner.repeats()}
		n++
		if c.at+1 < c.count {
			c.at++
			winner = c.heads[c.at%lookahead].code
		} else if c.decoded < len(c.block) {
			winner = c.decode(c.key())
		} else {
			m.stalled = true
			break
		}
		// The same key from the same run wins again.
		if !winner.repeats() {
			winner = m.replay(winner)
		}
	}
	m.winner = winner
	return m.batch[:n]
}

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
	m.winner, m.stalled = m.replay(next), false
	return nil
}

// replay plays the last winner's successor up the tree. All whom it meets lost
// to that winner, so their codes have the same base.
func (m *Merger) replay(player code) code {
	losers := m.losers
	for node := uint(len(losers)+player.run()) / 2; node > 0; node /= 2 {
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
