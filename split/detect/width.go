package detect

import (
	"fmt"

	"mrx/internal/base/memory"
)

// What a column takes: a cell in each row that is read, or a key with its path.
const (
	cellMemory    = 40
	keyMemory     = 64
	jsonKeyMemory = 144
)

// holds reports whether so many columns fit in the room that there is for them.
// If not, the refusal asks for enough for most of them, and for the head.
func (in *input) holds(columns, most int, each memory.Size) bool {
	if in.refusal == nil && in.room > 0 && memory.Size(columns)*each > in.room {
		what := fmt.Sprintf("a record with %d columns or more, which is held like one", columns)
		need := max(memory.Size(most)*each/memory.RecordCopies, memory.Size(len(in.text)))
		in.refusal = &memory.ShortError{What: what, Need: need}
	}
	return in.refusal == nil
}

// admitCells reports whether there is room for a table with such rows.
func (in *input) admitCells(r row) bool { return in.holds(r.width, r.width, cellMemory) }
