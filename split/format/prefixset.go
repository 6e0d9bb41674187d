package format

// prefixSet tells by two bytes that a text has none of some prefixes. Of the
// second it takes the low five bits, which are the same in both letter cases.
type prefixSet [32][256]bool

func (p *prefixSet) add(prefix string) {
	switch len(prefix) {
	case 0:
	case 1:
		for second := range p {
			p[second][prefix[0]] = true
		}
	default:
		p[prefix[1]&31][prefix[0]] = true
	}
}

// has reports whether a text that starts with two bytes may start with one of the prefixes.
func (p *prefixSet) has(first, second byte) bool { return p[second&31][first] }
