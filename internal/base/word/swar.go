package word

// These work on the eight bytes of a word at once. The first byte of text is the lowest.

const (
	// Ones has a 1 in each byte, so c*Ones has c in each.
	Ones = 0x0101_0101_0101_0101
	// Highs has the high bit of each byte, with which a byte is marked.
	Highs = 0x80 * Ones
	// Zeros is "00000000". A word of text, XORed with it, has the values of its digits.
	Zeros = '0' * Ones
)

// EqualBytes marks each byte of w that is c.
func EqualBytes(w uint64, c byte) uint64 {
	w ^= Ones * uint64(c)
	return ^(w&^Highs + 0x7f*Ones | w) & Highs
}

// MarkBits has a bit for each byte that is marked, the lowest for the first.
func MarkBits(marks uint64) uint64 { return marks * 0x0002_0408_1020_4081 >> 56 }

// AboveNine marks the first byte of w that is no digit's value, and maybe some after it.
func AboveNine(w uint64) uint64 { return (w + (0x80-10)*Ones | w) & Highs }

// EightDigits is the number whose digits are the bytes of w.
func EightDigits(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff_00ff_00ff_00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000_ffff_0000_ffff
	return w * (10000<<32 + 1) >> 32
}
