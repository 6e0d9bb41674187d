package inflate

// blockKind is what the decoder is in the middle of.
type blockKind uint8

const (
	betweenBlocks blockKind = iota
	storedBlock
	codedBlock
)

// startStream begins a stream, which cannot refer to the output of earlier ones.
func (d *decoder) startStream() { d.oldest, d.block, d.last = d.written, betweenBlocks, false }

// streamEnded reports whether the last block has been decoded.
func (d *decoder) streamEnded() bool { return d.last && d.block == betweenBlocks }

// step reads a block's header or some of its data, and returns the output,
// which is valid until the next step. After an overrun of the input, neither
// result means anything.
func (d *decoder) step() ([]byte, error) {
	if d.written >= outputSize {
		dropped := d.written - windowSize
		d.written = copy(d.out[:], d.out[dropped:d.written])
		d.oldest = max(0, d.oldest-dropped)
	}
	start := d.written
	var err error
	switch d.block {
	case betweenBlocks:
		err = d.readBlockHeader()
	case storedBlock:
		err = d.copyStored()
	case codedBlock:
		d.in.fill()
		switch d.decodeSymbols(d.in.limit()) {
		case atEndOfBlock:
			d.block = betweenBlocks
		case atBadCode:
			err = damage("a code stands for nothing")
		case atBadDistance:
			err = damage("a match refers to before the start")
		}
	}
	return d.out[start:d.written], err
}

func (d *decoder) readBlockHeader() error {
	d.last = d.in.take(1) == 1
	d.block = codedBlock
	switch d.in.take(2) {
	case 0:
		d.in.alignToByte()
		size, inverse := d.in.take(16), d.in.take(16)
		if size^inverse != 0xffff {
			return damage("a stored block has two sizes")
		}
		d.block, d.stored = storedBlock, int(size)
		return nil
	case 1:
		d.useFixedCodes()
		return nil
	case 2:
		return d.readCodes()
	}
	return damage("a block is of no known kind")
}

func (d *decoder) copyStored() error {
	data := d.in.bytes()
	if len(data) == 0 && d.stored > 0 {
		return errCut
	}
	n := copy(d.out[d.written:outputSize], data[:min(len(data), d.stored)])
	d.in.bit += 8 * n
	d.written += n
	if d.stored -= n; d.stored == 0 {
		d.block = betweenBlocks
	}
	return nil
}

func (d *decoder) useFixedCodes() {
	if d.fixed {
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
	d.fixed = d.tables.build(lengths[:lengthSymbols], lengths[lengthSymbols:])
}

func (t *tables) build(lengths, distances []uint8) bool {
	return build(t.lengths[:], lengthRoot, lengths, lengthMeaning) &&
		build(t.distances[:], distanceRoot, distances, distanceMeaning)
}

// readCodes reads a block's own codes, whose lengths are written in a third.
func (d *decoder) readCodes() error {
	const errCodes = damage("a block's codes are invalid")
	lengthCount, distanceCount := 257+int(d.in.take(5)), 1+int(d.in.take(5))
	order := [headerSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var headerLengths [headerSymbols]uint8
	for _, symbol := range order[:4+d.in.take(4)] {
		headerLengths[symbol] = uint8(d.in.take(3))
	}
	var header [1 << headerRoot]entry
	if lengthCount > 286 || distanceCount > 30 || !build(header[:], headerRoot, headerLengths[:], headerMeaning) {
		return errCodes
	}

	lengths := make([]uint8, 0, lengthSymbols+distanceSymbols)
	for total := lengthCount + distanceCount; len(lengths) < total; {
		e := header[d.in.peek()&(1<<headerRoot-1)]
		d.in.bit += int(e.size())
		length, times := uint8(0), 1
		switch symbol := e.base(); {
		case e == invalid, symbol == 16 && len(lengths) == 0:
			return errCodes
		case symbol == 16:
			length, times = lengths[len(lengths)-1], 3+int(d.in.take(2))
		case symbol == 17:
			times = 3 + int(d.in.take(3))
		case symbol == 18:
			times = 11 + int(d.in.take(7))
		default:
			length = uint8(symbol)
		}
		if len(lengths)+times > total {
			return errCodes
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	d.fixed = false
	if !d.tables.build(lengths[:lengthCount], lengths[lengthCount:]) {
		return errCodes
	}
	return nil
}
