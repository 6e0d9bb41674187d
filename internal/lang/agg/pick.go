package agg

import (
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/rowcode"
	"mrx/internal/value/sortkey"
)

// picker keeps the value of each group's best row, by a rank that compares as
// bytes: first, last, argmin, argmax, and min and max of text. Its state is what
// was seen and, unless that is nothing, the sized rank and the encoded value.
type picker struct {
	scratch
	slots []slot
	store store

	name      string
	valueType column.Type
	rankArg   int  // the argument that ranks the rows, or unranked
	better    int  // how a better rank compares
	latest    bool // a tie goes to the later row
	filled    bool // only rows that have a value take part

	encoder sortkey.Encoder
	state   []byte
	none    string // the encoding of a missing value
}

const unranked = -1

func newPicker(c Call, slots []slot) *picker {
	p := &picker{slots: slots, name: c.Def.Name, valueType: c.Type(), rankArg: len(c.Def.Args) - 1, better: 1}
	if kind := c.Def.kind; kind == kindFirst || kind == kindMin || kind == kindArgmin {
		p.better = -1
	}
	if c.Def.Ordered() {
		p.rankArg, p.latest, p.filled = unranked, c.Def.kind == kindLast, true
		if c.Sorted {
			p.rankArg = len(c.Def.Args)
		}
	}
	p.none = string(rowcode.AppendMissing(nil, p.valueType))
	return p
}

// ranking is the ranks of a batch's rows.
type ranking struct {
	by    *column.Vector // nil if all rows tie
	ranks []string
}

func (p *picker) rank(args []*column.Vector) ranking {
	if p.rankArg == unranked {
		return ranking{}
	}
	by := args[p.rankArg]
	switch by.Type {
	case column.Bytes:
		return ranking{by, by.Text}
	case column.Mixed:
		ranks, _ := p.encoder.Order(&column.Vector{Type: column.Number, Num: by.Num}, false)
		return ranking{by, ranks}
	}
	ranks, _ := p.encoder.Order(by, false) // only Text and Mixed can have faults
	return ranking{by, ranks}
}

// at returns a row's rank. Nothing is seen in a row that has none.
func (r ranking) at(row int) (string, seen) {
	switch {
	case r.by == nil:
		return "", seenNumber
	case r.by.Type == column.Mixed:
		if r.by.Num[row].Missing() {
			return "", 0
		}
	case r.by.IsEmpty(row):
		return "", 0
	}
	return r.ranks[row], seenIn(r.by, row)
}

func appendPick(dst []byte, kind seen, rank string, v *column.Vector, row int) []byte {
	return rowcode.Append(appendSized(append(dst, byte(kind)), rank), v, row)
}

// challenge notes a kind of rank in a slot, and reports whether the rank beats the
// slot's. It returns all that the slot has seen.
func (p *picker) challenge(at *slot, kind seen, rank string) (seen, bool) {
	if at.length == 0 {
		return kind, true
	}
	if p.rankArg == unranked {
		return kind, p.latest
	}
	kept := p.store.get(at)
	kept[0] |= byte(kind)
	best, _ := cutSized(word.String(kept[1:]))
	order := strings.Compare(rank, best)
	return seen(kept[0]), order == p.better || order == 0 && p.latest
}

func (p *picker) Add(groups []uint32, args []*column.Vector) {
	ranking := p.rank(args)
	p.store.touch(p.slots, groups, p.rankArg != unranked || p.latest)
	for row, group := range groups {
		rank, kind := ranking.at(row)
		if kind == 0 || p.filled && args[0].IsEmpty(row) {
			continue
		}
		if kind, wins := p.challenge(&p.slots[group], kind, rank); wins {
			p.state = appendPick(p.state[:0], kind, rank, args[0], row)
			p.store.set(&p.slots[group], word.String(p.state))
		}
	}
	if cap(p.state) > chunkSize {
		p.state = nil
	}
}

func (p *picker) States(groups []uint32) []string {
	p.states = column.Resize(p.states, len(groups))
	for i, group := range groups {
		p.states[i] = stateOfNone
		if at := &p.slots[group]; at.length > 0 {
			p.states[i] = word.String(p.store.get(at))
		}
	}
	return p.states
}

func (p *picker) Singles(args []*column.Vector, n int) []string {
	ranking := p.rank(args)
	return p.encode(n, func(dst []byte, row int) []byte {
		rank, kind := ranking.at(row)
		if kind == 0 || p.filled && args[0].IsEmpty(row) {
			return append(dst, stateOfNone...)
		}
		return appendPick(dst, kind, rank, args[0], row)
	})
}

func (p *picker) Merge(groups []uint32, states []string) {
	for i, group := range groups {
		state, at := states[i], &p.slots[group]
		if state[0] == 0 {
			states[i] = state[1:]
			continue
		}
		rank, rest := cutSized(state[1:])
		states[i] = rowcode.Skip(rest, p.valueType)
		if kind, wins := p.challenge(at, seen(state[0]), rank); wins {
			p.store.set(at, state[:len(state)-len(states[i])])
			p.store.get(at)[0] = byte(kind)
		}
	}
}

func (p *picker) Results(n int) (*column.Vector, []column.Fault) {
	v := p.startResults(p.valueType, 0)
	p.states = column.Resize(p.states, n)
	for group := range p.states {
		p.states[group] = p.none
		if p.slots[group].length == 0 {
			continue
		}
		if state := word.String(p.store.get(&p.slots[group])); seen(state[0]) == seenBoth {
			p.faults = append(p.faults, column.Fault{Row: group, Err: errBoth(p.name)})
		} else {
			_, p.states[group] = cutSized(state[1:])
		}
	}
	rowcode.Decode(p.states, v)
	return v, p.faults
}

func (p *picker) Reset(n int) {
	clear(p.slots[:n])
	p.store.reset()
	// Views left behind would keep the store's chunks alive.
	clear(p.states[:cap(p.states)])
	clear(p.results.Text[:cap(p.results.Text)])
}

func (p *picker) Heap() int { return p.store.size }
