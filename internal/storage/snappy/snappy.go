// Package snappy decodes Snappy's blocks, in which most Parquet is stored. It exists for speed:
// a column's literals and copies are short and come in no order that a processor could
// predict, so its loop has no branch on which is next. Without that loop, s2 does the work.
package snappy

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"
)

// Slack is the capacity that both of Decode's buffers need beyond their lengths.
const Slack = 80

// ErrSize says that a block is not of the length expected.
var ErrSize = errors.New("it does not unpack to the size that its header gives")

// Decode fills all of dst from the block src.
func Decode(dst, src []byte) error {
	size, n := binary.Uvarint(src)
	if n <= 0 || size != uint64(len(dst)) {
		return ErrSize
	}
	if decodeFast(dst[:len(dst):len(dst)+Slack], src[n:len(src):len(src)+Slack]) {
		return nil
	}
	_, err := s2.Decode(dst, src)
	return err
}
