// Package decoding has what the decoders of archives share.
package decoding

import "io"

// Damage says how data breaks its format.
type Damage string

func (d Damage) Error() string { return "the archive is damaged: " + string(d) }

// UnexpectedEOF returns the error of a read that had to succeed.
func UnexpectedEOF(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Fill is io.ReadFull, but returns r's error as it is. So an input that has ended
// cannot be confused with a decoder's io.ErrUnexpectedEOF.
func Fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var read int
		read, err = r.Read(p[n:])
		n += read
	}
	return n, err
}

// Reader reads the output of a decoder that works in steps.
type Reader struct {
	// Step returns some more output, which is valid until the next step. Its first error is final.
	Step func() ([]byte, error)

	pending []byte
	err     error
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.pending = nil // an empty slice would keep an outgrown window alive
		r.pending, r.err = r.Step()
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
