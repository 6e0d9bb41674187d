package mapstage

const (
	// firstReview is the number of keys at which it is first asked whether
	// combining pays; it is asked again at each doubling.
	firstReview = 1 << 18
	earlyReview = 1 << 14
	// leastHits is the share of rows, as a divisor, that must find their key in
	// a table that can still grow, and leastHitsWhenFull in one that cannot.
	leastHits         = 16
	leastHitsWhenFull = 5
	// restFactor is how much longer than it lasted a failed try is followed by a rest.
	restFactor = 64
)

// gauge says whether a table is worth its cost. When too few rows find their
// key in it, it rests for a while.
type gauge struct {
	// capacity, if set, is that of a table which is to give up early.
	capacity   int
	rows, keys int // since the last review
	rest       int // rows left until the table is tried again
}

// rests reports whether these rows should go past the table.
func (g *gauge) rests(rows int) bool {
	resting := g.rest > 0
	g.rest = max(0, g.rest-rows)
	return resting
}

// add notes rows that grew the table from before to after keys, and reports whether a rest begins.
func (g *gauge) add(rows, before, after int) bool {
	g.rows, g.keys = g.rows+rows, g.keys+after-before
	switch doubled := before^after > before; {
	case !doubled:
		return false
	case g.capacity > 0 && after >= earlyReview:
		// So few hits at this size mean more than twice the keys that would fit.
		return g.review(max(leastHitsWhenFull, 3*g.capacity/after))
	}
	return after >= firstReview && g.review(leastHits)
}

// reviewFull reports whether a rest begins now that the table is full.
func (g *gauge) reviewFull() bool { return g.review(leastHitsWhenFull) }

func (g *gauge) review(least int) bool {
	if (g.rows-g.keys)*least < g.rows {
		g.rest = restFactor * g.rows
	}
	g.rows, g.keys = 0, 0
	return g.rest > 0
}
