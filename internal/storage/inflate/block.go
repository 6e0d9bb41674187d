package inflate

import (
	"mrx/internal/storage/decoding"
)

// blockKind is what the decoder is in the middle of.
type blockKind uint8

const (
	betweenBlocks blockKind = iota
	storedBlock
	codedBlock
)

// blockState is all that a tokenizer knows at some bit of its input.
type blockState struct {
	tables tables
	block  blockKind
	last   bool // the current block ends the stream
	stored int  // bytes left in a stored block
	fixed  bool // tables holds the fixed codes
}

// tokenizer turns blocks into tokens, for which it needs none of the output before them.
type tokenizer struct {
	blockState
	round round
	in    input
	pace  pace
}

// readTokens appends to runs some tokens of a coded block, which lie in room.
func (t *tokenizer) readTokens(room *roundTokens, runs [][]token) ([][]token, error) {
	t.in.fill()
	runs, result := t.decodeRound(room, runs)
	switch result {
	case atBadCode:
		return nil, decoding.Damage("a code stands for nothing")
	case atEndOfBlock:
		t.block, t.pace.blockBits = betweenBlocks, t.in.position()-t.pace.blockStart
	case goesOn:
	}
	return runs, nil
}

func (t *tokenizer) readBlockHeader() error {
	t.last = t.in.take(1) == 1
	t.block, t.pace.blockStart = codedBlock, t.in.position()
	switch t.in.take(2) {
	case 0:
		t.in.alignToByte()
		size, inverse := t.in.take(16), t.in.take(16)
		if size^inverse != 0xffff {
			return decoding.Damage("a stored block has two sizes")
		}
		t.block, t.stored = storedBlock, int(size)
		if size == 0 {
			t.block = betweenBlocks
		}
		return nil
	case 1:
		t.useFixedCodes()
		return nil
	case 2:
		return t.readCodes()
	}
	return decoding.Damage("a block is of no known kind")
}

func (t *tokenizer) useFixedCodes() {
	if t.fixed {
		return
	}
	var lengths [lengthSymbols + distanceSymbols]uint8
	for symbol := range lengths {
		switch {
		case symbol >= lengthSymbols:
			lengths[symbol] = 5
		case symbol >= 256 && symbol < 280:
			lengths[symbol] = 7
		case symbol >= 144 && symbol < 256:
			lengths[symbol] = 9
		default:
			lengths[symbol] = 8
		}
	}
	t.fixed = t.tables.build(lengths[:lengthSymbols], lengths[lengthSymbols:])
}

// readCodes reads a block's own codes, whose lengths are written in a third.
func (t *tokenizer) readCodes() error {
	const errCodes = decoding.Damage("a block's codes are invalid")
	lengthCount, distanceCount := 257+int(t.in.take(5)), 1+int(t.in.take(5))
	order := [headerSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var headerLengths [headerSymbols]uint8
	for _, symbol := range order[:4+t.in.take(4)] {
		headerLengths[symbol] = uint8(t.in.take(3))
	}
	var headerCode code
	if lengthCount > 286 || distanceCount > 30 || !headerCode.set(headerLengths[:]) {
		return errCodes
	}
	var header [1 << headerRoot]entry
	headerCode.fill(header[:], headerRoot, headerMeanings[:])

	lengths := make([]uint8, 0, lengthSymbols+distanceSymbols)
	// A code that is overfull is given up at once, since most headers that are guessed have one.
	space := 2 << longestCode
	for total := lengthCount + distanceCount; len(lengths) < total; {
		e := header[t.in.peek()&(1<<headerRoot-1)]
		t.in.bit += int(e.code())
		length, times := uint8(0), 1
		switch symbol := e.value(); {
		case e == invalid, symbol == 16 && len(lengths) == 0:
			return errCodes
		case symbol == 16:
			length, times = lengths[len(lengths)-1], 3+int(t.in.take(2))
		case symbol == 17:
			times = 3 + int(t.in.take(3))
		case symbol == 18:
			times = 11 + int(t.in.take(7))
		default:
			length = uint8(symbol)
		}
		space -= times * (1 << longestCode >> length % (1 << longestCode))
		if len(lengths)+times > total || space < 0 {
			return errCodes
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	t.fixed = false
	if !t.tables.build(lengths[:lengthCount], lengths[lengthCount:]) {
		return errCodes
	}
	return nil
}
