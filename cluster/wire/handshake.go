// Package wire connects a coordinator and its peers: authenticated, encrypted, checksummed frames over TCP.
//
// A connection opens in three steps:
//
//  1. Each end sends a hello, with its protocol version and a random challenge.
//  2. Unless both hellos offer plaintext, TLS 1.3 starts, under a throwaway certificate.
//  3. The dialer, and only then the listener, proves that it has the secret, by an HMAC of
//     both hellos and of keying material exported from the TLS session (RFC 8446, section 7.5).
//
// A proof is good for one session alone, so nobody in the middle can pass it on. A stranger who
// dials a peer, or who overhears an encrypted connection, learns nothing to test guesses against.
package wire

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	// handshakeBytes is all that is read before the other end is known. A handshake needs 2 KB.
	handshakeBytes = 8 << 10
)

// ErrSecret means that the two ends have different secrets.
var ErrSecret = errors.New("authentication failed: the two ends have different secrets; give both the same " +
	SecretVariable + " or --secret-file")

// The kinds of the handshake's frames. Callers are free to use the same numbers.
const (
	kindProof byte = iota
	kindRefusal
)

// A role is mixed into a proof, so that it cannot be sent back to its maker.
type role string

const (
	dialer   role = "dialer"
	listener role = "listener"
)

// Handshake is the dialer's side of opening raw, which it closes on failure.
// Errors leave it to the caller to name the peer.
func Handshake(ctx context.Context, raw net.Conn, security Security) (*Conn, error) {
	return handshake{role: dialer, security: security}.run(ctx, raw)
}

type handshake struct {
	role     role
	security Security
	greeted  func() // if set, called once the other end has sent a valid hello
}

func (h handshake) run(ctx context.Context, raw net.Conn) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = raw.Close() })
	conn, err := h.open(&socket{Conn: raw, unproven: true})
	if !stop() {
		err = context.Cause(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("connected, but got no answer in time (is it a running mrx peer?): %w", err)
		}
	}
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return conn, nil
}

func (h handshake) open(s *socket) (*Conn, error) {
	key, err := h.security.key()
	if err != nil {
		return nil, err
	}
	first, second, err := h.greet(s)
	if err != nil {
		return nil, err
	}
	conn := &Conn{socket: s, stream: s}
	var binding []byte
	if !first.plaintext() || !second.plaintext() {
		conn.records = &gatherer{Conn: s}
		if conn.stream, binding, err = encrypt(conn.records, h.role); err != nil {
			return nil, fmt.Errorf("starting TLS: %w", err)
		}
	}
	proof := func(r role) []byte {
		mac := hmac.New(sha256.New, key)
		mac.Write(slices.Concat([]byte(r), first[:], second[:], binding))
		return mac.Sum(nil)
	}
	if h.role == dialer {
		err = proveFirst(conn, proof(dialer), proof(listener))
	} else {
		err = proveSecond(conn, proof(listener), proof(dialer))
	}
	s.unproven = err != nil
	return conn, err
}

// greet exchanges hellos, and returns the dialer's and then the listener's.
func (h handshake) greet(s *socket) (first, second *hello, err error) {
	ours := newHello(Version, h.security.Plaintext)
	if h.role == dialer {
		if _, err := s.Write(ours[:]); err != nil {
			return nil, nil, err
		}
	}
	theirs, err := readHello(s)
	if err != nil {
		return nil, nil, err
	}
	if h.greeted != nil {
		h.greeted()
	}
	first, second = ours, theirs
	if h.role == listener {
		first, second = theirs, ours
		_, err = s.Write(ours[:])
	}
	if theirs.version() != Version {
		err = &VersionError{Theirs: theirs.version()}
	}
	return first, second, err
}

func proveFirst(conn *Conn, ours, theirs []byte) error {
	if err := conn.Send(kindProof, ours); err != nil {
		return err
	}
	return expectProof(conn, theirs)
}

func proveSecond(conn *Conn, ours, theirs []byte) error {
	err := expectProof(conn, theirs)
	if errors.Is(err, ErrSecret) {
		_ = conn.Send(kindRefusal) // a courtesy: the connection ends either way
	}
	if err != nil {
		return err
	}
	return conn.Send(kindProof, ours)
}

func expectProof(conn *Conn, want []byte) error {
	kind, got, err := conn.Receive(nil, len(want))
	if err != nil {
		return fmt.Errorf("handshake cut short: %w", err)
	}
	if kind != kindProof || !hmac.Equal(got, want) {
		return ErrSecret
	}
	return nil
}
