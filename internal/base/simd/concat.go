package simd

const (
	// LongestJoined bounds the rows that Concat takes.
	LongestJoined = 1 << 14
	// concatSlack is what Concat may overwrite beyond a row.
	concatSlack = 32
)

// Concat writes the rows of pieces, from the one numbered from, into dst[at:],
// each behind gap bytes that are the caller's to fill, and notes where each ends.
// It stops at a row that is too long or does not fit, and returns how many it has
// written. There is at least one piece.
func Concat(dst []byte, at, gap int, pieces [][]string, from int, ends []uint32) int {
	for _, piece := range pieces {
		_ = piece[from : from+len(ends)]
	}
	if vectorized && len(dst) >= concatSlack {
		return concatVector(dst, at, gap, pieces, from, ends)
	}
	for n := range ends {
		limit := min(len(dst)-concatSlack, at+LongestJoined)
		at += gap
		for _, piece := range pieces {
			if at+len(piece[from+n]) > limit {
				return n
			}
			at += copy(dst[at:], piece[from+n])
		}
		ends[n] = uint32(at)
	}
	return len(ends)
}
