package agg

import "runtime"

const (
	slotSize  = 16
	chunkSize = 16 << 10
	// A slot with more room than this has a chunk of its own.
	largestShared = chunkSize / 8
)

// slot is the place of some bytes in a store. Its zero value is empty.
type slot struct{ chunk, offset, length, room uint32 }

// store keeps bytes that are overwritten often, without an allocation each time.
// A slot that is outgrown moves to one twice its size, which bounds the waste.
type store struct {
	chunks [][]byte
	open   int // the chunk that new slots are cut from
	free   int // the bytes left at its end
	size   int
}

// get returns the bytes in a slot that is not empty.
func (s *store) get(at *slot) []byte { return s.chunks[at.chunk][at.offset:][:at.length] }

// touch reads each group's slot, and if asked a byte of its contents, so that
// their cache misses overlap. A small store has none.
func (s *store) touch(slots []slot, groups []uint32, contents bool) {
	const cached = 256 << 10
	if s.size < cached {
		return
	}
	var sum uint32
	for _, group := range groups {
		sum += slots[group].length
	}
	for i := 0; contents && i < len(groups); i++ {
		at := &slots[groups[i]] // an empty one points at the first chunk
		sum += uint32(s.chunks[at.chunk][at.offset])
	}
	runtime.KeepAlive(sum)
}

// set copies value, which is not empty, into a slot.
func (s *store) set(at *slot, value string) {
	if len(value) > int(at.room) {
		s.grow(at, len(value))
	}
	at.length = uint32(len(value))
	copy(s.get(at), value)
}

func (s *store) grow(at *slot, length int) {
	if at.room > largestShared {
		s.size += length - int(at.room)
		s.chunks[at.chunk], at.room = make([]byte, length), uint32(length)
		return
	}
	room := max(length, 2*int(at.room))
	if room > largestShared {
		*at = slot{chunk: uint32(s.addChunk(room)), room: uint32(room)}
		return
	}
	if room > s.free {
		s.open, s.free = s.addChunk(chunkSize), chunkSize
	}
	*at = slot{chunk: uint32(s.open), offset: uint32(chunkSize - s.free), room: uint32(room)}
	s.free -= room
}

func (s *store) addChunk(size int) (index int) {
	s.chunks, s.size = append(s.chunks, make([]byte, size)), s.size+size
	return len(s.chunks) - 1
}

// reset ends the life of every slot. It keeps one chunk for the next ones.
func (s *store) reset() {
	if len(s.chunks) == 0 || len(s.chunks[s.open]) != chunkSize {
		*s = store{}
		return
	}
	s.chunks[0] = s.chunks[s.open]
	clear(s.chunks[1:])
	*s = store{chunks: s.chunks[:1], free: chunkSize, size: chunkSize}
}
