package simd

// scanning says that lines, tables and JSON are scanned with vectors. Every arm64 has NEON.
var scanning = true

// markedBlocks is how many blocks the assembly marks in one call. Go then lists the marks.
const markedBlocks = 16

// markByte sets a word of dst, which is not empty, for each block of data.
//
//go:noescape
func markByte(dst []uint64, data []byte, c byte)

// markTable is markByte for the four bytes that shape a table.
//
//go:noescape
func markTable(dst []tableMarks, data []byte, sep, newline byte)

//go:noescape
func markJSONVector(stops, nonDigits []byte, text string)

// lineEndsVector does the whole blocks of LineEnds, and says how far it came.
func lineEndsVector(dst []uint32, want int, data []byte, newline byte) (n, at int) {
	var room [markedBlocks]uint64
	for n < want && len(data)-at >= blockSize {
		marks := room[:min(len(room), (len(data)-at)/blockSize)]
		markByte(marks, data[at:], newline)
		for i := 0; i < len(marks) && n < want; i++ {
			n, at = flatten(dst, n, at, marks[i]), at+blockSize
		}
	}
	return n, at
}

// indexVector does what indexBlock does, for as long as there are whole blocks.
func indexVector(s *tableState, data []byte, cells, rows []uint32) {
	var room [markedBlocks]tableMarks
	for s.wantsMore() && len(data)-s.at >= blockSize {
		marks := room[:min(len(room), (len(data)-s.at)/blockSize)]
		markTable(marks, data[s.at:], s.sep, s.newline)
		for i := 0; i < len(marks) && s.wantsMore(); i++ {
			s.take(marks[i], cells, rows)
		}
	}
}
