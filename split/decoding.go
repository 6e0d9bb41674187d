package split

import (
	"io"

	"mrx/internal/base/memory"
)

const (
	// decodedBlocks is how far an archive's own thread decodes ahead of its task.
	decodedBlocks = 8
	// leastPumpShare is a task's share beside which those blocks are lost in the runtime's reserve.
	leastPumpShare = memory.Size(32 * decodedBlocks * pumpBlock)
)

// decodePiece returns the text of a piece that is a whole archive. If the piece has threads
// to spare, one decodes while the task maps, and the others help it as far as the format allows.
func (r *Reader) decodePiece(piece Piece, content io.Reader) (io.ReadCloser, error) {
	rules := r.Rules
	rules.decoders = piece.Threads - 1
	text, err := rules.decode(piece.File, content, r.Share.Unpack)
	if err != nil || piece.Threads < 2 || r.Share.Total < leastPumpShare {
		return text, err
	}
	return filePump{newPump(text, decodedBlocks)}, nil
}

// filePump is a pump on a file, whose reads do not block for long.
type filePump struct{ *pump }

// Close returns once the file is no longer read.
func (p filePump) Close() error {
	err := p.pump.Close()
	<-p.stopped
	return err
}
