package simd

import "strings"

// ProbeCount is the number of bytes that a Prober looks at for each position.
const ProbeCount = 3

// A Prober finds the positions where one of eight kinds of text (buckets) may
// start, by looking at the bytes at three fixed offsets from each. This is the
// Teddy algorithm of Hyperscan.
type Prober struct {
	// A byte's bucket bits are those that both its low and its high nibble have.
	// That admits some bytes too many, so buckets has the last word.
	nibbles [ProbeCount][2][16]uint8
	buckets [ProbeCount][256]uint8
	offsets [ProbeCount]int
	width   int
	lead    []byte // the bytes that the first probe accepts
}

// NewProber returns a Prober for texts of at least width bytes, which accepts
// nothing yet. The first offset should be that of the rarest byte.
func NewProber(offsets [ProbeCount]int, width int) *Prober {
	return &Prober{offsets: offsets, width: width}
}

// Accept lets the texts of a bucket have the byte b at a probe's offset.
func (p *Prober) Accept(bucket, probe int, b byte) {
	if probe == 0 && p.buckets[0][b] == 0 {
		p.lead = append(p.lead, b)
	}
	p.buckets[probe][b] |= 1 << bucket
	p.nibbles[probe][0][b&15] |= 1 << bucket
	p.nibbles[probe][1][b>>4] |= 1 << bucket
}

// Index returns the first position from at on where all probes accept some
// bucket, and a bit for each such bucket. It returns -1 if there is none.
//
// It is exempt from the race detector because s may span the gaps between
// several strings, whose contents cannot change what is found inside those.
//
//go:norace
func (p *Prober) Index(s string, at int) (int, uint8) {
	const vector = 32
	for end := len(s) - p.width + 1; at < end; at++ {
		if vectorized && end >= vector {
			if at = probeVector(p, s, at, end-vector); at < 0 {
				break
			}
		} else if len(p.lead) == 1 {
			skip := strings.IndexByte(s[at+p.offsets[0]:end+p.offsets[0]], p.lead[0])
			if skip < 0 {
				break
			}
			at += skip
		}
		if found := p.buckets[0][s[at+p.offsets[0]]] & p.buckets[1][s[at+p.offsets[1]]] & p.buckets[2][s[at+p.offsets[2]]]; found != 0 {
			return at, found
		}
	}
	return -1, 0
}
