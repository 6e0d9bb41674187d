package split

import (
	"errors"
	"io"
	"time"

	"mrx/internal/base/memory"
	"mrx/split/detect"
)

const (
	// longestWait is how long records that have arrived wait for others to join them.
	longestWait = 200 * time.Millisecond
	// A pump has two blocks: one is filled while the other is read.
	pumpBlock, pumpBlocks = 128 << 10, 2
)

// errLate says that a pump's deadline has passed. Reading may go on.
var errLate = errors.New("the input is slow")

// pump reads on a goroutine of its own, so that its reader can stop waiting, or work meanwhile.
// A deadline on the pipe would not do: decoders take any error for the end.
type pump struct {
	full    chan pumped
	empty   chan []byte
	stop    chan struct{}
	stopped chan struct{} // closed once the source is

	pumped        // what is left of the latest
	block  []byte // that holds it
	// deadline, unless it is zero, is when Read gives errLate.
	deadline time.Time
}

type pumped struct {
	data []byte
	err  error
}

// newPump closes source once it has been closed itself and no read is blocked.
func newPump(source io.ReadCloser, blocks int) *pump {
	p := &pump{full: make(chan pumped, blocks), empty: make(chan []byte, blocks), stop: make(chan struct{}), stopped: make(chan struct{})}
	for range blocks {
		p.empty <- make([]byte, pumpBlock)
	}
	go func() {
		defer close(p.stopped)
		defer source.Close()
		for err := error(nil); err == nil; {
			select {
			case block := <-p.empty:
				var n int
				n, err = source.Read(block)
				p.full <- pumped{block[:n], err}
			case <-p.stop:
				return
			}
		}
	}()
	return p
}

func (p *pump) Read(b []byte) (int, error) {
	for len(p.data) == 0 {
		if p.err != nil {
			return 0, p.err
		}
		if p.block != nil {
			p.empty <- p.block[:pumpBlock]
			p.block = nil
		}
		var late <-chan time.Time
		if !p.deadline.IsZero() {
			wait := time.Until(p.deadline)
			if wait <= 0 {
				return 0, errLate
			}
			late = time.After(wait)
		}
		select {
		case p.pumped = <-p.full:
			p.block = p.data
		case <-late:
			return 0, errLate
		}
	}
	n := copy(b, p.data)
	p.data = p.data[n:]
	return n, nil
}

func (p *pump) Close() error {
	close(p.stop)
	return nil
}

// fillPromptly is fill, but keeps the first bytes waiting only so long.
func (s *stream) fillPromptly(buffer []byte, n int) int {
	defer func() { s.pump.deadline = time.Time{} }()
	for n < len(buffer) && s.err == nil {
		if n > 0 && s.pump.deadline.IsZero() {
			s.pump.deadline = time.Now().Add(longestWait)
		}
		read, err := s.pump.Read(buffer[n:])
		if err == errLate {
			break
		}
		n, s.err = n+read, err
	}
	return n
}

// earlyLayout finds the layout of a slow pipe from the lines that have come, as
// soon as they leave no doubt. It gives up once there is a head of the usual size.
func (s *stream) earlyLayout(rules Rules) bool {
	s.buffer = make([]byte, 0, detect.HeadSize)
	for {
		s.buffer = s.buffer[:len(s.buffer)+s.fillPromptly(s.buffer[len(s.buffer):cap(s.buffer)], 0)]
		if len(s.buffer) == cap(s.buffer) || s.err != nil {
			return false
		}
		layout, certain := detect.Early(s.file.Name, s.buffer, rules.Reading, rules.Needs, rules.First)
		if certain {
			s.layout = rules.withLogStart(layout, s.buffer)
			return true
		}
	}
}

const (
	// decodedBlocks is how far an archive's own thread decodes ahead of its task.
	decodedBlocks = 8
	// leastPumpShare is a task's share beside which those blocks are lost in the runtime's reserve.
	leastPumpShare = memory.Size(32 * decodedBlocks * pumpBlock)
)

// decodePiece returns the text of a piece that is a whole archive. If the piece has threads
// to spare, one decodes while the task maps, and the others help it as far as the format allows.
func (r *Reader) decodePiece(piece Piece, content io.Reader) (io.ReadCloser, error) {
	rules := r.Rules
	rules.decoders = piece.Threads - 1
	text, err := rules.decode(piece.File, content, r.Share.Unpack)
	if err != nil || piece.Threads < 2 || r.Share.Total < leastPumpShare {
		return text, err
	}
	return filePump{newPump(text, decodedBlocks)}, nil
}

// filePump is a pump on a file, whose reads do not block for long.
type filePump struct{ *pump }

// Close returns once the file is no longer read.
func (p filePump) Close() error {
	err := p.pump.Close()
	<-p.stopped
	return err
}
