package words

import "mrx/internal/base/processor"

func (p *probes) skip(text []byte) int {
	if processor.HasVectors {
		return skipVector(p, text)
	}
	return p.skipPortable(text)
}

// skipVector is skipPortable in AVX2.
//
//go:noescape
func skipVector(p *probes, text []byte) int
