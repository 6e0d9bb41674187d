package unpack

import (
	"io"
	"sync"
)

const (
	// leastPart is the data that makes it worth starting a goroutine.
	leastPart = 1 << 20
	// largestPart is the data of an xz block at the highest level.
	largestPart = 192 << 20
)

// part is a stretch of an archive that needs nothing of those before it.
type part struct {
	// stream reads the part from the archive itself, so no other is cut until it has ended.
	stream io.Reader
	// Without one, the part has been taken from the archive, and decode can run on any
	// goroutine. It gives at most size bytes, in dst if that has the room.
	decode func(dst []byte) ([]byte, error)
	size   int

	done sync.WaitGroup
	data []byte
	err  error
}

// cutter returns an archive's next part, or io.EOF. One whose stored or decoded
// length may be beyond most is a stream.
type cutter func(most int) (*part, error)

// partReader gives the data of an archive's parts in order, and decodes some ahead.
type partReader struct {
	cut         cutter
	ahead, most int
	queue       []*part
	given       int // of the first part's data
	spare       []byte
	streaming   bool  // the last part is a stream
	cutErr      error // follows the last part
}

// newPartReader leaves half of room to the window of a stream, and as much to
// garbage as the parts hold, stored and decoded.
func newPartReader(cut cutter, room, threads int) *partReader {
	r := &partReader{cut: cut, ahead: 1}
	if threads > 1 {
		r.ahead = min(threads+1, max(3, room/(8*32*leastPart)))
		r.most = min(room/(8*r.ahead), largestPart)
	}
	return r
}

func (r *partReader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 {
		if r.cutAhead(); len(r.queue) == 0 {
			return 0, r.cutErr
		}
		first := r.queue[0]
		if first.stream != nil {
			if n, err = first.stream.Read(p); err != io.EOF {
				return n, err
			}
			r.queue, r.streaming = nil, false
			continue
		}
		first.done.Wait()
		n = copy(p, first.data[r.given:])
		if r.given += n; n > 0 {
			break
		}
		if first.err != nil {
			return 0, first.err
		}
		r.queue[0], r.queue, r.given, r.spare = nil, r.queue[1:], 0, first.data
	}
	return n, nil
}

func (r *partReader) cutAhead() {
	for len(r.queue) < r.ahead && !r.streaming && r.cutErr == nil {
		var next *part
		if next, r.cutErr = r.cut(r.most); r.cutErr != nil {
			return
		}
		if r.queue, r.streaming = append(r.queue, next), next.stream != nil; r.streaming {
			return
		}
		dst := r.spare[:0]
		r.spare = nil
		next.done.Go(func() {
			if cap(dst) < next.size {
				dst = make([]byte, 0, next.size+next.size/16)
			}
			next.data, next.err = next.decode(dst)
		})
	}
}

// Close waits for the parts that are being decoded.
func (r *partReader) Close() error {
	for _, p := range r.queue {
		p.done.Wait()
	}
	return nil
}
