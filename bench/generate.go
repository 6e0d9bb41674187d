// Package bench makes and checks the data of the TeraSort benchmark, byte for
// byte as gensort 1.5, valsort and Hadoop's TeraGen do.
package bench

import (
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// A record starts with its key, which is ordered as unsigned bytes.
const (
	RecordSize = 100
	KeySize    = 10
)

// Style is a layout of records. They compress differently, so a result has to
// say which one it used.
type Style string

// The styles. The zero Style is Gensort.
const (
	Gensort Style = "gensort"
	ASCII   Style = "ascii"
	Hadoop  Style = "hadoop"
)

// Generator makes records, each from its number alone.
type Generator struct {
	Style Style
	Skew  bool // many keys share their first bytes, as with gensort -s
}

// Check reports settings that have no meaning.
func (g Generator) Check() error {
	switch g.Style {
	case "", Gensort, ASCII:
		return nil
	case Hadoop:
		if g.Skew {
			return errors.New("--style hadoop has no skewed form; use --skew with gensort or ascii")
		}
		return nil
	}
	return fmt.Errorf("--style takes gensort, ascii or hadoop, not %q", g.Style)
}

// Fill writes as many records as fit in dst, from the one numbered first.
func (g Generator) Fill(dst []byte, first uint64) {
	switch g.Style {
	case ASCII:
		fillASCII(dst, first)
	case Hadoop:
		fillHadoop(dst, first)
	default:
		fillGensort(dst, first)
	}
	if g.Skew {
		g.skew(dst, first)
	}
}

// gensortMask keeps the ten parts of a record from repeating its neighbours' keys.
const gensortMask = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\xf0\xe8\xe4\xe2\xe1\xd8\xd4\xd2\xd1\xcc" +
	"\xca\xc9\xc6\xc5\xc3\xb8\xb4\xb2\xb1\xac" + "\xaa\xa9\xa6\xa5\xa3\x9c\x9a\x99\x96\x95" +
	"\x93\x8e\x8d\x8b\x87\x78\x74\x72\x71\x6c" + "\x6a\x69\x66\x65\x63\x5c\x5a\x59\x56\x55" +
	"\x53\x4e\x4d\x4b\x47\x3c\x3a\x39\x36\x35" + "\x33\x2e\x2d\x2b\x27\x1e\x1d\x1b\x17\x0f" +
	"\xc8\xc4\xc2\xc1\x98\x94\x92\x91\x8c\xe0" + "\x17\x0f\x33\x2e\x2d\x2b\x27\x1e\x1d\x1b"

// fillGensort lays out each record as its own key and the next nine, masked.
func fillGensort(dst []byte, first uint64) {
	const block, ahead = 256, RecordSize/KeySize - 1
	var keys [(block + ahead) * KeySize]byte
	mask := []byte(gensortMask)
	x := putKeys(keys[:ahead*KeySize], randomAt(first))
	for len(dst) >= RecordSize {
		n := min(block, len(dst)/RecordSize)
		x = putKeys(keys[ahead*KeySize:][:n*KeySize], x)
		for i := range n {
			subtle.XORBytes(dst[i*RecordSize:], keys[i*KeySize:], mask)
		}
		copy(keys[:ahead*KeySize], keys[n*KeySize:])
		dst = dst[n*RecordSize:]
	}
}

// putKeys fills dst with the binary keys that follow state x, and returns the
// last state.
func putKeys(dst []byte, x uint128) uint128 {
	for ; len(dst) >= KeySize; dst = dst[KeySize:] {
		x = x.next()
		putKey(dst, x)
	}
	return x
}

func putKey(dst []byte, x uint128) {
	binary.BigEndian.PutUint64(dst, x.hi)
	binary.BigEndian.PutUint16(dst[8:], uint16(x.lo>>48))
}

func fillHadoop(dst []byte, number uint64) {
	for x := randomAt(number); len(dst) >= RecordSize; dst, number = dst[RecordSize:], number+1 {
		x = x.next()
		record := dst[:RecordSize]
		putKey(record, x)
		copy(record[10:], "\x00\x11")
		putNumber(record[12:44], number)
		copy(record[44:], "\x88\x99\xaa\xbb")
		putFiller(record[48:96], x.lo)
		copy(record[96:], "\xcc\xdd\xee\xff")
	}
}

func fillASCII(dst []byte, number uint64) {
	const printable = 95
	for x := randomAt(number); len(dst) >= RecordSize; dst, number = dst[RecordSize:], number+1 {
		x = x.next()
		record := dst[:RecordSize]
		for i, rest := 0, x.hi; i < 8; i, rest = i+1, rest/printable {
			record[i] = ' ' + byte(rest%printable)
		}
		record[8] = ' ' + byte(x.lo%printable)
		record[9] = ' ' + byte(x.lo/printable%printable)
		copy(record[10:], "  ")
		putNumber(record[12:44], number)
		copy(record[44:], "  ")
		putFiller(record[46:98], x.lo)
		copy(record[98:], "\r\n")
	}
}

// putNumber writes n as 32 hex digits.
func putNumber(dst []byte, n uint64) {
	copy(dst, "0000000000000000")
	binary.BigEndian.PutUint64(dst[16:], hexDigits(uint32(n>>32)))
	binary.BigEndian.PutUint64(dst[24:], hexDigits(uint32(n)))
}

// hexDigits returns the eight upper-case digits of n, the last in the lowest byte.
func hexDigits(n uint32) uint64 {
	const ones = 0x0101010101010101
	w := uint64(n)
	w = (w | w<<16) & 0x0000ffff0000ffff
	w = (w | w<<8) & 0x00ff00ff00ff00ff
	w = (w | w<<4) & 0x0f0f0f0f0f0f0f0f
	letters := (w + 6*ones) >> 4 & ones
	return w + '0'*ones + letters*('A'-'9'-1)
}

// putFiller fills dst with the last hex digits of n, each four times.
func putFiller(dst []byte, n uint64) {
	for end := len(dst); end >= 4; end, n = end-4, n>>4 {
		binary.LittleEndian.PutUint32(dst[end-4:end], uint32("0123456789ABCDEF"[n&15])*0x01010101)
	}
}

// skew overwrites a random length of the front of each key with that of one
// plain record: the one whose number is the bit length of the record's own.
func (g Generator) skew(dst []byte, number uint64) {
	var model [RecordSize]byte
	length := -1
	for x := randomAt(number); len(dst) >= RecordSize; dst, number = dst[RecordSize:], number+1 {
		if bits.Len64(number) != length {
			length = bits.Len64(number)
			Generator{Style: g.Style}.Fill(model[:], uint64(length))
		}
		x = x.next()
		shared := x.lo >> 32 & 63
		if g.Style == ASCII {
			shared = shared & 7 * 8
		}
		if shared > 48 {
			shared = 0
		}
		own := ^uint64(0) >> shared
		binary.BigEndian.PutUint64(dst, binary.BigEndian.Uint64(dst)&own|binary.BigEndian.Uint64(model[:])&^own)
	}
}
