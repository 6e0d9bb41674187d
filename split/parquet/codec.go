package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"mrx/internal/storage/decoding"
	"mrx/internal/storage/inflate"
	"mrx/internal/storage/snappy"
	"mrx/internal/storage/zstd"
)

var errPageSize = errors.New("it does not unpack to the size that its header gives")

// decompressor unpacks the pages of all of a Reader's columns.
type decompressor struct {
	room   *room
	stored []byte // a page as it is in the file
	// brotliRoom is what has been set aside for brotli's window.
	brotliRoom int
	brotli     *brotli.Reader
}

func checkCodec(codec format.CompressionCodec) error {
	if codec == format.LZO || codec < format.Uncompressed || codec > format.Lz4Raw {
		return fmt.Errorf("it is compressed with %v (codec %d), which mrx does not read; write it again with zstd or snappy", codec, int(codec))
	}
	return nil
}

// unpack fills all of page, and no more, from src.
func (d *decompressor) unpack(codec format.CompressionCodec, page, src []byte) (err error) {
	if len(page) == 0 {
		return nil // some writers store nothing at all for it
	}
	var n int
	switch codec {
	case format.Snappy:
		n, err = len(page), snappy.Decode(page, src)
	case format.Zstd:
		n, err = zstd.Decode(page, src)
	case format.Gzip:
		n, err = readAll(page, inflate.NewGzipReader(bytes.NewReader(src)))
	case format.Brotli:
		if err := d.reserveBrotli(len(page)); err != nil {
			return err
		}
		if err = d.brotli.Reset(bytes.NewReader(src)); err == nil {
			n, err = readAll(page, d.brotli)
		}
	case format.Lz4, format.Lz4Raw:
		// The older name stands for Hadoop's frames, but early Arrow wrote a bare block under it.
		if n = len(page); codec == format.Lz4Raw || !unpackHadoopLZ4(page, src) {
			n, err = lz4.UncompressBlock(src, page)
		}
	default:
		n = len(src)
		copy(page, src)
	}
	if err == nil && n != len(page) {
		err = errPageSize
	}
	if err != nil {
		return damaged("a page in %v: %w", codec, err)
	}
	return nil
}

// reserveBrotli allows for a window that doubles until it holds the page.
func (d *decompressor) reserveBrotli(page int) error {
	const largestWindow = 16 << 20
	if need := min(2*page, largestWindow); need > d.brotliRoom {
		if err := d.room.take(need - d.brotliRoom); err != nil {
			return err
		}
		d.brotliRoom = need
	}
	if d.brotli == nil {
		d.brotli = brotli.NewReader(nil)
	}
	return nil
}

// readAll asks for one byte more, which lies in the page's padding, so that it comes to the stream's checksum.
func readAll(page []byte, r io.Reader) (int, error) {
	n, err := decoding.Fill(r, page[:len(page)+1])
	if err == io.EOF {
		return n, nil
	}
	return n, err
}

// unpackHadoopLZ4 reads frames, each of its length and then blocks with their stored lengths.
func unpackHadoopLZ4(page, src []byte) bool {
	next := func() int {
		if len(src) < 4 {
			return -1
		}
		n := binary.BigEndian.Uint32(src)
		src = src[4:]
		return int(n)
	}
	for len(src) > 0 {
		left := next()
		if left < 0 || left > len(page) {
			return false
		}
		for left > 0 {
			stored := next()
			if stored <= 0 || stored > len(src) {
				return false
			}
			n, err := lz4.UncompressBlock(src[:stored], page[:left])
			if err != nil {
				return false
			}
			page, src, left = page[n:], src[stored:], left-n
		}
	}
	return len(page) == 0
}
