package bzip2

import "slices"

const (
	// lanes is how many chains are followed at once, so that their cache misses overlap.
	lanes = 12
	// stride is the distance between the rows at which chains start.
	stride = 512
)

// unsorter undoes the Burrows-Wheeler transform. The text is a chain through the
// sorted rows, on which each step would wait for the one before. So the chain is
// followed from many rows at once, each up to the next such row, and the pieces are joined.
type unsorter struct {
	links  []uint32 // for each row, the next one above its own byte
	pieces []piece  // by the row at which they start
	walked []byte   // a part for each lane
}

type piece struct{ from, to, nextRow uint32 }

// unsort turns the last column of the sorted rows into the text, which is the row origin.
func (u *unsorter) unsort(text []byte, origin int) {
	u.link(text)
	u.walk()
	row := uint32(origin)
	for n := 0; n < len(text); {
		if p := u.pieces[row/stride]; row%stride == 0 && p.to > p.from {
			n, row = n+copy(text[n:], u.walked[p.from:p.to]), p.nextRow
		} else {
			text[n], n, row = byte(u.links[row]), n+1, u.links[row]>>8
		}
	}
}

func (u *unsorter) link(last []byte) {
	var counts [4][256]uint32 // several, as equal bytes come in runs
	for i, c := range last {
		counts[i%4][c]++
	}
	var next [256]uint32
	for c := range 255 {
		next[c+1] = next[c] + counts[0][c] + counts[1][c] + counts[2][c] + counts[3][c]
	}
	links := slices.Grow(u.links[:0], len(last))[:len(last)]
	for i, c := range last {
		links[next[c]] = uint32(i)<<8 | uint32(c)
		next[c]++
	}
	u.links = links
}

// walk makes pieces until a lane has none left to start. Those then under way stay empty.
func (u *unsorter) walk() {
	links, count, laneSize := u.links, uint32(len(u.links)+stride-1)/stride, uint32(len(u.links)/lanes+1)
	u.pieces = slices.Grow(u.pieces[:0], int(count))[:count]
	if clear(u.pieces); count < lanes {
		return
	}
	walked := slices.Grow(u.walked[:0], int(lanes*laneSize))[:lanes*laneSize]
	u.walked = walked
	var rows, making [lanes]uint32
	for lane := range uint32(lanes) {
		rows[lane], making[lane], u.pieces[lane].from = lane*stride, lane, lane*laneSize
	}
	for step, started := uint32(0), uint32(lanes); ; step++ {
		for lane, at := 0, step; lane < lanes; lane, at = lane+1, at+laneSize {
			link := links[rows[lane]]
			walked[at], rows[lane] = byte(link), link>>8
			if link>>8%stride != 0 {
				continue
			}
			p := &u.pieces[making[lane]]
			if p.to, p.nextRow = at+1, link>>8; started == count {
				return
			}
			rows[lane], making[lane], u.pieces[started].from = started*stride, started, at+1
			started++
		}
	}
}
