package inflate

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"sync"
	"sync/atomic"

	"mrx/internal/storage/ahead"
	"mrx/internal/storage/decoding"
)

// Nothing marks where a block starts, but its header is so unlikely by chance that it
// can be searched for. So other threads take later chunks of the input, and make
// tokens from the first header that they find. The decoder uses those tokens only if
// it comes to that very bit between two blocks, so a wrong guess costs only time.

const (
	chunkSize = 768 << 10
	// chunkRounds is enough for text; a chunk that needs more leaves the rest to the decoder.
	chunkRounds = 96
	// chunkMemory has the tokens, the input, and a tokenizer.
	chunkMemory = chunkRounds*lanes*laneRoom*8 + chunkSize + 512<<10
	// mostHelpers make tokens as fast as one thread executes them.
	mostHelpers   = 4
	longestHeader = 600
)

// chunk is some of the input, and what has been made of it ahead.
type chunk struct {
	data   []byte
	offset int64 // of data in the input
	// claimed is set by whoever comes to it first: a helper, or the decoder, which needs no guess.
	claimed atomic.Bool

	// runs, if there are any, stand for the bits of data from from up to to, and leave state.
	runs     [][]token
	rounds   []*roundTokens
	from, to int
	state    blockState
}

var tokenizers = sync.Pool{New: func() any { return new(tokenizer) }}

func (c *chunk) Run() {
	if c.claimed.Swap(true) {
		return
	}
	t := tokenizers.Get().(*tokenizer)
	defer tokenizers.Put(t)
	// A header that comes late is not worth the search.
	for c.from = 0; ; c.from++ {
		if c.from = findHeader(c.data[:len(c.data)/2], c.from); c.from < 0 {
			return
		}
		// Most that are found are none, so at first only a header's length is read.
		front := c.data[c.from/8 : min(c.from/8+longestHeader, len(c.data))]
		t.in.restart(io.MultiReader(bytes.NewReader(front), bytes.NewReader(c.data[c.from/8+len(front):])), int64(c.from))
		if t.readBlockHeader() == nil {
			c.tokenize(t)
			return
		}
	}
}

// tokenize goes on from a block's header for as long as there are coded blocks.
func (c *chunk) tokenize(t *tokenizer) {
	for used := 0; t.in.err == nil && used < chunkRounds; t.in.fill() {
		var err error
		switch {
		case t.block == codedBlock:
			if used == len(c.rounds) {
				c.rounds = append(c.rounds, new(roundTokens))
			}
			c.runs, err = t.readTokens(c.rounds[used], c.runs)
			used++
		case t.block == betweenBlocks && !t.last && t.in.position()/8+longestHeader < int64(len(c.data)):
			err = t.readBlockHeader()
		default:
			c.to, c.state = int(t.in.position()), t.blockState
			return
		}
		if err != nil || t.in.overrun() {
			c.runs = c.runs[:0] // the decoder will see for itself
			return
		}
	}
	c.to, c.state = int(t.in.position()), t.blockState
}

// findHeader returns the first bit from the given one on at which a block with codes
// of its own may start, and is not the last; or -1.
func findHeader(data []byte, from int) int {
	const step = 48 // the places that one word has all of the first 17 bits for
	space := headerSpace()
	for at := from &^ 7; at/8+32 <= len(data); at += step {
		words := (*[32]byte)(data[at/8:])
		w := binary.LittleEndian.Uint64(words[:])
		// The first bits are 0, 0 and 1, and neither count of codes is above 29.
		fours := w & (w >> 1) & (w >> 2) & (w >> 3)
		for places := ^w & ^(w >> 1) & (w >> 2) & ^(fours >> 4) & ^(fours >> 9) & (1<<step - 1); places != 0; places &= places - 1 {
			// A count follows, and so many lengths of three bits. Their code leaves no space.
			place := uint(bits.TrailingZeros64(places)) % 64
			count, first := 4+w>>13>>place&15, place+17
			lengths := binary.LittleEndian.Uint64(words[first/8:]) >> (first % 8) & (1<<(3*count%64) - 1)
			if space.of(lengths) == 1<<headerRoot && at+int(place) >= from {
				return at + int(place)
			}
		}
	}
	return -1
}

// codeSpace tells, for four lengths of three bits, the space that their codes take.
type codeSpace [1 << 12]uint16

var headerSpace = sync.OnceValue(func() *codeSpace {
	s := new(codeSpace)
	for i := 1; i < len(s); i++ {
		s[i] = s[i>>3] + 1<<headerRoot>>(i&7)%(1<<headerRoot)
	}
	return s
})

func (s *codeSpace) of(w uint64) uint16 {
	return s[w&0xfff] + s[w>>12&0xfff] + s[w>>24&0xfff] + s[w>>36&0xfff] + s[w>>48&0xfff]
}

// chunks is the input of a decoder that has helpers.
type chunks struct {
	source    io.Reader
	queue     ahead.Queue[*chunk]
	depth     int
	offset    int64 // of the next chunk
	sourceErr error
	current   *chunk
	unread    []byte // of current
}

func newChunks(source io.Reader, room, threads int) *chunks {
	c := &chunks{source: source, depth: min(threads+1, mostHelpers+2, room/2/chunkMemory-1)}
	c.queue.Helpers = min(threads-1, mostHelpers)
	return c
}

func (c *chunks) Read(p []byte) (int, error) {
	for len(c.unread) == 0 {
		c.readAhead()
		if c.queue.Len() == 0 {
			return 0, c.sourceErr
		}
		c.queue.First().claimed.Store(true)
		c.current = c.queue.Next()
		c.unread = c.current.data
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *chunks) readAhead() {
	// The queue starts short, since the reader may want only the first lines.
	for added := 0; added < 2 && c.queue.Len() <= c.depth && c.sourceErr == nil; added++ {
		next := c.current
		if c.current = nil; next == nil {
			next = &chunk{data: make([]byte, chunkSize)}
		}
		var n int
		n, c.sourceErr = decoding.Fill(c.source, next.data[:chunkSize])
		next.data, next.offset, next.runs = next.data[:n], c.offset, next.runs[:0]
		next.claimed.Store(false)
		c.offset += int64(n)
		c.queue.Add(next, true)
	}
}

// hasTokensAt reports whether the current chunk has tokens that start at a bit of the input.
func (c *chunks) hasTokensAt(bit int64) bool {
	now := c.current
	return now != nil && len(now.runs) > 0 && 8*now.offset+int64(now.from) == bit
}

// passTokens moves in to where the current chunk's tokens end.
func (c *chunks) passTokens(in *input) {
	c.unread = c.current.data[c.current.to/8:]
	in.restart(c, 8*c.current.offset+int64(c.current.to))
}
