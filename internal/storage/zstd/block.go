package zstd

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/huff0"

	"mrx/internal/storage/decoding"
)

const (
	largestBlock = 128 << 10
	// Slack is how far the copies of a block may read or write beyond its data.
	Slack = 64
	// lead precedes a block's bytes, since they are read backwards in words.
	lead = 16
	// blockMemory is the most that a block takes.
	blockMemory = 2*largestBlock + largestBlock/leastMatch*sequenceSize + 64<<10

	longestTree = 128
)

// The kinds of block, and of a compressed block's literals.
const (
	rawKind = iota
	runKind
	codedKind
	treelessKind // literals in the code of an earlier block
)

var (
	errLiterals  = decoding.Damage("a block's literals cannot be decoded")
	errSequences = decoding.Damage("a block's sequences cannot be decoded")
	errLongBlock = decoding.Damage("a block is longer than its frame allows")
)

// codes is what a block may take over from those before it.
type codes struct {
	tree          huffmanTree
	distributions [fields]distribution
}

// huffmanTree is the stored form of the code of literals. The zero value is none.
type huffmanTree struct {
	size   int
	stored [longestTree]byte
}

// block is one block on its way: it is parsed in order, decoded on any goroutine, and executed in order.
type block struct {
	tables [fields][tableSize]entry
	// input has the stored bytes after its lead.
	input    [lead + largestBlock + Slack]byte
	expanded [largestBlock + Slack]byte

	// What parse finds.
	codes         codes
	literals      []byte // in input or in expanded
	codedLiterals []byte // if they are yet to be decoded
	fourStreams   bool
	sequenceCount int
	// The sequences' bits are input[firstByte:end].
	firstByte, end int

	// What decode makes.
	built     codes // of tables and huffman
	huffman   *huff0.Scratch
	reader    sequenceReader
	sequences []sequence
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// storage returns the place for size stored bytes.
func (b *block) storage(size int) []byte {
	b.end = lead + size
	return b.input[lead:b.end]
}

// parse reads the headers inside a block whose header gave kind and size, and keeps its codes in latest.
func (b *block) parse(kind, size int, latest *codes) error {
	data := b.input[lead:b.end]
	b.codedLiterals, b.sequenceCount = nil, 0
	switch kind {
	case rawKind:
		b.literals = data
		return nil
	case runKind:
		b.expandRun(data[0], size)
		return nil
	}
	data, err := b.parseLiterals(data, &latest.tree)
	if err == nil {
		err = b.parseSequences(data, latest)
	}
	b.codes = *latest
	return err
}

func (b *block) expandRun(value byte, size int) {
	b.literals, b.expanded[0] = b.expanded[:size], value
	for n := 1; n < size; {
		n += copy(b.literals[n:], b.literals[:n])
	}
}

// parseLiterals returns what follows them.
func (b *block) parseLiterals(data []byte, tree *huffmanTree) ([]byte, error) {
	header := binary.LittleEndian.Uint64(data[:8])
	kind, form := header&3, header>>2&3
	var headerSize, size, stored int
	switch {
	case kind >= codedKind:
		width := [4]int{10, 10, 14, 18}[form]
		headerSize, size, stored = (4+2*width)/8, int(header>>4)&(1<<width-1), int(header>>(4+width))&(1<<width-1)
	case form&1 == 0:
		headerSize, size = 1, int(header>>3)&31
	default:
		headerSize = 2 + int(form>>1)
		size = int(header) & (1<<(8*headerSize) - 1) >> 4
	}
	switch kind {
	case rawKind:
		stored = size
	case runKind:
		stored = 1
	}
	if size > largestBlock || headerSize+stored > len(data) {
		return nil, errLiterals
	}
	section, rest := data[headerSize:headerSize+stored], data[headerSize+stored:]
	switch kind {
	case rawKind:
		b.literals = section
		return rest, nil
	case runKind:
		b.expandRun(section[0], size)
		return rest, nil
	case codedKind:
		section = tree.take(section)
	}
	if tree.size == 0 || len(section) == 0 {
		return nil, errLiterals
	}
	b.literals, b.codedLiterals, b.fourStreams = b.expanded[:size], section, form != 0
	return rest, nil
}

// take keeps the tree at the front of data, and returns what follows it.
func (t *huffmanTree) take(data []byte) []byte {
	*t = huffmanTree{}
	if len(data) == 0 {
		return nil
	}
	size := 1 + int(data[0])
	if data[0] >= longestTree { // weights of four bits each
		size = 1 + (int(data[0])-longestTree+2)/2
	}
	t.size = copy(t.stored[:size], data)
	return data[t.size:]
}

func (b *block) parseSequences(data []byte, latest *codes) error {
	head := data[:4]
	count, size := int(head[0]), 1
	switch {
	case count == 255:
		count, size = 0x7f00+int(binary.LittleEndian.Uint16(head[1:])), 3
	case count >= 128:
		count, size = (count-128)<<8+int(head[1]), 2
	}
	if count == 0 && size == len(data) {
		return nil
	}
	modes := head[size]
	if count == 0 || count > largestBlock/leastMatch || size >= len(data) || modes&3 != 0 {
		return errSequences
	}
	data = data[size+1:]
	for f := range fields {
		n, err := latest.distributions[f].read(&alphabets[f], modes>>(6-2*f)&3, data)
		if err != nil {
			return err
		}
		data = data[n:]
	}
	if len(data) == 0 || data[len(data)-1] == 0 {
		return errSequences
	}
	b.sequenceCount, b.firstByte = count, b.end-len(data)
	return nil
}

// decode does the work that needs nothing of other blocks.
func (b *block) decode() error {
	if b.codedLiterals != nil && !b.decodeLiterals() {
		return errLiterals
	}
	return b.decodeSequences()
}

func (b *block) decodeLiterals() (ok bool) {
	if tree := &b.codes.tree; *tree != b.built.tree {
		b.built.tree = huffmanTree{}
		// The library wants to see a byte after the tree.
		stored := append(tree.stored[:tree.size:tree.size], 0)
		huffman, _, err := huff0.ReadTable(stored, b.huffman)
		if err != nil {
			return false
		}
		b.huffman, b.built.tree = huffman, *tree
	}
	decompress := b.huffman.Decoder().Decompress1X
	if b.fourStreams {
		decompress = b.huffman.Decoder().Decompress4X
	}
	size := len(b.literals)
	out, err := decompress(b.literals[:0:size], b.codedLiterals)
	return err == nil && len(out) == size
}
