package peer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"mrx/cluster/wire"
	"mrx/split"
)

// refusal is the other end's own error. It leaves the link usable.
type refusal string

func (r refusal) Error() string { return string(r) }

// link is a connection that carries messages and streams of data.
type link struct {
	*wire.Conn
	// progress, if set, follows the other end's progress frames.
	progress *atomic.Int64
	received int64 // bytes of data
	heard    bool  // a frame has come since the last request

	// Each direction is one gob stream, so that types are described only once.
	encoder *gob.Encoder
	decoder *gob.Decoder
	out     bytes.Buffer
	in      bytes.Reader
}

func newLink(conn *wire.Conn) *link {
	l := &link{Conn: conn}
	l.encoder, l.decoder = gob.NewEncoder(&l.out), gob.NewDecoder(&l.in)
	return l
}

var (
	frameBuffers = sync.Pool{New: func() any { return new([dataFrame]byte) }}
	frameWriters = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, dataFrame) }}
)

func send[M message](l *link, kind byte, m M) error {
	defer func() { l.out = bytes.Buffer{} }()
	if err := l.encoder.Encode(m); err != nil {
		return err
	}
	return l.Send(kind, l.out.Bytes())
}

func decode[M message](l *link, payload []byte) (m M, err error) {
	l.in.Reset(payload)
	defer l.in.Reset(nil)
	if err := l.decoder.Decode(&m); err != nil {
		return m, fmt.Errorf("an unreadable message: %w", err)
	}
	return m, nil
}

// next returns the next frame that is not about progress, and a refusal as an error.
func (l *link) next(buffer []byte, longest int) (byte, []byte, error) {
	for {
		kind, payload, err := l.Receive(buffer, longest)
		switch l.heard = l.heard || err == nil; {
		case errors.Is(err, io.EOF):
			return 0, nil, errors.New("the connection was closed")
		case err != nil:
			return 0, nil, err
		case kind == kindRefusal:
			return 0, nil, refusal(payload)
		case kind != kindProgress:
			return kind, payload, nil
		case l.progress != nil && len(payload) == 8:
			l.progress.Store(int64(binary.LittleEndian.Uint64(payload)))
		}
	}
}

func unexpected(kind byte) error { return fmt.Errorf("an unexpected frame of kind %d", kind) }

// expect waits for a frame that says nothing but its kind.
func (l *link) expect(want byte) error {
	kind, _, err := l.next(make([]byte, 8), dataFrame)
	if err == nil && kind != want {
		return unexpected(kind)
	}
	return err
}

func receive[M message](l *link, want byte) (m M, err error) {
	kind, payload, err := l.next(nil, longestMessage)
	if err != nil {
		return m, err
	}
	if kind != want {
		return m, unexpected(kind)
	}
	return decode[M](l, payload)
}

// beat sends count at every interval until ctx ends or a frame cannot be sent.
func (l *link) beat(ctx context.Context, interval time.Duration, count func() int64) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			if err := l.Send(kindProgress, binary.LittleEndian.AppendUint64(nil, uint64(count()))); err != nil {
				return err
			}
		}
	}
}

// sendData sends what write gives as a stream. If write fails, the other end is
// told why; the error is only ever the link's own.
func (l *link) sendData(write func(io.Writer) error) error {
	w := frameWriters.Get().(*bufio.Writer)
	defer frameWriters.Put(w)
	w.Reset(dataWriter{l})
	err := write(w)
	if err == nil {
		err = w.Flush()
	}
	if err != nil {
		return l.refuse(err)
	}
	return l.Send(kindEnd)
}

func (l *link) refuse(cause error) error {
	text := cause.Error()
	return l.Send(kindRefusal, []byte(text[:min(len(text), dataFrame)]))
}

type dataWriter struct{ *link }

func (w dataWriter) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		frame := p[n:min(len(p), n+dataFrame)]
		if err = w.Send(kindData, frame); err == nil {
			n += len(frame)
		}
	}
	return n, err
}

// receiveData hands a stream to read, which must take all of it.
func (l *link) receiveData(read func(io.Reader) error) error {
	buffer := frameBuffers.Get().(*[dataFrame]byte)
	defer frameBuffers.Put(buffer)
	r := &dataReader{link: l, buffer: buffer[:]}
	if err := read(r); err != nil {
		return err
	}
	switch n, err := r.Read(make([]byte, 1)); {
	case n > 0:
		return errors.New("more data than was asked for")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

type dataReader struct {
	*link
	buffer, unread []byte
	ended          bool
}

func (r *dataReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.ended {
			return 0, io.EOF
		}
		direct, into := len(p) >= dataFrame, r.buffer
		if direct {
			into = p
		}
		kind, payload, err := r.next(into, dataFrame)
		if r.received += int64(len(payload)); err != nil {
			return 0, err
		}
		switch r.ended = kind == kindEnd; {
		case !r.ended && kind != kindData:
			return 0, unexpected(kind)
		case direct && len(payload) > 0:
			return len(payload), nil
		}
		r.unread = payload
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// sendStretch sends bytes of a file, which must have them all, and be as it was listed.
func (l *link) sendStretch(file split.File, opened split.Bytes, s stretch) error {
	return l.sendData(func(w io.Writer) error {
		if s.Measure {
			size, err := file.SizeNow(opened)
			if err == nil {
				_, err = w.Write(binary.LittleEndian.AppendUint64(nil, uint64(size)))
			}
			return err
		}
		n, err := io.Copy(w, io.NewSectionReader(opened, s.Offset, s.Length))
		if err == nil && n < s.Length {
			return fmt.Errorf("%s was cut short while the job ran", file.Name)
		}
		return cmp.Or(err, file.Verify(opened))
	})
}

func (l *link) receiveStretch(p []byte) error {
	return l.receiveData(func(r io.Reader) error {
		_, err := io.ReadFull(r, p)
		return err
	})
}
