package spill

import "mrx/internal/base/bytesort"

// decodeVector is Decode up to a record that is long or cut short. It returns the bytes that it has passed too.
//
//go:noescape
func decodeVector(entries []bytesort.Entry, block []byte) (n, read int)

// packVector packs the leading short records for which dst has room, with deltaSlack to spare.
//
//go:noescape
func packVector(d *delta, dst []byte, records []string) (n, raw, stored int)

// unpackVector expands the leading short records that fit dst, as long as stored has
// capacity to spare. A record that is cut short makes it read beyond stored's length.
//
//go:noescape
func unpackVector(d *delta, dst, stored []byte) (read, written int)

// placesVector is RefWriter.Append for the leading records whose fronts are short, as long as they
// fit dst and take at most room when they are put together. It may write vectorFront beyond dst.
//
//go:noescape
func placesVector(dst []byte, records []string, before string, overhead, room int) (n, size, raw int)

// gatherVector is MappedInput.gather for a whole block. It returns the size of that, or 0 if a front is long.
//
//go:noescape
func gatherVector(l *MappedInput, buffer, places []byte) int
