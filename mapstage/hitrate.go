package mapstage

const (
	// firstCheck is the number of keys at which it is first asked whether
	// combining pays. It is asked again each time that they double.
	firstCheck = 1 << 18
	// One row in leastHits must find its key in a table that can still grow,
	// and one in leastHitsWhenFull in a table that cannot.
	leastHits         = 16
	leastHitsWhenFull = 5
	// After a table has failed to pay over n rows, backOffFactor times n rows go past it.
	backOffFactor = 64
)

// hitRate says whether a hash table is worth its cost. When too few rows find
// their key in it, the combiner backs off for a while.
type hitRate struct {
	rows, keys int // since the last check
	backOff    int // rows left until the table is tried again
}

// backsOff reports whether these rows should go past the table.
func (h *hitRate) backsOff(rows int) bool {
	backsOff := h.backOff > 0
	h.backOff = max(0, h.backOff-rows)
	return backsOff
}

// add notes rows that grew the table from before to after keys.
func (h *hitRate) add(rows, before, after int) {
	h.rows, h.keys = h.rows+rows, h.keys+after-before
	if doubled := before^after > before; doubled && after >= firstCheck {
		h.check(leastHits)
	}
}

// checkFull reports whether a back-off begins now that the table is full.
func (h *hitRate) checkFull() bool { return h.check(leastHitsWhenFull) }

func (h *hitRate) check(least int) bool {
	if (h.rows-h.keys)*least < h.rows {
		h.backOff = backOffFactor * h.rows
	}
	h.rows, h.keys = 0, 0
	return h.backOff > 0
}
