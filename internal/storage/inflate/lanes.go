package inflate

import (
	"encoding/binary"
	"sort"
)

// Decoding a code has to wait for the one before, which leaves a processor mostly
// idle. So a block is decoded in several lanes at once, each of which starts at a guess
// further on. A wrong guess gives nonsense at first, but soon falls in step with the
// real codes. A lane counts from the bit at which the one before it ends, if it has
// a token that starts there; decoding from one bit always gives the same.

const (
	lanes      = 6
	mostSteps  = 1024
	leastSteps = 32
	// bridge is the room that a lane has to go on alone, if it has not met the next.
	bridge   = 264
	laneRoom = mostSteps + bridge
	// laneReach is the most bytes that a lane reads. In bits, it fits token.bit.
	laneReach = mostSteps*48/8 + 16
	mostStops = 32
)

// outcome is why a round's tokens end.
type outcome int

const (
	goesOn outcome = iota
	atEndOfBlock
	atBadCode
)

type roundTokens [lanes][laneRoom]token

// round is one run of all lanes.
type round struct {
	tokens *roundTokens
	bits   [lanes]int // where each lane stands
	// stops lists, as lane*laneRoom + step, the tokens that are none since the
	// block cannot go on there. The lane goes on from the next bit.
	stops     [mostStops + lanes]uint16
	stopCount int
}

// pace is what has been learned about a stream, from which the lanes are spaced.
type pace struct {
	tokenBits float64 // on average, of late
	// Writers end their blocks after a set number of symbols, so those are of like size.
	blockBits, blockStart int64
}

// plan returns the steps of a round that should cover ahead bits, and the bits between its lanes.
func (p *pace) plan(at int64, ahead int) (steps, spacing int) {
	if p.tokenBits == 0 {
		p.tokenBits = 10
	}
	done := at - p.blockStart
	ahead = min(ahead, int(min(max(p.blockBits-done, (done-p.blockBits)/2), 1<<20)))
	// The lanes overlap by what it takes to fall in step, and by how much their speeds differ.
	const overlap, spread = 28, 1.0 / 24
	steps = min(int(float64(ahead)/p.tokenBits/lanes*(1+2*spread)+overlap)+leastSteps, mostSteps)
	// Codes of nearly one length fall in step slowly, and a multiple of it starts in step.
	return steps, int((float64(steps)*(1-spread)-overlap)*p.tokenBits)/24*24 + 24
}

// lane is the tokens that a lane has decoded, and the bits that they came from.
type lane struct {
	tokens     []token
	start, end int
}

// search returns the number of tokens that start before a bit.
func (l *lane) search(bit int) int {
	return sort.Search(len(l.tokens), func(i int) bool { return l.bitOf(i) >= bit })
}

func (l *lane) bitOf(i int) int { return l.start + int(l.tokens[i].bit-uint16(l.start)) }

func (l *lane) cutAt(i int) {
	if i < len(l.tokens) {
		l.tokens, l.end = l.tokens[:i], l.bitOf(i)
	}
}

// decodeRound appends to runs the next tokens of a coded block, which lie in room.
func (t *tokenizer) decodeRound(room *roundTokens, runs [][]token) ([][]token, outcome) {
	r, first, last := &t.round, t.in.bit, 8*t.in.limit()
	steps, spacing := t.pace.plan(t.in.position(), last-first)
	for i := range r.bits {
		r.bits[i] = min(first+i*spacing, last)
	}
	starts := r.bits
	r.tokens, r.stopCount = room, 0
	steps = t.runLanes(steps)

	var run []token // the latest, which ends at t.in.bit
	for i := range lanes {
		l := lane{r.tokens[i][:steps], starts[i], r.bits[i]}
		if l.end <= t.in.bit {
			continue
		}
		from := l.search(t.in.bit)
		for from < steps && l.bitOf(from) != t.in.bit && len(run) < cap(run) && t.in.bit < last && t.stepAlone(&run) {
			for from < steps && l.bitOf(from) < t.in.bit {
				from++
			}
		}
		if from == steps {
			continue
		} else if l.bitOf(from) != t.in.bit {
			break
		}
		if i == 0 {
			t.pace.tokenBits += (float64(l.end-l.start)/float64(steps) - t.pace.tokenBits) * float64(steps) / (mostSteps + mostSteps/4)
		}
		l.cutAt(r.firstStop(i, from))
		if l.end > last {
			l.cutAt(max(from, l.search(last)))
		}
		runs = append(runs, run)
		run, t.in.bit = l.tokens[from:], l.end
		if len(l.tokens) < steps {
			break
		}
	}
	runs = append(runs, run)
	if t.in.bit >= last {
		return runs, goesOn
	}
	word := t.in.word()
	e := t.tables.length(word)
	if e&^0xff == endOfBlock {
		t.in.bit += int(e.code())
		return runs, atEndOfBlock
	} else if _, size := t.tables.token(e, word); size == 0 {
		return runs, atBadCode
	}
	return runs, goesOn
}

// firstStop returns a lane's first stop from a step on, or laneRoom.
func (r *round) firstStop(lane, from int) int {
	for _, stop := range r.stops[:r.stopCount] {
		if step := int(stop) - lane*laneRoom; from <= step && step < laneRoom {
			return step
		}
	}
	return laneRoom
}

// stepAlone appends a token for the next symbol, unless the block cannot go on there.
// It never takes two symbols, as it might pass over the start of a lane's token.
func (t *tokenizer) stepAlone(run *[]token) bool {
	word := t.in.word()
	next, size := t.tables.token(t.tables.length(word).firstSymbol(), word)
	if size > 0 {
		*run = append(*run, next)
		t.in.bit += int(size)
	}
	return size > 0
}

// runLanesPortable decodes a token in each lane, steps times, and returns how often it
// did. It ends early when the first lane has met a stop, or the others many.
func (t *tokenizer) runLanesPortable(steps int) int {
	r := &t.round
	for step := range steps {
		ends := false
		for i := range lanes {
			bit := r.bits[i]
			word := binary.LittleEndian.Uint64(t.in.buf[bit>>3:]) >> (bit & 7)
			e := t.tables.lengths[word&(1<<lengthRoot-1)]
			rest := word >> (e >> 16 & 63)
			// A mask makes the choice, since a branch could not be predicted.
			index := noDistance ^ (noDistance^rest&(1<<distanceRoot-1))&uint64(-int64(e>>32>>lengthShift)>>63)
			d := t.tables.distances[index]
			if size := e.size() + d.size(); size >= 0 {
				r.tokens[i][step] = token{e.value(), uint16(d.value()) + uint16(rest>>d.code()&(1<<d.extra()-1)), uint16(bit)}
				r.bits[i] = bit + size
				continue
			}
			rare, size := t.tables.token(t.tables.length(word), word)
			rare.bit = uint16(bit)
			r.tokens[i][step], r.bits[i] = rare, bit+max(1, int(size))
			if size == 0 {
				r.stops[r.stopCount] = uint16(i*laneRoom + step)
				r.stopCount++
				ends = ends || i == 0 || r.stopCount >= mostStops
			}
		}
		if ends {
			return step + 1
		}
	}
	return steps
}
