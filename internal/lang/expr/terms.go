package expr

import "strings"

// Terms is the size of some expressions, as estimated before they are parsed.
type Terms struct {
	Items           int
	Vectors, Listed int // as in Program.Width
}

// TermsOf takes no memory. It counts each source up to any mistake that it sees.
func TermsOf(sources ...string) (terms Terms) {
	for _, src := range sources {
		terms.add(src)
	}
	return terms
}

func (terms *Terms) add(src string) {
	defer catch(new(error))
	// The latest comparison's place, the vectors up to it, and the start of an operand that follows its value.
	var compared, upToCompared, operand int
	depth := 0
	terms.Items++
	for t := lex(src, 0); t.kind != tokenEnd && depth <= MaxNesting; t = lex(src, t.end) {
		if terms.Vectors++; t.kind != tokenSymbol {
			continue
		}
		switch t.value {
		case "(":
			terms.Vectors, depth = terms.Vectors-1, depth+1
		case ")":
			terms.Vectors, depth = terms.Vectors-1, depth-1
		case ",":
			if terms.Vectors--; depth == 0 {
				terms.Items++
			}
		case "=":
			terms.Vectors -= 2 // with the name before it
		case "and", "or":
			const signedValueAndJunction = 3
			if operand = 0; terms.Vectors-upToCompared <= signedValueAndJunction {
				operand = t.end
			}
		case "==", "!=":
			// A list goes on while its subject is spelled alike.
			if operand > 0 && strings.HasSuffix(strings.TrimSpace(src[:compared]), strings.TrimSpace(src[operand:t.start])) {
				terms.Vectors, terms.Listed = upToCompared, terms.Listed+terms.Vectors-upToCompared
			}
			compared, upToCompared, operand = t.start, terms.Vectors, 0
		}
	}
}
