package inflate

import (
	"io"

	"mrx/internal/storage/decoding"
)

// decoder is the state of a DEFLATE stream.
type decoder struct {
	tokenizer
	window
	// runs are the tokens that wait for room in the window.
	runs    [][]token
	tokens  roundTokens
	runRoom [lanes + 1][]token

	chunks  *chunks // the input, if there are helpers
	guessed bool    // the runs are a chunk's, and the input has yet to pass them
}

// startStream begins a stream, which cannot refer to the output of earlier ones.
func (d *decoder) startStream() { d.oldest, d.block, d.last = d.written, betweenBlocks, false }

// streamEnded reports whether the last block has been decoded.
func (d *decoder) streamEnded() bool { return d.last && d.block == betweenBlocks && len(d.runs) == 0 }

// step reads a block's header or some of its data, and returns the output,
// which is valid until the next step. After an overrun of the input, neither
// result means anything.
func (d *decoder) step() (_ []byte, err error) {
	d.makeRoom()
	start := d.written
	switch {
	case len(d.runs) > 0:
		err = d.executeRuns()
	case d.block == betweenBlocks && d.chunks != nil && d.chunks.hasTokensAt(d.in.position()):
		d.runs, d.blockState, d.guessed = d.chunks.current.runs, d.chunks.current.state, true
	case d.block == betweenBlocks:
		err = d.readBlockHeader()
	case d.block == storedBlock:
		err = d.copyStored()
	default:
		d.runs, err = d.readTokens(&d.tokens, d.runRoom[:0])
	}
	return d.out[start:d.written], err
}

func (d *decoder) executeRuns() error {
	for ; len(d.runs) > 0; d.runs = d.runs[1:] {
		n, ok := d.execute(d.runs[0])
		if !ok {
			return decoding.Damage("a match refers to before the start")
		}
		if d.runs[0] = d.runs[0][n:]; len(d.runs[0]) > 0 {
			return nil
		}
	}
	if d.guessed {
		d.chunks.passTokens(&d.in)
		d.guessed, d.pace.blockStart = false, d.in.position()-d.pace.blockBits/2
	}
	return nil
}

func (d *decoder) copyStored() error {
	data := d.in.bytes()
	if len(data) == 0 {
		return io.ErrUnexpectedEOF
	}
	n := copy(d.out[d.written:outputSize], data[:min(len(data), d.stored)])
	d.in.bit += 8 * n
	d.written += n
	if d.stored -= n; d.stored == 0 {
		d.block = betweenBlocks
	}
	return nil
}
