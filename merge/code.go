package merge

import (
	"math/bits"

	"mrx/internal/base/word"
)

// A code stands for a key in the tournament (offset-value coding). Keys are
// read as digits of five bytes. Against a base that is not greater, a key is
// told by the first digit in which it differs:
//
//	| 1022 - the digit's number: 10 | its bytes: 40 | how many: 3 | run: 11 |
//
// Codes against one base order as their keys do, and then by run, unless they
// tie above the run. So a long prefix that keys share is compared once, not at
// each level, and a key equal to its base has nothing above the run.
type code uint64

const (
	runBits    = 11
	runMask    = 1<<runBits - 1
	digitBytes = 5
	digitShift = 54
	firstDigit = 1022
	// lastDigit stands for every later one too, and holds no bytes.
	lastDigit = firstDigit - 1

	exhausted = ^code(runMask)

	// MostRuns is the most runs that one merge takes.
	MostRuns = 1 << runBits
)

func (c code) run() int         { return int(c & runMask) }
func (c code) repeats() bool    { return c <= runMask }
func (c code) ties(d code) bool { return (c ^ d).repeats() }

func (c code) digit() uint { return firstDigit - uint(c>>digitShift) }

// final reports whether the key ends within the digit, so that keys with this code are equal.
func (c code) final() bool { return c>>runBits&7 < digitBytes && c.digit() != lastDigit }

// sharedBytes is a number of leading bytes that two keys with this code share.
func (c code) sharedBytes() int { return int(c.digit()) * digitBytes }

// codeOf codes a key that shares its first bytes with a base that is not greater.
func codeOf(key string, shared int) code {
	if shared == len(key) {
		return 0
	}
	if digit := uint(shared) / digitBytes; digit < lastDigit {
		return digitCode(key, digit)
	}
	return (firstDigit - lastDigit) << digitShift
}

// digitCode codes a key by one of its digits, or by the empty one after its last.
func digitCode(key string, digit uint) code {
	rest := key[digit*digitBytes:]
	value := bits.ReverseBytes64(word.Load(rest)) >> (64 - 8*digitBytes)
	return code(uint64(firstDigit-digit)<<digitShift | value<<(runBits+3) | uint64(min(len(rest), digitBytes))<<runBits)
}
