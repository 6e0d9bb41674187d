package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/job"
	"mrx/internal/value/column"
)

// A page ends with the row that takes it past one of these.
const (
	pageValues = 32 << 10
	pageBytes  = 256 << 10
)

// method is how the pages of a chunk are compressed.
type method uint8

const (
	untried method = iota
	searching
	striding
	storing // not at all, for a draft that can only be read back

	trialValues = 2 << 10
)

// pageWriter writes column chunks, as version 1 pages in the PLAIN and RLE_DICTIONARY
// encodings, which every reader knows. Each has a checksum of its compressed bytes.
type pageWriter struct {
	out     io.Writer
	written int64

	zstd             *zstd.Encoder
	strides          strideCoder
	method           method
	page, compressed []byte
	runs             []byte
	levels           []uint8
	present          []int32
}

func (p *pageWriter) start(out io.Writer) { p.out, p.written = out, 0 }

// usesDictionary reports whether values repeat enough for one to pay.
func (v values) usesDictionary(count int) bool {
	switch {
	case count == 0 || v.storage.Physical == format.Boolean:
		return false
	case v.storage.Width == 0:
		return 3*len(v.entries.data) <= 2*v.plainSize
	case v.storage.isWord() && v.storage.kind() != job.KindFloat:
		return 4*v.entries.len() <= count // such values compress to little more than their codes
	}
	return 2*v.entries.len() <= count
}

func countNulls(codes []int32) (n int) {
	for _, code := range codes {
		n -= int(code >> 31)
	}
	return n
}

// writeChunk starts with the method untried or storing.
func (p *pageWriter) writeChunk(leaf *node, v values, how method) (c chunk, err error) {
	c = chunk{Storage: v.storage, Offset: p.written, Count: len(v.codes), Nulls: countNulls(v.codes)}
	if how != storing {
		c.Min, c.Max, c.Bounded = v.storage.bounds(v.entries)
	}
	encoding := format.Plain
	p.method = how
	if v.usesDictionary(c.Count - c.Nulls) {
		header := format.DictionaryPageHeader{NumValues: int32(v.entries.len()), Encoding: format.Plain}
		err = p.writePage(&c, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, v.entries.data, 0, v.entries.len())
		encoding, c.Dictionary = format.RLEDictionary, c.Length
	}
	for from := 0; from < len(v.codes) && err == nil; {
		to := v.pageEnd(from, encoding)
		err, from = p.writeDataPage(&c, leaf, v, from, to, encoding), to
	}
	return c, err
}

func (v values) pageEnd(from int, encoding format.Encoding) int {
	to := min(len(v.codes), from+pageValues)
	if encoding == format.Plain && v.storage.Width == 0 {
		size := 0
		for i, code := range v.codes[from:to] {
			if size >= pageBytes {
				to = from + i
				break
			}
			if code != null {
				size += int(v.entries.ends[code]) - v.entries.start(int(code))
			}
		}
	}
	for to < len(v.reps) && v.reps[to] > 0 {
		to++
	}
	return to
}

func (p *pageWriter) writeDataPage(c *chunk, leaf *node, v values, from, to int, encoding format.Encoding) (err error) {
	codes, nulls := v.codes[from:to], 0
	if c.Nulls > 0 {
		nulls = countNulls(codes)
	}
	p.page = p.page[:0]
	if leaf.rep > 0 {
		if err := p.appendLevels(v.reps[from:to], leaf.rep); err != nil {
			return err
		}
	}
	switch {
	case leaf.nested:
		err = p.appendLevels(v.defs[from:to], leaf.def)
	case nulls == 0:
		p.runs = append(binary.AppendUvarint(p.runs[:0], uint64(len(codes))<<1), 1) // one repeated run
		p.appendRuns()
	default:
		err = p.appendLevels(p.flatLevels(codes), leaf.def)
	}
	if err != nil {
		return err
	}
	if nulls > 0 {
		p.present = slices.DeleteFunc(append(p.present[:0], codes...), func(code int32) bool { return code == null })
		codes = p.present
	}
	start, plain := len(p.page), 0
	switch {
	case encoding == format.RLEDictionary:
		hybrid := rle.Encoding{BitWidth: max(1, bits.Len(uint(v.entries.len()-1)))}
		if p.runs, err = hybrid.EncodeInt32(p.runs, codes); err != nil {
			return err
		}
		p.page = append(append(p.page, byte(hybrid.BitWidth)), p.runs...)
	case v.storage.Physical == format.Boolean:
		p.page = appendBits(p.page, v.entries, codes)
	default:
		p.page, plain = appendPlain(p.page, v.entries, codes), len(codes)
	}
	return p.writePage(c, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(to - from), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(nulls)},
	})}, p.page, start, plain)
}

// flatLevels returns the definition levels of a column that is not nested.
func (p *pageWriter) flatLevels(codes []int32) []uint8 {
	levels := column.Resize(p.levels, len(codes))
	for i, code := range codes {
		levels[i] = uint8(1 + code>>31)
	}
	p.levels = levels
	return levels
}

func (p *pageWriter) appendLevels(levels []uint8, highest uint8) (err error) {
	hybrid := rle.Encoding{BitWidth: bits.Len8(highest)}
	p.runs, err = hybrid.EncodeLevels(p.runs, levels)
	p.appendRuns()
	return err
}

func (p *pageWriter) appendRuns() {
	p.page = append(binary.LittleEndian.AppendUint32(p.page, uint32(len(p.runs))), p.runs...)
}

// appendPlain copies consecutive entries at once, which they all are unless some are shared.
func appendPlain(dst []byte, entries *list, codes []int32) []byte {
	for i := 0; i < len(codes); {
		first := codes[i]
		end := first + 1
		for i++; i < len(codes) && codes[i] == end; i++ {
			end++
		}
		dst = append(dst, entries.data[entries.start(int(first)):entries.start(int(end))]...)
	}
	return dst
}

func appendBits(dst []byte, entries *list, codes []int32) []byte {
	for eight := range slices.Chunk(codes, 8) {
		var packed byte
		for i, code := range eight {
			packed |= entries.data[code] << i
		}
		dst = append(dst, packed)
	}
	return dst
}

// compress fills p.compressed. The page ends with so many PLAIN values, from start on. If they may have one
// width, the first page of the chunk tries on some of them whether a search for matches gains anything.
func (p *pageWriter) compress(page []byte, start, count int) (err error) {
	if p.method == storing {
		p.compressed = append(p.compressed[:0], page...)
		return nil
	}
	if p.zstd == nil {
		p.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
			zstd.WithWindowSize(pageBytes), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return err
		}
	}
	size := len(page) - start
	width := size / max(1, count)
	regular := count >= trialValues && size >= leastStrided && width*count == size && width <= widestStride
	if regular && p.method == untried {
		sample := page[start:][:trialValues*width]
		p.compressed = p.zstd.EncodeAll(sample, p.compressed[:0])
		searched := len(p.compressed)
		if p.compressed, err = p.strides.append(p.compressed[:0], sample, 0, width); err != nil {
			return err
		}
		p.method = searching
		if len(p.compressed) <= searched+searched/32 {
			p.method = striding
		}
	}
	if regular && p.method == striding {
		p.compressed, err = p.strides.append(p.compressed[:0], page, start, width)
		return err
	}
	p.compressed = p.zstd.EncodeAll(page, p.compressed[:0])
	return nil
}

func (p *pageWriter) writePage(c *chunk, header format.PageHeader, page []byte, start, count int) error {
	if err := p.compress(page, start, count); err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(page)), int32(len(p.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(p.compressed))
	head, err := thrift.Marshal(compact, &header)
	if err != nil {
		return err
	}
	length := int64(len(head) + len(p.compressed))
	c.Length, c.Unpacked, p.written = c.Length+length, c.Unpacked+int64(len(head)+len(page)), p.written+length
	if _, err = p.out.Write(head); err == nil {
		_, err = p.out.Write(p.compressed)
	}
	if len(page) > 4*pageBytes {
		p.page, p.compressed = nil, nil
	}
	return err
}
