//go:build !amd64

package words

func (p *probes) skip(text []byte) int { return p.skipPortable(text) }
