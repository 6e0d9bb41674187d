// Package zstd reads Zstandard (RFC 8878), without dictionaries. It exists for
// speed: most of the work is turning a block's bits into literals and sequences,
// which is done ahead on other threads, and only the copying is done in order.
// klauspost/compress reads the frames' headers and the Huffman-coded literals.
package zstd

import (
	"bytes"
	"io"
	"math"
	"sync"

	"github.com/cespare/xxhash/v2"

	"mrx/internal/base/memory"
	"mrx/internal/storage/ahead"
	"mrx/internal/storage/decoding"
)

const (
	// mostAhead keeps busy as many threads as the one that executes can follow.
	mostAhead      = 32
	aheadPerThread = 4
	// leastShared is the stored size at which a block is worth waking a thread for.
	leastShared = 2 << 10
	smallRing   = 2*largestBlock + Slack
)

// output executes the blocks of one frame after another, and checks each frame's end.
type output struct {
	window
	size   int64
	digest xxhash.Digest
}

// start begins a frame at the front of buffer.
func (o *output) start(f frame, buffer []byte) {
	o.window, o.size = window{buffer: buffer, size: f.window, recent: initialOffsets}, 0
	o.digest.Reset()
}

func (o *output) add(b *block, at place) ([]byte, error) {
	data, err := o.execute(b, at.frame.blockSize())
	if err != nil {
		return nil, err
	}
	o.size += int64(len(data))
	if at.frame.hasChecksum {
		_, _ = o.digest.Write(data) // it never fails
	}
	switch f := at.frame; {
	case f.size >= 0 && (o.size > f.size || at.last && o.size < f.size):
		return nil, decoding.Damage("its length is wrong")
	case at.last && f.hasChecksum && uint32(o.digest.Sum64()) != at.checksum:
		return nil, decoding.Damage("its checksum is wrong")
	}
	return data, nil
}

// Decode unpacks the frames in src into dst, and returns their length. It fails
// if dst is too short. It may write to Slack bytes beyond dst, which has that capacity.
func Decode(dst, src []byte) (n int, err error) {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	p := parser{source: bytes.NewReader(src), room: math.MaxInt}
	var out output
	for {
		at, err := p.next(b)
		if err == io.EOF {
			return n, nil
		} else if err != nil {
			return n, err
		}
		if err := b.decode(); err != nil {
			return n, err
		}
		if at.first {
			out.start(at.frame, dst[n:len(dst)+Slack])
		}
		data, err := out.add(b, at)
		if err != nil {
			return n, err
		}
		n += len(data)
	}
}

// task is a block that has been parsed.
type task struct {
	block *block
	at    place
	err   error
}

func (t *task) Run() { t.err = t.block.decode() }

type reader struct {
	decoding.Reader
	parser
	output
	threads  int
	queue    ahead.Queue[*task]
	depth    int // the number of blocks that may be parsed and not yet executed
	idle     []*task
	parseErr error            // follows the queue's last block
	small    *[smallRing]byte // the window at first
}

var smallRings = sync.Pool{New: func() any { return new([smallRing]byte) }}

// NewReader returns the data of every frame in source, which should be buffered. A
// window beyond room gives a *memory.ShortError; besides it, one thread takes under
// a megabyte. More threads share what the window leaves of room.
//
// A frame's checksum is checked at its end, so the data can be trusted only once
// io.EOF is seen. An archive that is cut short gives io.ErrUnexpectedEOF.
func NewReader(source io.Reader, room, threads int) io.ReadCloser {
	r := &reader{parser: parser{source: source, room: room}, threads: threads, depth: 1}
	r.Step, r.queue.Helpers = r.nextBlock, threads-1
	return r
}

func (r *reader) nextBlock() ([]byte, error) {
	r.parseAhead()
	if r.queue.Len() == 0 {
		return nil, r.parseErr
	}
	t := r.queue.Next()
	r.idle = append(r.idle, t)
	if t.err != nil {
		return nil, t.err
	}
	if t.at.first {
		if smallRing < len(r.buffer) && len(r.buffer) < t.at.frame.ringSize() {
			r.buffer = nil // it would not fit beside its successor
		}
		r.start(t.at.frame, r.buffer)
	}
	r.makeRoom(t.at.frame)
	return r.add(t.block, t.at)
}

func (r *reader) parseAhead() {
	for r.queue.Len() < r.depth && r.parseErr == nil {
		if len(r.idle) == 0 {
			r.idle = append(r.idle, &task{block: blocks.Get().(*block)})
		}
		t := r.idle[len(r.idle)-1]
		if t.at, r.parseErr = r.next(t.block); r.parseErr != nil {
			return
		}
		r.idle = r.idle[:len(r.idle)-1]
		r.queue.Add(t, t.block.end >= leastShared)
		if r.threads > 1 {
			spare := (r.room - max(len(r.buffer), t.at.frame.window)) / 2
			r.depth = max(1, min(r.depth+1, aheadPerThread*r.threads, mostAhead, spare/blockMemory))
		}
	}
}

// makeRoom gives the window the room for a block.
func (r *reader) makeRoom(f frame) {
	if r.at >= f.leastLap() {
		r.lap, r.at = r.at, 0
	}
	if r.at+f.blockSize()+Slack <= len(r.buffer) {
		return
	}
	// A small archive from a pipe declares a large window all the same.
	if r.buffer == nil {
		if r.small == nil {
			r.small = smallRings.Get().(*[smallRing]byte)
		}
		r.buffer = r.small[:]
		return
	}
	memory.Expect(memory.Size(f.ringSize()))
	r.buffer = make([]byte, f.ringSize())
	copy(r.buffer, r.small[:])
}

// Close waits for the blocks that are being decoded.
func (r *reader) Close() error {
	for _, t := range append(r.idle, r.queue.Drop()...) {
		blocks.Put(t.block)
	}
	if r.small != nil {
		smallRings.Put(r.small)
	}
	*r = reader{parseErr: io.ErrClosedPipe}
	r.Step = r.nextBlock
	return nil
}
