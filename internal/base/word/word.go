// Package word views bytes as strings and as machine words without copying
// them. It holds the unsafe tricks that the hot loops share.
package word

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// String views b as a string, which changes if b does.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes views s as bytes, which must not be written to.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

const smallestPage = 4096

// CanOverread reports whether s is not empty, and the n bytes after it lie in the page of its last.
func CanOverread(s string, n uintptr) bool {
	last := uintptr(unsafe.Pointer(unsafe.StringData(s))) + uintptr(len(s)) - 1
	return s != "" && last%smallestPage < smallestPage-n
}

// Load returns the first eight bytes of s as a little-endian word, padded with
// zeros. It may read past a short string, but never into another page.
//
//go:nocheckptr
func Load(s string) uint64 {
	p := unsafe.Pointer(unsafe.StringData(s))
	if len(s) == 0 || uintptr(p)%smallestPage > smallestPage-8 {
		return loadPortable(s)
	}
	return *(*uint64)(p) & lowBytes[min(len(s), 8)]
}

var lowBytes = [9]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

func loadPortable(s string) uint64 {
	var padded [8]byte
	copy(padded[:], s)
	return binary.LittleEndian.Uint64(padded[:])
}

// CommonPrefix is the number of leading bytes that a and b share.
func CommonPrefix(a, b string) int {
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if diff := binary.LittleEndian.Uint64(Bytes(a[i:])) ^ binary.LittleEndian.Uint64(Bytes(b[i:])); diff != 0 {
			return i + bits.TrailingZeros64(diff)/8
		}
	}
	return min(n, i+bits.TrailingZeros64(Load(a[i:])^Load(b[i:]))/8)
}

// LoadPair is Load for the first sixteen bytes of s.
//
//go:nocheckptr
func LoadPair(s string) (first, second uint64) {
	p := unsafe.Pointer(unsafe.StringData(s))
	if len(s) == 0 || uintptr(p)%smallestPage > smallestPage-16 {
		return loadPortable(s), loadPortable(s[min(len(s), 8):])
	}
	mask := &lowBytePairs[min(len(s), 16)]
	return (*[2]uint64)(p)[0] & mask[0], (*[2]uint64)(p)[1] & mask[1]
}

// Masks returns what LoadPair would for n bytes, up to sixteen, that have all their bits set.
func Masks(n int) (first, second uint64) { return lowBytePairs[n][0], lowBytePairs[n][1] }

// Copy16 copies s, which has at most sixteen bytes, and may overwrite all of dst.
//
//go:nocheckptr
func Copy16(dst *[16]byte, s string) {
	if p := unsafe.Pointer(unsafe.StringData(s)); len(s) > 0 && uintptr(p)%smallestPage <= smallestPage-16 {
		*dst = *(*[16]byte)(p)
	} else {
		copy(dst[:], s)
	}
}

const allBytes = 1<<64 - 1

var lowBytePairs = [17][2]uint64{
	{}, {1<<8 - 1}, {1<<16 - 1}, {1<<24 - 1}, {1<<32 - 1}, {1<<40 - 1}, {1<<48 - 1}, {1<<56 - 1}, {allBytes},
	{allBytes, 1<<8 - 1}, {allBytes, 1<<16 - 1}, {allBytes, 1<<24 - 1}, {allBytes, 1<<32 - 1},
	{allBytes, 1<<40 - 1}, {allBytes, 1<<48 - 1}, {allBytes, 1<<56 - 1}, {allBytes, allBytes},
}

// IsASCII reports whether no byte of s has its high bit set.
func IsASCII(s string) bool {
	var all uint64
	for ; len(s) > 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64(Bytes(s))
	}
	return (all|Load(s))&Highs == 0
}

// BytesOf views values of a type that holds no pointers as their bytes.
func BytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// HasShortPrefix is strings.HasPrefix without a call, which costs more than comparing a few bytes.
func HasShortPrefix(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if s[i] != prefix[i] {
			return false
		}
	}
	return true
}

// OneIf is 1 if b is true, and else 0. It compiles to no branch.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
