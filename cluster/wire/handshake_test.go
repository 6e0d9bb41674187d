package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testSecret = "test-secret-0123456789"

var (
	encrypted = Security{Secret: testSecret}
	plaintext = Security{Secret: testSecret, Plaintext: true}
	modes     = map[string]Security{"tls": encrypted, "plaintext": plaintext}
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func listen(t testing.TB) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func sockets(t testing.TB) (near, far net.Conn) {
	l := listen(t)
	near, err := net.Dial("tcp", l.Addr().String())
	check(t, err)
	far, err = l.Accept()
	check(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return near, far
}

type outcome struct {
	conn *Conn
	err  error
}

func accepting(raw net.Conn, security Security) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		conn, err := accept(raw, security)
		done <- outcome{conn, err}
	}()
	return done
}

func connect(t testing.TB, near, far net.Conn, dialing, listening Security) (client, server *Conn) {
	accepted := accepting(far, listening)
	client, err := Handshake(t.Context(), near, dialing)
	other := <-accepted
	check(t, errors.Join(err, other.err))
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return client, other.conn
}

// A tap records what is written, and lets a test change it first.
type tap struct {
	net.Conn
	written bytes.Buffer
	change  func([]byte) []byte
}

func (c *tap) Write(p []byte) (int, error) {
	sent := bytes.Clone(p)
	if c.change != nil {
		sent = c.change(sent)
	}
	c.written.Write(sent)
	_, err := c.Conn.Write(sent)
	return len(p), err
}

func TestEncryptedUnlessBothSayPlaintext(t *testing.T) {
	for _, dialing := range modes {
		for _, listening := range modes {
			near, far := sockets(t)
			overheard := &tap{Conn: near}
			client, server := connect(t, overheard, far, dialing, listening)
			check(t, client.Send(7, []byte("private words")))
			_, got, err := server.Receive(nil, 100)
			check(t, err)
			want := !dialing.Plaintext || !listening.Plaintext
			hidden := !bytes.Contains(overheard.written.Bytes(), got)
			if string(got) != "private words" || hidden != want || client.Encrypted() != want || server.Encrypted() != want {
				t.Errorf("plaintext %v to %v: got %q, hidden %v", dialing.Plaintext, listening.Plaintext, got, hidden)
			}
		}
	}
}

func TestWrongSecretIsNamedAtBothEnds(t *testing.T) {
	for _, security := range modes {
		near, far := sockets(t)
		answer := &tap{Conn: far}
		accepted := accepting(answer, security)
		_, err := Handshake(t.Context(), near, Security{Secret: "another-secret-0123456789", Plaintext: true})
		expect(t, err, ErrSecret)
		expect(t, (<-accepted).err, ErrSecret)
		if n := answer.written.Len(); security.Plaintext && n != len(hello{})+len(header{}) {
			t.Errorf("a stranger got %d bytes, more than a hello and an empty refusal", n)
		}
	}
}

func TestProofIsGoodForOneConnection(t *testing.T) {
	near, far := sockets(t)
	recorded := &tap{Conn: near}
	connect(t, recorded, far, plaintext, plaintext)
	near, far = sockets(t)
	_, err := near.Write(recorded.written.Bytes())
	check(t, err)
	_, err = accept(far, plaintext)
	expect(t, err, ErrSecret)
}

func TestListenerMustProveItself(t *testing.T) {
	near, far := sockets(t)
	go func() { _, _ = io.Copy(far, far) }() // an echo server returns the dialer's own proof
	_, err := Handshake(t.Context(), near, plaintext)
	expect(t, err, ErrSecret)
}

func TestProxyThatOpensTLSIsRefused(t *testing.T) {
	near, front := sockets(t)
	back, far := sockets(t)
	go func() {
		defer func() { _ = front.Close() }()
		_, _ = io.CopyN(back, front, int64(len(hello{})))
		_, _ = io.CopyN(front, back, int64(len(hello{})))
		fromDialer, _, frontErr := encrypt(front, listener)
		toListener, _, backErr := encrypt(back, dialer)
		if frontErr == nil && backErr == nil {
			go func() { _, _ = io.Copy(toListener, fromDialer) }()
			_, _ = io.Copy(fromDialer, toListener)
		}
	}()
	accepted := accepting(far, encrypted)
	_, err := Handshake(t.Context(), near, encrypted)
	expect(t, err, ErrSecret)
	expect(t, (<-accepted).err, ErrSecret)
}

func TestOtherVersionsAndProtocolsAreNamed(t *testing.T) {
	for _, r := range []role{dialer, listener} {
		meet := func(greeting []byte) (heard net.Conn, err error) {
			near, far := sockets(t)
			_, err = far.Write(greeting)
			check(t, err)
			_, err = handshake{role: r, security: encrypted}.run(t.Context(), near)
			return far, err
		}
		far, err := meet(newHello(Version+1, false)[:])
		if named, ok := errors.AsType[*VersionError](err); !ok || named.Theirs != Version+1 {
			t.Errorf("%s: got %v", r, err)
		}
		if ours, err := readHello(far); err != nil || ours.version() != Version {
			t.Errorf("the %s did not tell its version: %v", r, err)
		}
		_, err = meet([]byte("SSH-2.0-OpenSSH_9.2\r\n"))
		expect(t, err, ErrNotPeer)
	}
}

func TestHandshakeIsBounded(t *testing.T) {
	near, _ := sockets(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := Handshake(ctx, near, encrypted)
	expect(t, err, context.DeadlineExceeded)

	near, far := sockets(t)
	longRecord := append([]byte{22, 3, 1, 0x3f, 0xff}, make([]byte, 0x3fff)...)
	_, err = near.Write(append(newHello(Version, false)[:], longRecord...))
	check(t, err)
	_, err = accept(far, encrypted)
	expect(t, err, ErrNotPeer)
}

func TestLoadSecret(t *testing.T) {
	t.Setenv(SecretVariable, "")
	if _, err := LoadSecret(""); err == nil || !strings.Contains(err.Error(), SecretVariable) {
		t.Errorf("without a secret: %v", err)
	}
	fresh := NewSecret()
	t.Setenv(SecretVariable, fresh)
	if got, err := LoadSecret(""); got != fresh || got == NewSecret() {
		t.Errorf("got %q, %v", got, err)
	}
	for text, want := range map[string]string{
		testSecret + "\n":                    testSecret,
		"\ufeff" + testSecret + "\r\n":       testSecret,
		"0123456789abcdef":                   "0123456789abcdef",
		"0123456789abcde\n":                  "",
		strings.Repeat("é", 15):              "",
		strings.Repeat("x", 3*longestSecret): "",
		"":                                   "",
	} {
		path := filepath.Join(t.TempDir(), "secret")
		check(t, os.WriteFile(path, []byte(text), 0o600))
		if got, err := LoadSecret(path); got != want || (err == nil) != (want != "") {
			t.Errorf("%.30q: got %q, %v", text, got, err)
		}
	}
}

// accept is the listener's side of opening raw.
func accept(raw net.Conn, security Security) (*Conn, error) {
	return handshake{role: listener, security: security}.run(context.Background(), raw)
}
