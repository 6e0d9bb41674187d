package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"strings"

	"mrx/internal/storage/decoding"
	"mrx/internal/storage/inflate"
)

const (
	gzipMagic = "\x1f\x8b\x08"
	// emptyMember holds no data.
	emptyMember = gzipMagic + "\x00\x00\x00\x00\x00\x00\xff" + "\x03\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00"
)

func startsGzip(head []byte) bool {
	const reservedFlags = 0xe0
	return startsWith(head, gzipMagic) && (len(head) == len(gzipMagic) || head[3]&reservedFlags == 0)
}

// gzipMembers cuts an archive between members that tell their length, as BGZF's
// do. From the first other one on, it is one stream.
func gzipMembers(source *bufio.Reader, room, threads int) cutter {
	var streamed bool
	return func(most int) (*part, error) {
		if streamed {
			return nil, io.EOF
		}
		var stored []byte
		size := 0
		for most >= 2*leastPart && max(size, len(stored)) < leastPart {
			member, length := peekBGZF(source)
			if member == nil {
				break
			}
			stored, size = append(stored, member...), size+length
			_, _ = source.Discard(len(member)) // it is buffered
		}
		if streamed = stored == nil; streamed {
			// What follows a member is judged otherwise than the start of a file.
			return &part{stream: inflate.NewSharedGzipReader(io.MultiReader(strings.NewReader(emptyMember), source), room, threads)}, nil
		}
		return &part{size: size + 1, decode: func(dst []byte) ([]byte, error) {
			return readWhole(inflate.NewGzipReader(bytes.NewReader(stored)), dst[:size+1])
		}}, nil
	}
}

// peekBGZF returns the next member and the length of its data, if it is BGZF's and is all there.
func peekBGZF(source *bufio.Reader) (member []byte, length int) {
	const headerSize, extraField, largest = 18, "\x06\x00BC\x02\x00", 64 << 10
	header, _ := source.Peek(headerSize) // a fault shows again
	if len(header) < headerSize || !startsWith(header, gzipMagic+"\x04") || !startsWith(header[10:], extraField) {
		return nil, 0
	}
	member, err := source.Peek(int(binary.LittleEndian.Uint16(header[16:])) + 1)
	if err != nil || len(member) < headerSize {
		return nil, 0
	}
	if length = int(binary.LittleEndian.Uint32(member[len(member)-4:])); length > largest {
		return nil, 0
	}
	return member, length
}

// readWhole returns all of r in dst, which it should not fill.
func readWhole(r io.Reader, dst []byte) ([]byte, error) {
	n, err := decoding.Fill(r, dst)
	switch err {
	case nil:
		return dst[:0], errLonger
	case io.EOF:
		return dst[:n], nil
	}
	return dst[:n], err
}
