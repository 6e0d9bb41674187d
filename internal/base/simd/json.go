package simd

// JSONBlock is how many bytes MarkJSON takes at a time.
const JSONBlock = 32

// MarksJSON reports whether MarkJSON can run. Without vectors, marks would cost more than they save.
func MarksJSON() bool { return scanning }

// MarkJSON sets a bit of stops for each quote, backslash and control character
// of text, and one of nonDigits for each byte that is no digit. It reads and marks
// whole blocks, so the caller must see to it that what follows text can be read.
func MarkJSON(stops, nonDigits []byte, text string) {
	if size := (len(text) + JSONBlock - 1) / JSONBlock * JSONBlock / 8; size > 0 {
		markJSONVector(stops[:size], nonDigits[:size], text)
	}
}
