package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/storage/zstd"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// prepare makes one row group of a piece's drafts. It encodes again, a leaf at a
// time, the chunks that have the wrong type or are to be merged.
func (f *Finisher) prepare(p *piece) (err error) {
	if len(p.groups) == 0 {
		return p.err
	}
	t, first := f.table, p.groups[0]
	p.Sorted = first.Sorted
	for _, d := range p.groups {
		p.Rows += d.Rows
	}
	for _, c := range first.Chunks {
		p.Chunks, p.sources = append(p.Chunks, c.Values), append(p.sources, io.NewSectionReader(&f.drafts, first.start, first.Length))
	}
	stale := func(leaf int) bool { return len(p.groups) > 1 || p.Chunks[leaf].Storage != storageOf(f.types[leaf]) }
	if !slices.ContainsFunc(t.sequence, stale) {
		return nil
	}
	r := rewriter{Encoder: t.take(), drafts: &f.drafts}
	defer t.giveBack(r.Encoder)
	clear(r.buffers)
	var keys []SortKey
	if slices.ContainsFunc(t.sequence[:len(t.keys)], stale) {
		keys = t.keys
	}
	r.order.start(keys, p.Rows)
	for place, leaf := range t.sequence {
		if place >= len(keys) && !stale(leaf) {
			continue
		}
		var pages bytes.Buffer
		r.pages.start(&pages)
		if p.Chunks[leaf], err = r.rewrite(p.groups, leaf, f.types[leaf]); err != nil {
			return err
		}
		p.sources[leaf] = bytes.NewReader(pages.Bytes())
	}
	if keys != nil {
		p.Sorted = r.order.holds
	}
	return nil
}

// rewriter reads drafted chunks and writes them anew.
type rewriter struct {
	*Encoder
	drafts io.ReaderAt

	// stored is a chunk as it was read, and spelled the text of its entries.
	stored, merged buffer
	spelled        list
	packed, page   []byte
	levels         []uint8
	indexes        []int32
}

func (r *rewriter) rewrite(groups []drafted, index int, typ job.ColumnType) (chunk, error) {
	leaf, b := r.table.leaves[index], &r.merged
	b.reset()
	for _, d := range groups {
		v, err := r.restore(d.Chunks[index], d.start, leaf, typ)
		if err != nil {
			return chunk{}, err
		}
		for codes := range slices.Chunk(v.codes, block) {
			r.texts = r.texts[:0]
			for _, code := range codes {
				if code != null {
					r.texts = append(r.texts, v.entries.at(int(code)))
					continue
				}
				b.add(r.texts, false)
				b.addNull()
				r.texts = r.texts[:0]
			}
			b.add(r.texts, false)
		}
		b.defs, b.reps = append(b.defs, v.defs...), append(b.reps, v.reps...)
	}
	v := b.values(typ)
	if v.storage.Width > 0 {
		v.entries = &r.spelled
		v.entries.reset(v.storage.Width)
		for i := range b.entries.len() {
			v.entries.data = append(v.entries.data, b.entries.at(i)...)
		}
	}
	r.order.check(v)
	return r.pages.writeChunk(leaf, v, untried)
}

// restore returns the values of a drafted chunk in the given type.
func (r *rewriter) restore(d draftChunk, start int64, leaf *node, typ job.ColumnType) (values, error) {
	c, b, wanted := d.Values, &r.stored, storageOf(typ)
	asText := c.Storage != wanted && d.Text != nil
	if asText {
		c = *d.Text
	}
	if err := r.readChunk(c, start, leaf, !asText); err != nil || c.Storage == wanted {
		return values{storage: wanted, entries: &b.entries, codes: b.codes, defs: b.defs, reps: b.reps}, err
	}
	b.mark = decimal.Point
	if d.Comma && c.Storage.Width == 0 {
		b.mark = decimal.Comma
	}
	if c.Storage.Width > 0 {
		r.spelled.reset(0)
		for i := range b.entries.len() {
			r.page = c.Storage.appendText(r.page[:0], b.entries.at(i), d.Padded, r.table.Calendar.Zone)
			r.spelled.add(word.String(r.page))
		}
		b.entries, r.spelled = r.spelled, b.entries
	}
	r.converter.table = r.table
	return r.converter.convert(b, leaf, typ)
}

// appendText prints a value of one of the types that a survey chooses.
func (s storage) appendText(dst []byte, value string, padded bool, zone *time.Location) []byte {
	n := int64(word.Load(value))
	x := decimal.New(n, s.Scale)
	switch {
	case s.kind() == job.KindBoolean:
		return strconv.AppendBool(dst, n != 0)
	case s.kind() == job.KindDate:
		return time.Unix(int64(int32(n))*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
	case s.kind() == job.KindTimestamp:
		return timestamp.Append(dst, x, zone)
	case s.kind() == job.KindFloat:
		x = decimal.FromFloat(math.Float64frombits(uint64(n)), 64)
	case !s.isWord():
		wide := new(big.Int).SetBytes(word.Bytes(value))
		if int8(value[0]) >= 0 {
			x = decimal.FromDigits(wide.Append(nil, 10), s.Scale)
		} else {
			x = decimal.FromDigits(wide.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*s.Width)), wide).Append(nil, 10), s.Scale).Neg()
		}
	}
	if padded {
		return x.AppendFixed(dst, s.Scale)
	}
	return x.Append(dst)
}

// readChunk decodes into r.stored what writeChunk wrote.
func (r *rewriter) readChunk(c chunk, start int64, leaf *node, compressed bool) error {
	b := &r.stored
	b.reset()
	b.entries.reset(c.Storage.Width)
	r.packed = slices.Grow(r.packed[:0], int(c.Length))[:c.Length]
	if _, err := r.drafts.ReadAt(r.packed, start+c.Offset); err != nil {
		return err
	}
	for rest := r.packed; len(rest) > 0; {
		var header format.PageHeader
		in := bytes.NewReader(rest)
		err := thrift.NewDecoder(compact.NewReader(in)).Decode(&header)
		rest = rest[len(rest)-in.Len():]
		size := int(header.CompressedPageSize)
		if err != nil || size < 0 || size > len(rest) || int32(crc32.ChecksumIEEE(rest[:size])) != header.CRC {
			return errDamaged
		}
		unpacked := int(header.UncompressedPageSize)
		r.page = slices.Grow(r.page[:0], unpacked+zstd.Slack)[:unpacked]
		if !compressed {
			copy(r.page, rest[:size])
		} else if _, err := zstd.Decode(r.page, rest[:size]); err != nil {
			return err
		}
		rest = rest[size:]
		if header.Type == format.DictionaryPage {
			b.entries.addPlain(r.page)
		} else if err := r.readDataPage(header.DataPageHeader.V, c.Storage, leaf); err != nil {
			return err
		}
	}
	return nil
}

func (r *rewriter) readDataPage(header format.DataPageHeader, s storage, leaf *node) (err error) {
	b, page := &r.stored, r.page
	r.levels = make([]uint8, header.NumValues)
	if leaf.rep > 0 {
		if page, err = r.readLevels(page, leaf.rep); err != nil {
			return err
		}
	}
	if leaf.nested {
		b.reps = append(b.reps, r.levels...)
	}
	if page, err = r.readLevels(page, leaf.def); err != nil {
		return err
	}
	if leaf.nested {
		b.defs = append(b.defs, r.levels...)
	}
	r.indexes = r.indexes[:0]
	first, count := b.entries.len(), bytes.Count(r.levels, []byte{leaf.def})
	switch {
	case header.Encoding == format.RLEDictionary:
		if r.indexes, err = (&rle.Encoding{BitWidth: int(page[0])}).DecodeInt32(r.indexes, page[1:]); err != nil {
			return err
		}
	case s.Physical == format.Boolean:
		for i := range count {
			b.entries.data = append(b.entries.data, page[i/8]>>(i%8)&1)
		}
	default:
		b.entries.addPlain(page)
	}
	for code := first; code < b.entries.len(); code++ {
		r.indexes = append(r.indexes, int32(code))
	}
	next := r.indexes
	for _, def := range r.levels {
		if def < leaf.def {
			b.addNull()
		} else {
			b.codes, next = append(b.codes, next[0]), next[1:]
		}
	}
	return nil
}

func (r *rewriter) readLevels(page []byte, highest uint8) (rest []byte, err error) {
	end := 4 + binary.LittleEndian.Uint32(page)
	r.levels, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).DecodeLevels(r.levels, page[4:end])
	return page[end:], err
}

// addPlain appends values that are encoded already.
func (l *list) addPlain(plain []byte) {
	at := len(l.data)
	l.data = append(l.data, plain...)
	for l.width == 0 && at < len(l.data) {
		at += 4 + int(binary.LittleEndian.Uint32(l.data[at:]))
		l.ends = append(l.ends, uint32(at))
	}
}
