package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"net"
	"sync"
	"time"
)

var (
	// ErrDamaged means that bytes changed on their way.
	ErrDamaged = errors.New("data was damaged on the network")
	// ErrTooLong means that a frame is longer than its receiver allows.
	ErrTooLong = errors.New("frame too long")
)

// A header goes before each payload. Numbers are big-endian. Its own CRC starts from the
// frame's number in the stream, which exposes a frame that was lost or repeated whole.
//
//	0      1        5                 9                13
//	| kind | length | payload CRC-32C | header CRC-32C |
type header [13]byte

const (
	lengthAt     = 1
	payloadSumAt = 5
	headerSumAt  = 9
)

func (h *header) sum(frame uint32) uint32 { return crc32.Update(frame, castagnoli(), h[:headerSumAt]) }

// castagnoli builds its tables on first use, which a local job never pays for.
func castagnoli() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) }

// writers join a header and short parts into one TLS record; long parts pass them by.
// Only a connection that is sending holds one.
var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

// Conn is an authenticated connection that carries frames. Its methods may be called
// concurrently, except that only one goroutine at a time may Receive.
// Once Send or Receive has failed, it fails in the same way for good.
type Conn struct {
	socket  *socket
	stream  net.Conn  // the socket, or TLS over it
	records *gatherer // between the two, if they differ

	sending sync.Mutex
	out, in direction
}

type direction struct {
	header header
	frames uint32
	err    error
}

// Send writes one frame, whose payload is the parts joined. It keeps none of them.
func (c *Conn) Send(kind byte, parts ...[]byte) error {
	var length int64
	var sum uint32
	for _, part := range parts {
		length += int64(len(part))
		sum = c.payloadSum(sum, part)
	}
	if length > math.MaxUint32 {
		return fmt.Errorf("%w: %d bytes", ErrTooLong, length)
	}

	c.sending.Lock()
	defer c.sending.Unlock()
	if c.out.err != nil {
		return c.out.err
	}
	h := &c.out.header
	h[0] = kind
	binary.BigEndian.PutUint32(h[lengthAt:], uint32(length))
	binary.BigEndian.PutUint32(h[payloadSumAt:], sum)
	binary.BigEndian.PutUint32(h[headerSumAt:], h.sum(c.out.frames))
	c.out.frames++

	if c.Encrypted() {
		c.out.err = c.records.gather(func() error { return c.write(h, parts) })
	} else {
		c.out.err = c.write(h, parts)
	}
	return c.out.err
}

func (c *Conn) write(h *header, parts [][]byte) error {
	w := writers.Get().(*bufio.Writer)
	defer writers.Put(w)
	defer w.Reset(nil)
	w.Reset(c.stream)
	_, _ = w.Write(h[:]) // Flush reports the first error
	for _, part := range parts {
		_, _ = w.Write(part)
	}
	return w.Flush()
}

// payloadSum stays 0 under TLS, which has a stronger check of its own.
func (c *Conn) payloadSum(sum uint32, part []byte) uint32 {
	if c.Encrypted() {
		return 0
	}
	return crc32.Update(sum, castagnoli(), part)
}

// Receive reads one frame of at most longest bytes: into buffer if its capacity is enough,
// else into a new slice. The error is io.EOF if the other end closed between two frames.
func (c *Conn) Receive(buffer []byte, longest int) (kind byte, payload []byte, err error) {
	if c.in.err == nil {
		payload, c.in.err = c.readFrame(buffer, longest)
	}
	if c.in.err != nil {
		return 0, nil, c.in.err
	}
	return c.in.header[0], payload, nil
}

func (c *Conn) readFrame(buffer []byte, longest int) ([]byte, error) {
	h := &c.in.header
	if _, err := io.ReadFull(c.stream, h[:]); err != nil {
		return nil, readError(err)
	}
	if got, want := h.sum(c.in.frames), binary.BigEndian.Uint32(h[headerSumAt:]); got != want {
		return nil, fmt.Errorf("%w: the header of frame %d has checksum %08x, not %08x", ErrDamaged, c.in.frames, got, want)
	}
	length := int(binary.BigEndian.Uint32(h[lengthAt:]))
	if length > longest {
		return nil, fmt.Errorf("%w: %d bytes where at most %d may come", ErrTooLong, length, longest)
	}
	if length > cap(buffer) {
		buffer = make([]byte, length)
	}
	payload := buffer[:length]
	if _, err := io.ReadFull(c.stream, payload); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, readError(err)
	}
	if got, want := c.payloadSum(0, payload), binary.BigEndian.Uint32(h[payloadSumAt:]); got != want {
		return nil, fmt.Errorf("%w: frame %d of %d bytes has checksum %08x, not %08x", ErrDamaged, c.in.frames, length, got, want)
	}
	c.in.frames++
	return payload, nil
}

// SetIdleTimeout makes Send and Receive, blocked ones too, fail with os.ErrDeadlineExceeded
// once they have waited that long for a byte to move. A new Conn has 0, which is no limit.
func (c *Conn) SetIdleTimeout(idle time.Duration) { c.socket.setIdle(idle) }

// WithinMachine reports whether the other end is known to need no network.
func (c *Conn) WithinMachine() bool {
	near, _ := c.socket.LocalAddr().(*net.TCPAddr)
	far, _ := c.socket.RemoteAddr().(*net.TCPAddr)
	return near != nil && far != nil && (far.IP.IsLoopback() || far.IP.Equal(near.IP))
}

// Encrypted reports whether the connection uses TLS.
func (c *Conn) Encrypted() bool { return c.records != nil }

// Close ends the connection and any blocked call. It never waits for the other end, so it
// sends no TLS goodbye: a stream of frames must mark its own end.
func (c *Conn) Close() error { return c.socket.Close() }
