package wire

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Version is the protocol's version. It changes whenever any message between peers does.
const Version = 7

// ErrNotPeer means that the other end speaks some other protocol.
var ErrNotPeer = errors.New("the other end is not an mrx peer")

// VersionError means that the other end is an mrx of another protocol version.
type VersionError struct{ Theirs int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the other end speaks mrx protocol version %d, and this one version %d: run the same mrx release on both",
		e.Theirs, Version)
}

// A hello opens each direction of a connection. Its layout is the same in every version,
// so that any two releases can name their difference. Numbers are big-endian.
//
//	0          8         10      12       44        48
//	| mrx-peer | version | flags | random | CRC-32C |
type hello [48]byte

const (
	magic         = "mrx-peer"
	versionAt     = 8
	flagsAt       = 10
	randomAt      = 12
	helloSumAt    = 44
	flagPlaintext = 1
)

func newHello(version uint16, plaintext bool) *hello {
	var h hello
	copy(h[:], magic)
	binary.BigEndian.PutUint16(h[versionAt:], version)
	if plaintext {
		binary.BigEndian.PutUint16(h[flagsAt:], flagPlaintext)
	}
	_, _ = rand.Read(h[randomAt:helloSumAt]) // documented never to fail
	binary.BigEndian.PutUint32(h[helloSumAt:], h.sum())
	return &h
}

func readHello(r io.Reader) (*hello, error) {
	var h hello
	// Another protocol may say less than a whole hello and then wait.
	n, err := io.ReadAtLeast(r, h[:], len(magic))
	if start := h[:min(n, len(magic))]; string(start) != magic[:len(start)] {
		return nil, fmt.Errorf("%w (it said %q): check the address and port", ErrNotPeer, h[:min(n, 24)])
	}
	if err == nil {
		_, err = io.ReadFull(r, h[n:])
	}
	if err != nil {
		return nil, fmt.Errorf("no greeting from the other end (is it a running mrx peer?): %w", err)
	}
	if binary.BigEndian.Uint32(h[helloSumAt:]) != h.sum() {
		return nil, fmt.Errorf("%w: wrong checksum in the greeting", ErrDamaged)
	}
	return &h, nil
}

func (h *hello) sum() uint32     { return crc32.Checksum(h[:helloSumAt], castagnoli()) }
func (h *hello) version() int    { return int(binary.BigEndian.Uint16(h[versionAt:])) }
func (h *hello) plaintext() bool { return binary.BigEndian.Uint16(h[flagsAt:])&flagPlaintext != 0 }
