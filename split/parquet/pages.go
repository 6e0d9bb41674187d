package parquet

import (
	"errors"
	"hash/crc32"

	"github.com/parquet-go/parquet-go/format"
)

const (
	// usualHeader holds nearly any page header; statistics can make one longer.
	usualHeader = 256
	// chunkSlack allows for the header that early parquet-mr left out of a chunk's size.
	chunkSlack = 100
)

var errChecksum = errors.New("the Parquet file is damaged: a page fails its checksum")

// pages reads the pages of one column chunk after another.
type pages struct {
	file  *File
	codec *decompressor
	chunk format.ColumnChunk
	// readAhead is the least that is worth asking the file for.
	readAhead int

	header format.PageHeader
	at     int64 // the next byte to read
	// No page starts after the chunk's statedEnd, and none reaches past end.
	statedEnd, end int64

	window   []byte
	windowAt int64
}

// startChunk goes to the first page of the chunk.
func (p *pages) startChunk() error {
	meta := &p.chunk.MetaData
	switch {
	case p.chunk.CryptoMetadata.Value != nil:
		return errEncrypted
	case p.chunk.FilePath != "":
		return errors.New("its values lie in another file, as in a _metadata summary; name the data files")
	}
	if p.at = meta.DataPageOffset; meta.DictionaryPageOffset > 0 && (meta.DictionaryPageOffset < p.at || p.at == 0) {
		p.at = meta.DictionaryPageOffset
	}
	if p.at < int64(len(magic)) || meta.TotalCompressedSize < 0 || meta.TotalCompressedSize > p.file.dataEnd-p.at {
		return damaged("a column chunk lies outside the file")
	}
	p.statedEnd = p.at + meta.TotalCompressedSize
	p.end = min(p.statedEnd+chunkSlack, p.file.dataEnd)
	return checkCodec(meta.Codec)
}

// buffered returns what the window has from the next byte on.
func (p *pages) buffered() []byte {
	if skip := p.at - p.windowAt; 0 <= skip && skip < int64(len(p.window)) {
		return p.window[skip:]
	}
	return nil
}

// peek returns at least the next n bytes, or all that the chunk has.
func (p *pages) peek(n int) ([]byte, error) {
	left := int(p.end - p.at)
	if data := p.buffered(); len(data) >= min(n, left) {
		return data[:min(len(data), left)], nil
	}
	if err := resize(&p.file.room, &p.window, min(max(n, p.readAhead), left)); err != nil {
		return nil, err
	}
	p.windowAt = p.at
	return p.window, p.file.readAt(p.window, p.at)
}

// read fills data with the next bytes, which lie inside the chunk.
func (p *pages) read(data []byte) error {
	n := copy(data, p.buffered())
	p.at, data = p.at+int64(n), data[n:]
	var err error
	if len(data) >= p.readAhead {
		err = p.file.readAt(data, p.at)
	} else if len(data) > 0 {
		_, err = p.peek(len(data))
		copy(data, p.buffered())
	}
	p.at += int64(len(data))
	return err
}

// nextHeader reads a page's header. One of body and skipBody has to follow.
func (p *pages) nextHeader() error {
	for want := usualHeader; ; {
		data, err := p.peek(want)
		if err != nil {
			return err
		}
		size, ok := thriftSize(data, thriftStruct, 0)
		if !ok || int64(size) > p.end-p.at {
			return damaged("there is no page at byte %d", p.at)
		}
		if size > len(data) {
			want = 2 * size
			continue
		}
		p.header = format.PageHeader{}
		if err := (thriftValue{thriftStruct, data[:size]}).decode(&p.header); err != nil {
			return damaged("the page at byte %d: %w", p.at, err)
		}
		p.at += int64(size)
		return p.checkSizes()
	}
}

func (p *pages) checkSizes() error {
	stored, size := int64(p.header.CompressedPageSize), int64(p.header.UncompressedPageSize)
	// Writers have erred in a chunk's total, so it only tells damage from a lack of memory.
	absurd := size > p.chunk.MetaData.TotalUncompressedSize && !p.file.room.fits(int(size))
	if stored < 0 || stored > p.end-p.at || size < 0 || absurd {
		return damaged("the page before byte %d is larger than its column chunk", p.at)
	}
	return nil
}

func (p *pages) skipBody() { p.at += int64(p.header.CompressedPageSize) }

// body unpacks the page into a buffer.
func (p *pages) body(into *[]byte) error {
	codec, levels := p.chunk.MetaData.Codec, 0
	stored, size := int(p.header.CompressedPageSize), int(p.header.UncompressedPageSize)
	if v2 := &p.header.DataPageHeaderV2.V; p.header.Type == format.DataPageV2 {
		// Its levels are never compressed.
		levels = int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		if v2.RepetitionLevelsByteLength < 0 || v2.DefinitionLevelsByteLength < 0 || levels > min(stored, size) {
			return damaged("a page's levels are longer than the page")
		}
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	raw := &p.codec.stored
	if codec == format.Uncompressed {
		raw = into
	}
	if err := resize(&p.file.room, raw, stored); err != nil {
		return err
	}
	if err := p.read(*raw); err != nil {
		return err
	}
	if p.header.CRC != 0 && crc32.ChecksumIEEE(*raw) != uint32(p.header.CRC) {
		return errChecksum
	}
	if raw == into {
		return nil
	}
	if err := resize(&p.file.room, into, size); err != nil {
		return err
	}
	copy(*into, (*raw)[:levels])
	return p.codec.unpack(codec, (*into)[levels:], (*raw)[levels:])
}

func (p *pages) hasOffsetIndex() bool { return p.chunk.OffsetIndexLength > 0 }

// locate returns the offset of the page that holds a row, and the first row of that page.
func (p *pages) locate(row int64) (offset, first int64, err error) {
	const pageLocations, locationOffset, locationFirstRow = 1, 1, 3
	at, length, index := p.chunk.OffsetIndexOffset, int(p.chunk.OffsetIndexLength), &p.codec.stored
	bad := damaged("the index of a column's pages cannot be decoded")
	if at < 0 || at > p.file.dataEnd-int64(length) {
		return 0, 0, bad
	}
	if err := resize(&p.file.room, index, length); err != nil {
		return 0, 0, err
	}
	if err := p.file.readAt(*index, at); err != nil {
		return 0, 0, err
	}
	if n, ok := thriftSize(*index, thriftStruct, 0); !ok || n > length {
		return 0, 0, bad
	}
	for location := range (thriftValue{thriftStruct, *index}).field(pageLocations).elements() {
		start := location.field(locationFirstRow).int()
		if start > row {
			break
		}
		offset, first = location.field(locationOffset).int(), start
	}
	if offset < p.at || offset >= p.end || first < 0 {
		return 0, 0, bad
	}
	return offset, first, nil
}
