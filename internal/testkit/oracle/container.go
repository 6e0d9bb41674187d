package oracle

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// encode writes a file's text in the input's encoding, or behind a byte order mark.
func (h habits) encode(file []byte, d dice) []byte {
	switch {
	case h.encoding == "gb18030":
		encoded, _ := simplifiedchinese.GB18030.NewEncoder().Bytes(file) // it has every character
		return encoded
	case h.encoding == "utf-16le":
		return inUTF16(string(file), binary.LittleEndian)
	case !h.marked:
		return file
	case d.oneIn(2):
		return append([]byte("\ufeff"), file...)
	}
	return inUTF16("\ufeff"+string(file), oneOf[binary.AppendByteOrder](d, binary.LittleEndian, binary.BigEndian))
}

func inUTF16(text string, order binary.AppendByteOrder) (encoded []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return encoded
}

// compress packs a file as its name says: gzip and lz4 in two parts, as cat joins them.
// Writes to a buffer cannot fail.
func compress(path string, content []byte, d dice) []byte {
	var packed bytes.Buffer
	cut := d.IntN(len(content) + 1)
	parts := [][]byte{content[:cut], content[cut:]}
	switch {
	case strings.HasSuffix(path, ".gz") || path == "-" && d.oneIn(4):
		for _, member := range parts {
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
			_, _ = w.Write(member)
			_ = w.Close()
		}
	case strings.HasSuffix(path, ".lz4"):
		for _, frame := range parts {
			w := lz4.NewWriter(&packed)
			_ = w.Apply(lz4.BlockSizeOption(lz4.Block64Kb))
			_, _ = w.Write(frame)
			_ = w.Close()
		}
	case strings.HasSuffix(path, ".zst"):
		w, _ := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(128<<10))
		_, _ = w.Write(content)
		_ = w.Close()
	default:
		return content
	}
	return packed.Bytes()
}

// zipOf packs the files of a directory, in any order.
func zipOf(files map[string][]byte, directory string, d dice) []byte {
	var packed bytes.Buffer
	w, paths := zip.NewWriter(&packed), slices.Sorted(maps.Keys(files))
	d.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	for _, path := range paths {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: strings.TrimPrefix(path, directory+"/"), Method: oneOf(d, zip.Store, zip.Deflate)})
		_, _ = member.Write(files[path])
	}
	_ = w.Close()
	return packed.Bytes()
}
