package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestConcurrentSendersKeepFramesWhole(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	sizes := []int{0, 1, 100, 16<<10 - 13, 16 << 10, 70_000, len(data)}
	for _, security := range modes {
		near, far := sockets(t)
		client, server := connect(t, near, far, security, security)
		var senders sync.WaitGroup
		for kind, size := range sizes {
			senders.Go(func() {
				for _, cut := range []int{0, size / 3, size} {
					if err := client.Send(byte(kind), data[:cut], data[cut:size]); err != nil {
						t.Error(err)
					}
				}
			})
		}
		buffer := make([]byte, 1, 70_000)
		for range 3 * len(sizes) {
			kind, got, err := server.Receive(buffer, len(data))
			check(t, err)
			if !bytes.Equal(got, data[:sizes[kind]]) {
				t.Fatalf("frame of kind %d is wrong", kind)
			}
			if len(got) > 0 && (&got[0] == &buffer[0]) != (len(got) <= cap(buffer)) {
				t.Errorf("%d bytes went to the wrong buffer", len(got))
			}
		}
		senders.Wait()
		check(t, client.Close())
		_, _, err := server.Receive(nil, 0)
		expect(t, err, io.EOF)
	}
}

// A tape is a connection to a buffer.
type tape struct {
	net.Conn
	data *bytes.Buffer
}

func (c tape) Read(p []byte) (int, error)  { return c.data.Read(p) }
func (c tape) Write(p []byte) (int, error) { return c.data.Write(p) }

func record(t testing.TB, payloads ...string) []byte {
	var data bytes.Buffer
	conn := &Conn{stream: tape{data: &data}}
	for _, payload := range payloads {
		check(t, conn.Send(9, []byte(payload)))
	}
	return data.Bytes()
}

func play(data []byte) *Conn { return &Conn{stream: tape{data: bytes.NewBuffer(data)}} }

func TestEveryFlippedBitAndCutIsCaught(t *testing.T) {
	frame := record(t, "some payload")
	for bit := range 8 * len(frame) {
		damaged := bytes.Clone(frame)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, _, err := play(damaged).Receive(nil, 1<<32)
		expect(t, err, ErrDamaged)
	}
	for length := 1; length < len(frame); length++ {
		_, _, err := play(frame[:length]).Receive(nil, 100)
		expect(t, err, io.ErrUnexpectedEOF)
	}
	for bit := 8 * len(magic); bit < 8*len(hello{}); bit++ {
		damaged := newHello(Version, false)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, err := readHello(bytes.NewReader(damaged[:]))
		expect(t, err, ErrDamaged)
	}
}

func TestLostFrameIsCaught(t *testing.T) {
	_, _, err := play(record(t, "a", "b")[len(header{})+1:]).Receive(nil, 100)
	expect(t, err, ErrDamaged)
}

func TestLongFrameEndsTheStream(t *testing.T) {
	conn := play(record(t, "four", ""))
	for _, longest := range []int{3, 100} {
		_, _, err := conn.Receive(make([]byte, 100), longest)
		expect(t, err, ErrTooLong)
	}
}

func TestDamageOnTheNetwork(t *testing.T) {
	for _, security := range modes {
		for _, at := range []int{0, 1, 8, 40} {
			near, far := sockets(t)
			faulty := &tap{Conn: near}
			client, server := connect(t, faulty, far, security, security)
			faulty.change = func(p []byte) []byte { p[at] ^= 4; return p }
			check(t, client.Send(1, make([]byte, 100)))
			_, _, err := server.Receive(nil, 100)
			expect(t, err, ErrDamaged)
		}
	}
}

func TestIdleTimeout(t *testing.T) {
	for _, security := range modes {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			client, server := connect(t, near, far, security, security)
			time.AfterFunc(time.Hour, func() { server.SetIdleTimeout(time.Minute) })
			start := time.Now()
			_, _, err := server.Receive(nil, 0)
			expect(t, err, os.ErrDeadlineExceeded)
			if waited := time.Since(start); waited != time.Hour+time.Minute {
				t.Errorf("Receive waited %v", waited)
			}

			client.SetIdleTimeout(time.Minute)
			check(t, far.SetReadDeadline(time.Time{}))
			go func() {
				for range 10 {
					time.Sleep(59 * time.Second)
					_, _ = far.Read(make([]byte, 1))
				}
			}()
			start = time.Now()
			expect(t, client.Send(1, make([]byte, 100)), os.ErrDeadlineExceeded)
			if waited := time.Since(start) - 10*59*time.Second; waited < time.Minute || waited > 70*time.Second {
				t.Errorf("Send waited %v after the last byte moved", waited)
			}
		})
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(record(f, "one", "", "three"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var again bytes.Buffer
		in, out := play(data), &Conn{stream: tape{data: &again}}
		for {
			kind, payload, err := in.Receive(nil, 64)
			if err != nil {
				if !bytes.HasPrefix(data, again.Bytes()) || errors.Is(err, io.EOF) != (again.Len() == len(data)) {
					t.Fatalf("read %x as %x, then %v", data, again.Bytes(), err)
				}
				return
			}
			check(t, out.Send(kind, payload))
		}
	})
}

func FuzzHandshake(f *testing.F) {
	f.Add([]byte("GET / HTTP/1.1\r\n\r\n"))
	f.Add(append(newHello(Version, false)[:], 22, 3, 1, 0, 4, 1, 0, 0, 0))
	f.Add(append(newHello(Version, true)[:], record(f, "a proof")...))
	f.Fuzz(func(t *testing.T, data []byte) {
		near, far := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, far) }()
		go func() { _, _ = far.Write(data); _ = far.Close() }()
		if _, err := accept(near, plaintext); err == nil {
			t.Fatal("accepted without the secret")
		}
	})
}

func BenchmarkFrames(b *testing.B) {
	for name, security := range modes {
		for _, size := range []int{32 << 10, 1 << 20} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				near, far := sockets(b)
				client, server := connect(b, near, far, security, security)
				client.SetIdleTimeout(time.Minute)
				server.SetIdleTimeout(time.Minute)
				payload, buffer := make([]byte, size), make([]byte, size)
				go func() {
					for client.Send(1, payload) == nil {
					}
				}()
				b.SetBytes(int64(size))
				for b.Loop() {
					_, _, err := server.Receive(buffer, size)
					check(b, err)
				}
			})
		}
	}
}

func BenchmarkHandshake(b *testing.B) {
	for b.Loop() {
		near, far := net.Pipe()
		connect(b, near, far, encrypted, encrypted)
	}
}
