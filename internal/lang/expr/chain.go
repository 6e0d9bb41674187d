package expr

// longChain is the number of operands beyond which a chain is cut in halves, to
// keep its tree shallow. A shorter one leans left, so that its front can name a key.
const longChain = MaxNesting / 2

// operand is one of a chain's, with where its text and the operator before it lie.
type operand struct {
	*Node
	operator, start, end int
}

// chain reads operands between `and`s, or between `or`s. It may be a list of thousands of values.
func (p *parser) chain(level int) *Node {
	var operands []operand
	for operator := 0; ; operator = p.advance().start {
		start := p.next.start
		n := p.binary(level + 1)
		if operands = append(operands, operand{n, operator, start, p.end}); !p.sees(operatorsAt[level]...) {
			return p.join(operatorsAt[level][0], operands, len(operands) > longChain)
		}
	}
}

// join makes a tree that is evaluated from left to right, whatever its shape.
func (p *parser) join(operator string, operands []operand, halve bool) *Node {
	last := len(operands) - 1
	if last == 0 {
		return operands[0].Node
	}
	cut := last
	if halve {
		cut = len(operands) / 2
	}
	args := []*Node{p.join(operator, operands[:cut], halve), p.join(operator, operands[cut:], halve)}
	n := p.node(operands[0].start, operands[cut].operator, Node{Op: OpOperator, Func: operator, Args: args})
	n.Text = p.src[operands[0].start:operands[last].end]
	return n
}
