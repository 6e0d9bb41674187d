package unpack

import "bufio"

// gate passes an archive on unchanged, as far as its headers have been cleared.
// Frames have no length, so it hops from block to block.
type gate struct {
	source  *bufio.Reader
	room    int
	cleared int64 // bytes to pass on before the next header
	inFrame bool
}

// headers looks at a format's next header, and clears the bytes up to the one after.
type headers interface {
	clearFrameHeader() error
	clearBlock() error
}

func (g *gate) pass(p []byte, format headers) (n int, err error) {
	switch {
	case g.cleared > 0:
	case g.inFrame:
		err = format.clearBlock()
	default:
		err = format.clearFrameHeader()
	}
	if err != nil {
		return 0, err
	}
	n, err = g.source.Read(p[:min(int64(len(p)), g.cleared)])
	g.cleared -= int64(n)
	return n, cutIfEOF(err)
}
