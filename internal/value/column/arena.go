package column

import "mrx/internal/base/word"

// arenaChunk is the size to which chunks double. They start small, as a job may
// have an arena for each of thousands of columns.
const arenaChunk = 32 << 10

// Arena backs the strings that one batch computes. Once it has grown to a
// batch's needs it allocates nothing.
type Arena struct {
	chunk []byte
	used  int
}

// Reset ends the life of every string made so far.
func (a *Arena) Reset() {
	if a.used > cap(a.chunk) {
		a.chunk = make([]byte, 0, a.used+a.used/4)
	}
	a.chunk, a.used = a.chunk[:0], 0
}

// Size is the number of bytes kept since Reset.
func (a *Arena) Size() int { return a.used }

// Tail returns an empty slice, with room for at least n bytes, to append one
// value to. Appending more is allowed. The result goes to Keep.
func (a *Arena) Tail(n int) []byte {
	if cap(a.chunk)-len(a.chunk) < n {
		a.chunk = make([]byte, 0, max(n, min(2*cap(a.chunk), arenaChunk)))
	}
	return a.chunk[len(a.chunk):]
}

// Keep turns what was appended to the latest Tail into a string.
func (a *Arena) Keep(value []byte) string {
	a.used += len(value)
	if end := len(a.chunk) + len(value); end <= cap(a.chunk) {
		a.chunk = a.chunk[:end]
	} else {
		// The value outgrew the chunk and moved; its new home has room to spare.
		a.chunk = value
	}
	return word.String(value)
}

// Copy keeps a copy of s.
func (a *Arena) Copy(s string) string {
	return a.Keep(append(a.Tail(len(s)), s...))
}

// CopyAll replaces each of the texts by a copy, which is quicker than Copy for short ones.
func (a *Arena) CopyAll(texts []string) {
	const short = 16
	size := 0
	for _, s := range texts {
		size += len(s)
	}
	room, at := a.Tail(size + short)[:size+short], 0
	for i, s := range texts {
		if len(s) <= short {
			word.Copy16((*[short]byte)(room[at:]), s)
		} else {
			copy(room[at:], s)
		}
		texts[i], at = word.String(room[at:at+len(s)]), at+len(s)
	}
	a.Keep(room[:size])
}
