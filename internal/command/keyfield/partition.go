package keyfield

import (
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func hashBytes(h int32, s string) int32 {
	for i := range len(s) {
		h = 31*h + int32(int8(s[i]))
	}
	return h
}

func partOf(h int32, parts int) uint32 { return uint32(h&math.MaxInt32) % uint32(parts) }

// HashPart is the part that Hadoop gives a key by default.
func HashPart(key string, parts int) uint32 { return partOf(hashBytes(1, key), parts) }

// OffsetPart is HashPart for a key that Hadoop holds as a number.
func OffsetPart(key string, parts int) uint32 {
	n, _ := strconv.ParseUint(key, 10, 64) // mrx wrote it
	return partOf(int32(n^n>>32), parts)
}

// Part is the part that KeyFieldBasedPartitioner gives a key.
func (s *Spec) Part(key string, parts int) uint32 {
	key = AsJavaReads(key)
	var h int32
	for _, k := range s.stretches {
		text, _ := s.cut(key, k)
		h = hashBytes(h, text)
	}
	if s.stretches == nil {
		var units [2]uint16
		for _, r := range key {
			for _, unit := range utf16.AppendRune(units[:0], r) {
				h = 31*h + int32(unit)
			}
		}
	}
	return partOf(h, parts)
}

// AsJavaReads replaces what is not UTF-8, as a passage through a Java string does.
func AsJavaReads(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	valid, _ := unicode.UTF8.NewDecoder().String(s) // it replaces, and never fails
	return valid
}
