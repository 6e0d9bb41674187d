package simd

// FieldFromEnd sets dst[i] to the field of lines[i] that has skip others after it.
func (b *Blanks) FieldFromEnd(dst []Span, lines []string, skip int) {
	for i, line := range lines {
		dst[i] = b.fieldFromEnd(line, skip)
	}
}

func (b *Blanks) fieldFromEnd(line string, skip int) Span {
	for i := len(line); ; skip-- {
		for i > 0 && b.has(line[i-1]) {
			i--
		}
		if i == 0 {
			return Span{}
		}
		to := i
		for i > 0 && !b.has(line[i-1]) {
			i--
		}
		if skip == 0 {
			return Span{uint32(i), uint32(to)}
		}
	}
}
