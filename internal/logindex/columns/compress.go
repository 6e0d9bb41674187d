package columns

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	unzstd "mrx/internal/storage/zstd"
)

// On a few hundred KB of text zstd is hardly smaller than gzip, and with the times of
// the lines an index would be larger. Brotli gains a tenth, and is too slow for more.
const (
	// brotliMark starts a section in Brotli, where a zstd frame has its magic number.
	brotliMark = 0
	// An Encoder uses Brotli for a block if it has had at most brotliText with that, and
	// its slow search if at most thoroughText. Sections under leastBrotli gain too little.
	brotliText, thoroughText, leastBrotli = 768 << 10, 64 << 10, 2 << 10
)

// Slack is the room beyond their end that lets decompressed bytes be copied in whole words.
const Slack = 32

// Compress appends data as a zstd frame, or nothing if it is empty.
func (e *Encoder) Compress(dst, data []byte) []byte { return compress(e.fast, dst, data) }

func compress(with *zstd.Encoder, dst, data []byte) []byte {
	if len(data) == 0 {
		return dst
	}
	return with.EncodeAll(data, dst)
}

// compressText is Compress with more effort.
func (e *Encoder) compressText(dst, text []byte) []byte {
	switch {
	case e.BlockSize < MaxSize || e.total > brotliText:
		return compress(e.strong, dst, text)
	case len(text) < leastBrotli:
		return compress(e.fast, dst, text) // the strong one would take its memory beside Brotli's
	}
	options := brotli.WriterOptions{Quality: 5, LGWin: max(16, bits.Len(uint(len(text))))}
	if e.total <= thoroughText {
		options.Quality = 10
	}
	out := bytes.NewBuffer(binary.AppendUvarint(append(dst, brotliMark), uint64(len(text))))
	w := brotli.NewWriterOptions(out, options)
	_, _ = w.Write(text) // a Buffer takes all
	_ = w.Close()
	return out.Bytes()
}

// Decompress returns a compressed section's contents, in buffer if they fit. They may have at most size bytes.
func Decompress(buffer, stored []byte, size int) ([]byte, error) {
	if len(stored) > 0 && stored[0] == brotliMark {
		return decompressBrotli(buffer, stored[1:], size)
	}
	var header zstd.Header
	if header.Decode(stored) == nil && header.HasFCS {
		size = int(min(header.FrameContentSize, uint64(size)))
	} else {
		size = min(size, 256) // longer frames state their size
	}
	data := slices.Grow(buffer[:0], size+unzstd.Slack)[:size]
	n, err := unzstd.Decode(data, stored)
	if err != nil {
		return nil, ErrMalformed
	}
	return data[:n], nil
}

func decompressBrotli(buffer, stored []byte, most int) ([]byte, error) {
	size, n := binary.Uvarint(stored)
	if n <= 0 || size > uint64(most) {
		return nil, ErrMalformed
	}
	data := slices.Grow(buffer[:0], int(size)+Slack)[:size]
	if _, err := io.ReadFull(brotli.NewReader(bytes.NewReader(stored[n:])), data); err != nil {
		return nil, ErrMalformed
	}
	return data, nil
}
