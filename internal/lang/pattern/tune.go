package pattern

import (
	"slices"

	"mrx/internal/base/simd"
)

// A prefilter chooses its probes by a guess at how common each byte is. That fails where
// most lines have most of a needle, as those of a web log may have of an address.
const (
	// sampleSize is the text by which the probes are chosen again.
	sampleSize = 32 << 10
	// fewStops is the false stops in a sample that cost less than passing over it does.
	fewStops = 16
)

// lineFilter returns the prefilter with which to search a text of many lines.
func (p *Pattern) lineFilter(text string) *prefilter {
	if tuned := p.tuned.Load(); tuned != nil {
		return tuned
	}
	if len(text) < sampleSize {
		return p.first
	}
	tuned := p.first.tunedTo(text[:sampleSize])
	p.tuned.Store(tuned)
	return tuned
}

// tunedTo returns a prefilter that finds the same needles, and stops less often in sample if it can.
func (f *prefilter) tunedTo(sample string) *prefilter {
	stops := f.falseStops(sample)
	if stops <= fewStops || f.width <= simd.ProbeCount {
		return f
	}
	// accepted[offset][c] has a bit for each bucket that may have the byte c there.
	accepted := make([][256]uint8, f.width)
	for offset := range accepted {
		for b := range f.buckets {
			set := byNibbles(f.bytesAt(b, offset))
			for c := range set.all() {
				accepted[offset][c] |= 1 << b
			}
		}
	}
	// left has, for each position, the buckets that the probes so far accept.
	left := slices.Repeat([]uint8{0xff}, len(sample)-f.width)
	var offsets [simd.ProbeCount]int
	for probe := range offsets {
		least := len(left) + 1
		for offset := range accepted {
			passing := 0
			for at, buckets := range left {
				passing += int(min(1, buckets&accepted[offset][sample[at+offset]]))
			}
			if passing < least && !slices.Contains(offsets[:probe], offset) {
				offsets[probe], least = offset, passing
			}
		}
		for at := range left {
			left[at] &= accepted[offsets[probe]][sample[at+offsets[probe]]]
		}
	}
	tuned := *f
	tuned.probeAt(offsets)
	if tuned.falseStops(sample) < stops {
		return &tuned
	}
	return f
}

func (f *prefilter) falseStops(sample string) (stops int) {
	for hit := f.prober.Next(sample, 0); hit >= 0; hit = f.prober.Next(sample, hit+1) {
		if !f.starts(sample[hit:], f.prober.Buckets(sample, hit)) {
			stops++
		}
	}
	return stops
}
