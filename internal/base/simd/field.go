package simd

// Span is a part of a line. It is empty if the line has no such part.
type Span struct{ From, To uint32 }

// Blanks is a set of the bytes that separate fields. Each stands at the index
// of its low four bits, which is how one shuffle tests for all of them.
type Blanks [16]byte

// NewBlanks returns space, tab and LF, and CR if asked.
func NewBlanks(withCR bool) Blanks {
	b := Blanks{' ' % 16: ' ', '\t': '\t', '\n': '\n'}
	if withCR {
		b['\r'] = '\r'
	}
	return b
}

func (b *Blanks) has(c byte) bool { return b[c%16] == c }

// Field sets dst[i] to the field of lines[i] that has skip others before it.
func (b *Blanks) Field(dst []Span, lines []string, skip int) {
	dst = dst[:len(lines)]
	if vectorized {
		fieldVector(dst, lines, skip, b)
		return
	}
	for i, line := range lines {
		dst[i] = b.field(line, skip)
	}
}

func (b *Blanks) field(line string, skip int) Span {
	for i := 0; ; skip-- {
		for i < len(line) && b.has(line[i]) {
			i++
		}
		if i == len(line) {
			return Span{}
		}
		from := i
		for i < len(line) && !b.has(line[i]) {
			i++
		}
		if skip == 0 {
			return Span{uint32(from), uint32(i)}
		}
	}
}
