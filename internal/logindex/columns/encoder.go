package columns

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// Encoder stores one block after another. Add gives it each line, and Encode ends the block.
type Encoder struct {
	grouper
	// BlockSize is the size of text that suits its memory.
	BlockSize    int
	fast, strong *zstd.Encoder
	huffman      huff0.Scratch
	total        int // the bytes of all its blocks

	head, templates, values, pool []byte
	dictionary                    dictionary
	order, loose                  []byte
	cursors                       []uint32
	cells                         []cell
	numbers                       []uint64
	plane, trial                  []byte

	// Compressing a block as text takes longer than all the rest. So while
	// columns win by far, it is tried only now and then: skips is the number of
	// blocks until then, if their columns stay near ratio.
	skips int
	ratio float64
}

// BlockSizeFor returns the size of block that an Encoder can make in about room bytes, 2.5 MB at least.
func BlockSizeFor(room int) int {
	size := MaxSize
	for size > 128<<10 && 2<<20+10*size > room {
		size /= 2
	}
	return size
}

// NewEncoder returns an Encoder for blocks of a size that BlockSizeFor gave.
func NewEncoder(blockSize int) (e *Encoder, err error) {
	newWriter := func(level zstd.EncoderLevel, window int) (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(window), zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
	}
	e = &Encoder{BlockSize: blockSize}
	e.huffman.Reuse = huff0.ReusePolicyNone
	if e.fast, err = newWriter(zstd.SpeedFastest, 128<<10); err != nil {
		return nil, err
	}
	switch {
	case blockSize == MaxSize:
		e.strong, err = newWriter(zstd.SpeedBetterCompression, blockSize)
	case blockSize > 128<<10:
		e.strong, err = newWriter(zstd.SpeedDefault, blockSize)
	default:
		e.strong = e.fast
	}
	return e, err
}

// Encode stores the text whose lines were added, by columns or plain, whichever
// is smaller. It returns the sections in the memory of buffer, and their sizes.
func (e *Encoder) Encode(buffer, text []byte) (stored []byte, sizes [Sections]int) {
	defer e.reset()
	stored, e.total = buffer[:0], e.total+len(text)
	groups := e.choose()
	if len(groups) > 0 {
		stored, sizes = e.encodeGroups(stored, text, groups)
		if ratio := float64(len(stored)) / float64(len(text)); e.skips > 0 && math.Abs(ratio/e.ratio-1) < 0.1 {
			e.skips--
			return stored, sizes
		}
	}
	byColumns := len(stored)
	stored = e.compressText(stored, text)
	plain := len(stored) - byColumns
	e.skips, e.ratio = 0, float64(byColumns)/float64(len(text))
	if len(groups) == 0 || plain <= byColumns {
		return stored[:copy(stored, stored[byColumns:])], [Sections]int{Loose: plain}
	}
	if byColumns < plain*4/5 {
		e.skips = 63
	}
	return stored[:byColumns], sizes
}

func (e *Encoder) encodeGroups(stored, text []byte, groups []*candidate) (_ []byte, sizes [Sections]int) {
	e.head, e.templates, e.values, e.pool = e.head[:0], e.templates[:0], e.values[:0], e.pool[:0]
	e.dictionary.reset()
	cursors := e.sortLines(text, groups)
	e.number(len(groups))
	for _, g := range groups {
		e.encodeGroup(text, g, cursors[:g.rows])
		cursors = cursors[g.rows:]
	}
	e.chunk(e.order, true)
	e.number(len(e.pool))
	before := len(e.values)
	e.values = e.Compress(e.values, e.pool)
	e.number(len(e.values) - before)
	e.number(len(e.dictionary.text))
	e.number(len(e.loose))
	e.head = append(e.head, e.templates...)

	end := func(s Section, with []byte) { sizes[s], stored = len(with)-len(stored), with }
	e.trial = e.Compress(e.trial[:0], e.dictionary.text)
	end(Head, e.compressText(appendGrams(stored, e.dictionary.text, len(e.trial)), e.head))
	end(Dictionary, append(stored, e.trial...))
	end(Values, append(stored, e.values...))
	end(Loose, e.compressText(stored, e.loose))
	return stored, sizes
}

// sortLines fills order and loose, and returns where the lines of one group after another start.
func (e *Encoder) sortLines(text []byte, groups []*candidate) []uint32 {
	var next [maxGroups + 2]int
	for i, g := range groups {
		next[i+2] = next[i+1] + g.rows
	}
	e.cursors = slices.Grow(e.cursors[:0], len(e.starts))[:len(e.starts)]
	e.order, e.loose = e.order[:0], e.loose[:0]
	starts := append(e.starts, uint32(len(text)))
	for line, owner := range e.owners {
		number := 0
		if owner != 0 {
			number = e.candidates[owner-1].number
		}
		e.order = append(e.order, byte(number))
		if number == 0 {
			e.loose = append(e.loose, text[starts[line]:starts[line+1]]...)
			continue
		}
		e.cursors[next[number]] = starts[line]
		next[number]++
	}
	return e.cursors
}

// encodeGroup moves a cursor through each line of the group, one column at a time.
func (e *Encoder) encodeGroup(text []byte, g *candidate, cursors []uint32) {
	count := 0
	for _, w := range g.words {
		if w.varies {
			count++
		}
	}
	e.number(g.rows)
	e.number(count)
	from := g.start
	for _, w := range g.words {
		if w.varies {
			shared := text[from:w.start]
			e.templates = append(e.templates, shared...)
			e.number(len(shared))
			e.encodeColumn(text, e.advance(text, cursors, len(shared)))
			from = int(w.start + w.length)
		}
	}
	e.templates = append(e.templates, text[from:g.end]...)
	e.number(g.end - from)
}

func (e *Encoder) number(n int) { e.head = binary.AppendUvarint(e.head, uint64(n)) }

func (e *Encoder) string(s string) {
	e.number(len(s))
	e.head = append(e.head, s...)
}

// chunk stores bytes in the smallest way, and describes that in the head.
func (e *Encoder) chunk(data []byte, isPlane bool) {
	if len(data) < pooledRows {
		e.pool = append(e.pool, data...)
		e.number(len(data)<<2 | int(pooledMethod))
		return
	}
	best, how, even := data, rawMethod, false
	if isPlane {
		coded, _, err := huff0.Compress4X(data, &e.huffman)
		if err == nil && len(coded) < len(data)*31/32 {
			best, how = coded, huffmanMethod
		}
		even = errors.Is(err, huff0.ErrIncompressible) && !hasRepeats(data)
	}
	if !even {
		// A Huffman code is the quicker to read, so zstd must gain something.
		e.trial = e.Compress(e.trial[:0], data)
		if len(e.trial) < len(best)*15/16 {
			best, how = e.trial, zstdMethod
		}
	}
	e.values = append(e.values, best...)
	e.number(len(best)<<2 | int(how))
}

// hasRepeats reports whether some of the first four-byte strings of data come up again.
func hasRepeats(data []byte) bool {
	var seen [512]uint32
	for i := range min(len(data)-3, 1024) {
		v := binary.LittleEndian.Uint32(data[i:])
		slot := &seen[v*0x9e3779b1>>23]
		if *slot == v {
			return true
		}
		*slot = v
	}
	return false
}
