package parquet

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// cursor reads a leaf's entries in order. An entry is a value, or a null at some
// level above it; unless the leaf lies in a list or a map, each row has one.
type cursor struct {
	pages
	values
	transcoder *transcoder

	// out has the entries of the latest read. They are views of the page or the dictionary.
	out column.Vector
	// defs and reps are their levels. defs is empty if they are all values.
	defs, reps []uint32

	dictionary dictionary
	// passed is where the dictionary lies, if seek has passed it by. The later pages of a large chunk seldom need it.
	passed    int64
	left      int // entries in the page
	defLevels hybrid
	repLevels hybrid
	coded     bool // the page's values are in codes, and not in plain
	codes     hybrid
	plain     []byte

	page, transcoded, oldLevels []byte
	arena                       column.Arena
}

func (c *cursor) blame(err error) error {
	return fmt.Errorf("column %s: %w", hint.Value(c.leaf.path()), err)
}

// seek goes to the page of its chunk that holds a row, and returns the rows of that page that come before.
func (c *cursor) seek(row int64) (before int64, err error) {
	if err := c.startChunk(); err != nil {
		return 0, err
	}
	if c.left, c.passed, c.dictionary.id = 0, 0, nil; c.chunk.MetaData.Type != c.leaf.physical {
		return 0, damaged("a column chunk is not of the schema's type")
	}
	if c.leaf.physical == format.Boolean {
		c.dictionary.setBooleans()
	}
	for row > 0 {
		start := c.at
		if err := c.nextHeader(); err != nil {
			return 0, err
		}
		entries := int64(c.entries())
		switch {
		case c.header.Type == format.DictionaryPage:
			c.passed = start
			c.skipBody()
		case c.hasOffsetIndex():
			var first int64
			c.at = start
			c.at, first, err = c.locate(row)
			return row - first, err
		case c.leaf.rep > 0 || entries > row:
			c.at = start
			return row, nil
		default:
			c.skipBody()
			row -= entries
		}
	}
	return 0, nil
}

// entries is the number in the page whose header has been read.
func (c *cursor) entries() int {
	switch c.header.Type {
	case format.DataPage:
		return max(0, int(c.header.DataPageHeader.V.NumValues))
	case format.DataPageV2:
		return max(0, int(c.header.DataPageHeaderV2.V.NumValues))
	default:
		return 0
	}
}

// exhausted reports whether the chunk has no more pages.
func (c *cursor) exhausted() bool { return c.at >= c.statedEnd }

// fill loads pages until one has entries left, or the chunk has no more.
func (c *cursor) fill() (err error) {
	for c.left == 0 && err == nil && !c.exhausted() {
		switch err = c.nextHeader(); {
		case err != nil:
		case c.header.Type == format.DictionaryPage:
			err = c.loadDictionary()
		case c.entries() > 0:
			err = c.loadPage()
		default:
			c.skipBody()
		}
	}
	return err
}

func (c *cursor) loadPage() error {
	if err := c.body(&c.page); err != nil {
		return err
	}
	c.left = c.entries()
	data, encoding, err := c.cutLevels()
	if err != nil {
		return err
	}
	boolean := c.leaf.physical == format.Boolean
	switch c.coded = true; {
	case boolean && encoding == format.Plain:
		c.codes.startBits(data)
	case boolean && encoding == format.RLE:
		c.codes.start(data[min(4, len(data)):], 1)
	case !boolean && (encoding == format.RLEDictionary || encoding == format.PlainDictionary): //nolint:staticcheck // writers still use it
		width := 0
		if len(data) > 0 {
			width, data = int(data[0]), data[1:]
		}
		if err := c.loadPassedDictionary(); err != nil {
			return err
		}
		if c.dictionary.id == nil || width > 32 {
			return damaged("a page has codes for which there is no dictionary")
		}
		c.codes.start(data, width)
	case encoding == format.Plain:
		c.coded, c.plain = false, data
	default:
		err = c.transcoder.toPlain(&c.transcoded, data, encoding, c.leaf, c.left)
		c.coded, c.plain = false, c.transcoded
	}
	return err
}

func (c *cursor) loadPassedDictionary() error {
	if c.passed == 0 {
		return nil
	}
	next := c.at
	c.at, c.passed = c.passed, 0
	err := c.nextHeader()
	if err == nil {
		err = c.loadDictionary()
	}
	c.at = next
	return err
}

// cutLevels starts on the page's levels, and returns its values.
func (c *cursor) cutLevels() (data []byte, _ format.Encoding, err error) {
	repWidth, defWidth := bits.Len32(c.leaf.rep), bits.Len32(c.leaf.def)
	if v2 := &c.header.DataPageHeaderV2.V; c.header.Type == format.DataPageV2 {
		reps, defs := int(v2.RepetitionLevelsByteLength), int(v2.DefinitionLevelsByteLength)
		c.repLevels.start(c.page[:reps], repWidth)
		c.defLevels.start(c.page[reps:reps+defs], defWidth)
		return c.page[reps+defs:], v2.Encoding, nil
	}
	v1 := &c.header.DataPageHeader.V
	c.oldLevels = c.oldLevels[:0]
	if data, err = c.cutLevelsV1(&c.repLevels, c.page, repWidth, v1.RepetitionLevelEncoding); err == nil {
		data, err = c.cutLevelsV1(&c.defLevels, data, defWidth, v1.DefinitionLevelEncoding)
	}
	return data, v1.Encoding, err
}

func (c *cursor) cutLevelsV1(levels *hybrid, data []byte, width int, encoding format.Encoding) ([]byte, error) {
	switch size := (c.left*width + 7) / 8; {
	case width == 0:
		return data, nil
	case encoding == format.RLE && len(data) >= 4 && int(binary.LittleEndian.Uint32(data)) <= len(data)-4:
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels.start(data[4:end], width)
		return data[end:], nil
	case encoding == format.BitPacked && size <= len(data):
		// There is room for both kinds of level, at two bytes each.
		used := len(c.oldLevels)
		if err := resize(&c.file.room, &c.oldLevels, 4*c.left); err != nil {
			return nil, err
		}
		c.oldLevels = appendAsRuns(c.oldLevels[:used], data, c.left, width)
		levels.start(c.oldLevels[used:], width)
		return data[size:], nil
	}
	return nil, damaged("a page's levels cannot be decoded")
}

// read decodes n entries, which the page has.
func (c *cursor) read(n int) error {
	c.left -= n
	present, err := c.readLevels(n)
	if err != nil {
		return err
	}
	c.arena.Reset()
	v := &c.out
	if c.coded {
		return c.readCoded(v, n, present)
	}
	v.Dict, v.Codes = nil, v.Codes[:0]
	if c.plain, err = c.decode(v, c.plain, present, &c.arena); err == nil && present < n {
		c.spreadValues(v)
	}
	return err
}

func (c *cursor) readCoded(v *column.Vector, n, present int) error {
	d := &c.dictionary
	v.Dict, v.Codes = d.id, column.Resize(v.Codes, present)
	if err := c.codes.read(v.Codes); err != nil {
		return err
	}
	if d.decoded && present == n {
		return d.gather(v, false)
	}
	if !allBelow(v.Codes, d.null()) {
		return errStrayCode
	}
	if !d.decoded {
		if err := c.pick(v, v.Codes); err != nil {
			return err
		}
	}
	if present < n {
		v.Codes = spread(v.Codes, c.defs, c.leaf.def, d.null())
	}
	if d.decoded {
		return d.gather(v, true)
	}
	if present < n {
		c.spreadValues(v)
	}
	return nil
}

// allBelow has no branch for each code, and no code waits for the one before.
func allBelow(codes []uint32, limit uint32) bool {
	below, end := int64(-1), int64(limit)
	for ; len(codes) >= 4; codes = codes[4:] {
		below &= (int64(codes[0]) - end) & (int64(codes[1]) - end) & (int64(codes[2]) - end) & (int64(codes[3]) - end)
	}
	for _, code := range codes {
		below &= int64(code) - end
	}
	return below < 0
}

// readLevels returns how many of the next n entries are values.
func (c *cursor) readLevels(n int) (present int, err error) {
	if c.leaf.rep > 0 {
		c.reps = column.Resize(c.reps, n)
		if err := c.repLevels.read(c.reps); err != nil {
			return 0, err
		}
	}
	if c.defs = c.defs[:0]; c.leaf.def == 0 || c.defLevels.skipIfAll(c.leaf.def, n) {
		return n, nil
	}
	c.defs = column.Resize(c.defs, n)
	err = c.defLevels.read(c.defs)
	for _, def := range c.defs {
		present += word.OneIf(def == c.leaf.def)
	}
	return present, err
}

func (c *cursor) spreadValues(v *column.Vector) {
	if c.numeric() {
		v.Num = spread(v.Num, c.defs, c.leaf.def, decimal.Num{})
		return
	}
	if len(v.Tags) == 0 {
		v.Tags = column.Resize(v.Tags, len(v.Text))
		clear(v.Tags)
	}
	v.Text, v.Tags = spread(v.Text, c.defs, c.leaf.def, ""), spread(v.Tags, c.defs, c.leaf.def, column.Absent)
}

// spread moves values to the places whose level is def, and puts null in the others.
func spread[T any](values []T, defs []uint32, def uint32, null T) []T {
	next := len(values)
	// Null waits behind the values, so that no branch depends on a level.
	values = slices.Grow(values, len(defs)+1-next)[:len(defs)+1]
	values[len(defs)] = null
	for i := len(defs) - 1; i >= next; i-- {
		present := word.OneIf(defs[i] == def)
		next -= present
		values[i] = values[len(defs)+(next-len(defs))&-present]
	}
	return values[:len(defs)]
}
