package simd

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"mrx/internal/base/word"
)

const (
	// ProbeCount is the number of bytes that a Prober looks at for each position.
	ProbeCount = 3
	// probeBlock is the number of positions that the assembly tries at once.
	probeBlock = 32
)

// A Prober finds the positions where one of eight kinds of text (buckets) may
// start, by looking at the bytes at three fixed offsets from each. This is the
// Teddy algorithm of Hyperscan.
//
// Its searches are exempt from the race detector because their text may span the
// gaps between several strings, which cannot change what is found inside those.
type Prober struct {
	// A byte's bucket bits are those that both its low and its high nibble have.
	// That admits some bytes too many, so buckets has the last word.
	nibbles [ProbeCount][2][16]uint8
	buckets [ProbeCount][256]uint8
	offsets [ProbeCount]int
	width   int
	// If each probe accepts just one byte, a comparison replaces the tables.
	only    [ProbeCount]byte
	counts  [ProbeCount]int
	literal bool
	// varying has the bits in which the bytes of each probe differ.
	varying [ProbeCount]byte
}

// NewProber returns a Prober for texts of at least width bytes, which accepts
// nothing yet. The first offset should be that of the rarest byte.
func NewProber(offsets [ProbeCount]int, width int) *Prober {
	return &Prober{offsets: offsets, width: width}
}

// Accept lets the texts of a bucket have the byte b at a probe's offset.
func (p *Prober) Accept(bucket, probe int, b byte) {
	if p.counts[probe] > 0 {
		p.varying[probe] |= b ^ p.only[probe]
	}
	if p.buckets[probe][b] == 0 {
		p.only[probe] = b
		p.counts[probe]++
		p.literal = p.counts == [ProbeCount]int{1, 1, 1}
	}
	p.buckets[probe][b] |= 1 << bucket
	p.nibbles[probe][0][b&15] |= 1 << bucket
	p.nibbles[probe][1][b>>4] |= 1 << bucket
}

// Buckets returns a bit for each bucket that all probes accept at a candidate.
//
//go:norace
func (p *Prober) Buckets(s string, at int) uint8 {
	return p.buckets[0][s[at+p.offsets[0]]] & p.buckets[1][s[at+p.offsets[1]]] & p.buckets[2][s[at+p.offsets[2]]]
}

// Next returns the first candidate from at on, or -1. Each position that has
// Buckets is a candidate, and so may a few others be.
//
//go:norace
func (p *Prober) Next(s string, at int) int {
	end := len(s) - p.width + 1
	if vectorized && end >= probeBlock {
		if _, at = probeVector(p, nil, s, at, end); at >= end {
			return -1
		}
		return at
	}
	for ; at < end; at++ {
		if p.counts[0] == 1 {
			skip := strings.IndexByte(s[at+p.offsets[0]:end+p.offsets[0]], p.only[0])
			if skip < 0 {
				break
			}
			at += skip
		} else if p.counts[0] == 2 {
			at = p.skipWords(word.Bytes(s), at, end)
		}
		if p.Buckets(s, at) != 0 {
			return at
		}
	}
	return -1
}

// skipWords passes over eight positions at a time, by the bits that each probe's bytes
// share, as those of a letter in both cases do. It stops before end.
//
//go:norace
func (p *Prober) skipWords(s []byte, at, end int) int {
	const ones = 0x0101010101010101
	differs := func(probe int) uint64 {
		return (binary.LittleEndian.Uint64(s[at+p.offsets[probe]:]) ^ ones*uint64(p.only[probe])) &^ (ones * uint64(p.varying[probe]))
	}
	for ; at+8 < end; at += 8 {
		x := differs(0) | differs(1) | differs(2)
		if zeros := (x - ones) &^ x & (0x80 * ones); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	return at
}

// Candidates writes those from at on to dst, until it has len(dst)-Slack of them
// or a few more. It returns how many, and where to go on, or -1 at the end of s.
// Unlike a series of calls to Next, it takes no branch that depends on each one.
func (p *Prober) Candidates(dst []int, s string, at int) (n, next int) {
	if end := len(s) - p.width + 1; vectorized && end >= probeBlock {
		if n, at = probeVector(p, dst, s, at, end); at >= end {
			return n, -1
		}
		return n, at
	}
	for ; n < len(dst)-Slack; n, at = n+1, at+1 {
		if at = p.Next(s, at); at < 0 {
			break
		}
		dst[n] = at
	}
	return n, at
}
