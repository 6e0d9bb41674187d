package logindex

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"sort"

	"mrx/internal/logindex/bitset"
	"mrx/internal/logindex/words"
)

// A segment is a file of blocks and what leads to them:
//
//	| blocks | pages of words | pages of the block table | footer |
//
// The footer has | first slot u64 | offset u64 | size u32 | CRC u32 | for each
// page. So every checksum is held by what points to the bytes, up to the manifest.
const (
	pageRefSize = 24
	// tablePage is the number of entries in a page of the block table.
	tablePage = 64
)

func (r *segmentRef) tablePages() int { return (r.blocks + tablePage - 1) / tablePage }

// checkedFile gives out only bytes that have the right checksum.
type checkedFile struct {
	file io.ReaderAt
	path string
	size int64
}

var errMissing = errors.New("the file is missing")

func openChecked(dir Directory, name string, size int64) (checkedFile, error) {
	c := checkedFile{path: dir.Path(name), size: size}
	f, err := dir.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return c, c.damaged(errMissing)
	} else if err != nil {
		return c, err
	}
	info, err := f.Stat()
	if err == nil && info.Size() != size {
		err = c.damaged(fmt.Errorf("it has %d bytes, not %d", info.Size(), size))
	}
	c.file = f
	if err != nil {
		c.close()
	}
	return c, err
}

func (c *checkedFile) close() {
	if own, ok := c.file.(io.Closer); ok {
		_ = own.Close() // only read
	}
}

func (c *checkedFile) damaged(problem error) error {
	if problem == nil {
		return nil
	}
	return &DamageError{c.path, problem}
}

// read returns the bytes of x, in buffer if they fit.
func (c *checkedFile) read(buffer []byte, x extent) ([]byte, error) {
	if x.offset < 0 || x.size > c.size-x.offset {
		return nil, c.damaged(errMalformed)
	}
	buffer = slices.Grow(buffer[:0], int(x.size))[:x.size]
	if err := c.fill(buffer, x.offset); err != nil {
		return nil, err
	}
	return buffer, c.check(x, checksum(buffer))
}

func (c *checkedFile) check(x extent, crc uint32) error {
	if crc == x.crc {
		return nil
	}
	return c.damaged(fmt.Errorf("the %d bytes at offset %d have the checksum %08x, not %08x", x.size, x.offset, crc, x.crc))
}

// copy gives write the bytes of x in pieces. They are good only if it returns nil.
func (c *checkedFile) copy(x extent, buffer []byte, write func([]byte) error) error {
	var crc uint32
	for done := int64(0); done < x.size; done += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), x.size-done)]
		if err := c.fill(buffer, x.offset+done); err != nil {
			return err
		}
		crc = crc32.Update(crc, castagnoli(), buffer)
		if err := write(buffer); err != nil {
			return err
		}
	}
	return c.check(x, crc)
}

func (c *checkedFile) fill(buffer []byte, offset int64) error {
	_, err := c.file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		return c.damaged(errors.New("it was truncated"))
	}
	return err
}

// segment is an open segment. Its read may be called from any goroutine.
type segment struct {
	segmentRef
	checkedFile
}

func openSegment(dir Directory, ref segmentRef) (*segment, error) {
	f, err := openChecked(dir, fileName(ref.number, segmentSuffix), ref.fileSize())
	return &segment{ref, f}, err
}

// pager reads the pages of one segment after another, in the same memory.
type pager struct {
	*segment
	refs, page []byte
	pageAt     int // the number of page, or -1
	entries    []blockEntry
	entriesAt  int
	keys       *words.Collector // finds those of a query
}

func (p *pager) turnTo(s *segment) (err error) {
	p.segment, p.pageAt, p.entriesAt = s, -1, -1
	p.refs, err = s.read(p.refs, s.footer)
	return err
}

// firstSlot is that of a page of words.
func (p *pager) firstSlot(page int) uint64 {
	return binary.LittleEndian.Uint64(p.refs[page*pageRefSize:])
}

// load reads a page, counting those of words and then those of the table.
func (p *pager) load(page int) (err error) {
	if p.pageAt == page {
		return nil
	}
	ref, le := p.refs[page*pageRefSize:], binary.LittleEndian
	p.pageAt = -1
	if p.page, err = p.read(p.page, extent{int64(le.Uint64(ref[8:])), int64(le.Uint32(ref[16:])), le.Uint32(ref[20:])}); err == nil {
		p.pageAt = page
	}
	return err
}

func (p *pager) entry(block int) (blockEntry, error) {
	if page := block / tablePage; page != p.entriesAt {
		if err := p.load(p.wordPageCount + page); err != nil {
			return blockEntry{}, err
		}
		d := decoderOf(p.page)
		p.entries, p.entriesAt = p.entries[:0], -1
		for range min(tablePage, p.blocks-page*tablePage) {
			var entry blockEntry
			d.entry(&entry, p.version)
			d.require(entry.lines > 0)
			p.entries = append(p.entries, entry)
		}
		if err := d.end(); err != nil {
			return blockEntry{}, p.damaged(err)
		}
		p.entriesAt = page
	}
	return p.entries[block%tablePage], nil
}

// eachEntry visits the entries of all blocks.
func (p *pager) eachEntry(visit func(block int, entry blockEntry) error) error {
	for i := range p.blocks {
		entry, err := p.entry(i)
		if err == nil {
			err = visit(i, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entryAt turns to the segment of a position, if need be.
func (p *pager) entryAt(ix *Index, at position) (blockEntry, error) {
	if s := ix.segments[at.segment()]; p.segment != s {
		if err := p.turnTo(s); err != nil {
			return blockEntry{}, err
		}
	}
	return p.entry(at.block())
}

// addBlocksWith adds to set the blocks that are listed for a key.
func (p *pager) addBlocksWith(set bitset.Set, key words.Key) error {
	slot := words.Slot(key, p.keyBits)
	page := sort.Search(p.wordPageCount, func(i int) bool { return p.firstSlot(i) > slot }) - 1
	if page < 0 {
		return nil
	}
	if err := p.load(page); err != nil {
		return err
	}
	return p.damaged(words.Lookup(set, p.page, p.firstSlot(page), slot, p.blocks))
}
