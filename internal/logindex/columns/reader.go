package columns

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/huff0"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/logindex/bitset"
)

// Source gives the sections of one block.
type Source interface {
	// Read returns a section, in buffer if it fits.
	Read(buffer []byte, s Section) ([]byte, error)
}

// Reader reads one block after another, and of each only what is asked for.
// The lines that are in groups are its rows, numbered one group after another.
// What it returns is valid until the next Open.
type Reader struct {
	// Rows is their number, and LooseSize that of the bytes in the other lines.
	Rows, LooseSize int

	source  Source
	lines   int
	err     error // the first failure
	huffman *huff0.Scratch

	storedHead      []byte
	grams           gramFilter
	head, templates []byte
	groups          []group
	columns         []column
	lengths         []int // of the templates between their columns
	chunks          []chunk
	orderChunk      chunk
	poolChunk       chunk
	poolSize        int
	dictionarySize  int

	// These are empty until they are needed.
	dictionary, values, pool []byte
	ends                     []uint32 // of the dictionary's words
	rowOfLine                []int32
	numbers                  []uint64
	packed                   []byte

	stored, plane, lower []byte
	entries              bitset.Set
	sets                 [3]bitset.Set
}

type group struct {
	first, rows int
	columns     []column
	template    []byte
	end         []byte // the template after its last column
	decoded     bool
}

type column struct {
	form
	before []byte // the template since the last column
	// short says that it is bare numbers, which are not padded beyond three digits.
	short  bool
	coding coding
	base   uint64
	chunks []chunk
	// Once it is decoded, it has one of these.
	values []uint64
	packed []byte
}

// chunk is bytes of the section of values, or of the pool.
type chunk struct {
	method       method
	offset, size int
}

func (r *Reader) require(ok bool) bool {
	if !ok && r.err == nil {
		r.err = ErrMalformed
	}
	return r.err == nil
}

// read returns a section as it is stored, unless there is a failure.
func (r *Reader) read(buffer []byte, s Section) []byte {
	if r.err == nil {
		buffer, r.err = r.source.Read(buffer, s)
	}
	return buffer
}

func (r *Reader) inflate(buffer, stored []byte, size int) []byte {
	if r.err != nil {
		return nil
	}
	buffer, r.err = Decompress(buffer, stored, size)
	return buffer
}

// Open starts on a block of so many lines that is not plain.
func (r *Reader) Open(source Source, lines int) error {
	r.source, r.lines, r.Rows, r.err = source, lines, 0, nil
	r.groups, r.columns, r.chunks = r.groups[:0], r.columns[:0], r.chunks[:0]
	r.dictionary, r.values, r.pool, r.ends = r.dictionary[:0], r.values[:0], r.pool[:0], r.ends[:0]
	r.rowOfLine, r.numbers, r.packed = r.rowOfLine[:0], r.numbers[:0], r.packed[:0]
	r.storedHead = r.read(r.storedHead, Head)
	grams, head := cutGrams(r.storedHead)
	r.grams, r.head = grams, r.inflate(r.head, head, 4*MaxSize)
	r.lengths = r.lengths[:0]
	p := headParser{Reader: r, rest: r.head}
	p.parse()
	return r.err
}

type headParser struct {
	*Reader
	rest             []byte
	offset, inPool   int // of the next chunk
	cellCount, bytes int
}

func (p *headParser) upTo(most int) int {
	if len(p.rest) > 0 && int(p.rest[0]) <= min(most, 0x7f) && p.err == nil {
		small := int(p.rest[0])
		p.rest = p.rest[1:]
		return small
	}
	v, n := binary.Uvarint(p.rest)
	if !p.require(n > 0 && v <= uint64(most)) {
		return 0
	}
	p.rest = p.rest[n:]
	return int(v)
}

func (p *headParser) take(n int) (data []byte) {
	if p.require(n <= len(p.rest)) {
		data, p.rest = p.rest[:n], p.rest[n:]
	}
	return data
}

func (p *headParser) chunk() chunk {
	code := p.upTo(MaxSize << 2)
	c, next := chunk{method: method(code & 3), size: code >> 2}, &p.offset
	if c.method == pooledMethod {
		next = &p.inPool
	}
	c.offset = *next
	*next += c.size
	return c
}

func (p *headParser) parse() {
	for range p.upTo(maxGroups) {
		g, first := group{first: p.Rows, rows: p.upTo(p.lines - p.Rows)}, len(p.columns)
		for n := p.upTo(MaxGroupedLine); n > 0 && p.err == nil; n-- {
			p.lengths = append(p.lengths, p.upTo(MaxGroupedLine))
			p.columns = append(p.columns, p.column(g.rows))
		}
		p.lengths = append(p.lengths, p.upTo(MaxGroupedLine))
		g.columns = p.columns[first:]
		p.groups, p.Rows = append(p.groups, g), p.Rows+g.rows
		p.require(g.rows > 0)
	}
	p.orderChunk, p.poolSize = p.chunk(), p.upTo(4*MaxSize)
	p.poolChunk = chunk{zstdMethod, p.offset, p.upTo(4 * MaxSize)}
	p.dictionarySize, p.LooseSize = p.upTo(MaxSize), p.upTo(MaxSize)
	if !p.require(p.cellCount <= maxWords && p.bytes <= MaxSize && p.inPool == p.poolSize) {
		return
	}
	p.templates = p.rest
	lengths := p.lengths
	for i := range p.groups {
		g, whole := &p.groups[i], p.rest
		for c := range g.columns {
			g.columns[c].before = p.take(lengths[c])
		}
		g.end, lengths = p.take(lengths[len(g.columns)]), lengths[len(g.columns)+1:]
		g.template = whole[:len(whole)-len(p.rest)]
		p.require(bytes.HasSuffix(g.end, []byte{'\n'}) && bytes.IndexByte(g.template, '\n') == len(g.template)-1)
	}
	p.require(len(p.rest) == 0)
}

func (p *headParser) column(rows int) (c column) {
	c.kind = kind(p.upTo(int(upperHexKind)))
	count := 1
	if c.isHex() {
		c.width = p.upTo(MaxGroupedLine)
		p.bytes += rows * c.width
		p.require(c.width > 0 && c.width%2 == 0)
	} else {
		if c.kind == numberKind {
			c.prefix = word.String(p.take(p.upTo(MaxGroupedLine)))
			c.suffix = word.String(p.take(p.upTo(MaxGroupedLine)))
			c.width = p.upTo(maxDigits)
			c.short = c.prefix == "" && c.suffix == "" && c.width <= 3
			p.bytes += rows * (len(c.prefix) + len(c.suffix))
		}
		code := p.upTo(8<<2 | int(freshCoding))
		count, c.coding, c.base = code>>2, coding(code&3), uint64(p.upTo(1<<62))
		p.cellCount += rows
	}
	first := len(p.chunks)
	for range count {
		p.chunks = append(p.chunks, p.chunk())
	}
	c.chunks = p.chunks[first:]
	return c
}

func (f *form) isHex() bool { return f.kind >= lowerHexKind }

// unpack returns the size bytes of a chunk, in buffer unless they are stored as they are. It returns nil on a failure.
func (r *Reader) unpack(buffer *[]byte, c chunk, size int) (data []byte) {
	if len(r.values) == 0 {
		r.values = r.read(r.values, Values)
	}
	from := r.values
	if c.method == pooledMethod {
		if len(r.pool) == 0 {
			r.pool = r.unpack(&r.pool, r.poolChunk, r.poolSize)
		}
		from = r.pool
	}
	if !r.require(c.offset+c.size <= len(from)) {
		return nil
	}
	data = from[c.offset : c.offset+c.size]
	var err error
	switch c.method {
	case zstdMethod:
		data, err = Decompress(*buffer, data, size)
		*buffer = data
	case huffmanMethod:
		*buffer = slices.Grow((*buffer)[:0], size)
		if r.huffman, data, err = huff0.ReadTable(data, r.huffman); err == nil {
			data, err = r.huffman.Decoder().Decompress4X((*buffer)[:0:size], data)
		}
	default:
	}
	if !r.require(err == nil && len(data) == size) {
		return nil
	}
	return data
}

// decode gives a column its values, and reports whether all is well.
func (r *Reader) decode(c *column, rows int) bool {
	switch {
	case c.values != nil || c.packed != nil || r.err != nil:
	case c.isHex():
		c.packed = r.unpack(&r.plane, c.chunks[0], rows*c.width/2)
		if how := c.chunks[0].method; how == zstdMethod || how == huffmanMethod {
			r.packed = append(r.packed, c.packed...)
			c.packed = r.packed[len(r.packed)-len(c.packed):]
		}
	default:
		if len(r.numbers)+rows > cap(r.numbers) {
			r.numbers = make([]uint64, 0, min(max(2*cap(r.numbers), 4*rows), maxWords))
		}
		r.numbers = r.numbers[:len(r.numbers)+rows]
		c.values = r.numbers[len(r.numbers)-rows:]
		clear(c.values)
		for p, stored := range c.chunks {
			for row, b := range r.unpack(&r.plane, stored, rows) {
				c.values[row] |= uint64(b) << (8 * p & 63)
			}
		}
		c.undoCoding()
		if c.kind == wordKind {
			r.require(slices.Max(c.values) < uint64(r.countWords()))
		}
	}
	return r.err == nil
}

func (c *column) undoCoding() {
	last := c.base
	switch c.coding {
	case offsetCoding:
		for row := range c.values {
			c.values[row] += last
		}
	case deltaCoding:
		for row, v := range c.values {
			last += v>>1 ^ -(v & 1)
			c.values[row] = last
		}
	default:
		for row, v := range c.values {
			value, step := v-1, uint64(0)
			if v == 0 {
				value, step = last, 1
			}
			c.values[row] = value
			last += step
		}
	}
}

func (r *Reader) loadDictionary() []byte {
	if len(r.dictionary) == 0 && r.dictionarySize > 0 {
		r.stored = r.read(r.stored, Dictionary)
		r.dictionary = r.inflate(r.dictionary, r.stored, r.dictionarySize)
	}
	return r.dictionary
}

// countWords lets r.ends say where each word of the dictionary starts, and where the last ends.
func (r *Reader) countWords() int {
	if len(r.ends) == 0 {
		text := r.loadDictionary()
		room := bytes.Count(text, []byte{'\n'}) + simd.Slack
		r.ends = slices.Grow(append(r.ends, 0), room)
		r.ends = r.ends[:1+simd.LineEnds(r.ends[1:1+room], text, '\n')]
	}
	return len(r.ends) - 1
}

// Order returns the row of each line, or -1 for one that is loose.
func (r *Reader) Order() ([]int32, error) {
	if len(r.rowOfLine) > 0 {
		return r.rowOfLine, r.err
	}
	var next, step [maxGroups + 1]int32
	for i := range next {
		next[i] = -1
	}
	for i, g := range r.groups {
		next[i+1], step[i+1] = int32(g.first), 1
	}
	order := r.unpack(&r.plane, r.orderChunk, r.lines)
	r.rowOfLine = slices.Grow(r.rowOfLine, len(order))[:len(order)]
	for line, number := range order {
		r.rowOfLine[line] = next[number]
		next[number] += step[number]
	}
	for i, g := range r.groups {
		r.require(int(next[i+1]) == g.first+g.rows)
	}
	return r.rowOfLine, r.err
}

// AppendRow puts a row together, with its LF. After a failure, which Err tells, it appends nothing.
func (r *Reader) AppendRow(dst []byte, row int) []byte {
	g := &r.groups[0]
	for i := 1; row >= g.first+g.rows; i++ {
		g = &r.groups[i] // the largest groups come first
	}
	if !g.decoded {
		for c := range g.columns {
			if !r.decode(&g.columns[c], g.rows) {
				return dst
			}
		}
		g.decoded = true
	}
	row -= g.first
	for i := range g.columns {
		c := &g.columns[i]
		dst = appendShort(dst, c.before)
		switch {
		case c.kind == wordKind:
			dst = appendShort(dst, r.wordAt(c, row))
		case c.short && c.values[row] < uint64(len(smallNumbers)) && cap(dst)-len(dst) >= 4:
			dst = c.appendSmall(dst, c.values[row])
		default:
			dst = c.appendDigits(dst, row)
		}
	}
	return appendShort(dst, g.end)
}

// appendShort is append without a call for a short text. It may read and write beyond the lengths.
func appendShort(dst, text []byte) []byte {
	if n := len(dst); len(text) <= Slack && cap(text) >= Slack && cap(dst)-n >= Slack {
		*(*[Slack]byte)(dst[n : n+Slack]) = [Slack]byte(text[:Slack])
		return dst[:n+len(text)]
	}
	return append(dst, text...)
}

func (r *Reader) wordAt(c *column, row int) []byte {
	number := c.values[row]
	return r.dictionary[r.ends[number] : r.ends[number+1]-1]
}

// appendDigits spells a row of a column that is not of words.
func (c *column) appendDigits(dst []byte, row int) []byte {
	if c.isHex() {
		return c.appendHex(dst, c.packed[row*c.width/2:(row+1)*c.width/2])
	}
	return c.appendNumber(dst, c.values[row])
}

// Err returns the first failure since Open.
func (r *Reader) Err() error { return r.err }
