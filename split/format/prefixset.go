package format

// prefixBytes is how much of a text a prefixSet looks at.
const prefixBytes = 3

// prefixSet tells by a text's first bytes that it has none of some prefixes. Of the
// second and third it takes only low bits, which are the same in both letter cases.
type prefixSet [32][256]uint16

func (p *prefixSet) add(prefix string) {
	const anyThird = 1<<16 - 1
	switch len(prefix) {
	case 0:
	case 1:
		for second := range p {
			p[second][prefix[0]] = anyThird
		}
	case 2:
		p[prefix[1]&31][prefix[0]] = anyThird
	default:
		p[prefix[1]&31][prefix[0]] |= 1 << (prefix[2] & 15)
	}
}

// has reports whether a text of at least prefixBytes may start with one of the prefixes.
func (p *prefixSet) has(text string) bool { return uint32(p[text[1]&31][text[0]])>>(text[2]&15)&1 != 0 }
