// Package frames divides a task's output, which reaches its reader in pieces of any size:
//
//	| kind u8 | length u64 | content |
package frames

import "encoding/binary"

// Data is the kind whose content is passed on as it comes. Any other is held until it is whole.
const Data = 'D'

const headSize = 9

// AppendHead appends what stands before so many bytes of content.
func AppendHead(dst []byte, kind byte, size int) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, kind), uint64(size))
}

// Reader finds the frames in bytes that are cut anywhere. The zero Reader is ready.
type Reader struct {
	held    []byte // the frame so far; of Data, only the head
	missing uint64 // from the content
}

// Inside reports whether a frame is unfinished.
func (r *Reader) Inside() bool { return len(r.held) > 0 }

// Feed gives visit the frames that p continues.
func (r *Reader) Feed(p []byte, visit func(kind byte, content []byte) error) error {
	for len(p) > 0 {
		if n := min(headSize-len(r.held), len(p)); n > 0 {
			r.held, p = append(r.held, p[:n]...), p[n:]
			if len(r.held) < headSize {
				return nil
			}
			r.missing = binary.LittleEndian.Uint64(r.held[1:])
		}
		kind, content := r.held[0], p[:min(r.missing, uint64(len(p)))]
		p, r.missing = p[len(content):], r.missing-uint64(len(content))
		if kind != Data {
			r.held = append(r.held, content...)
			content = r.held[headSize:]
		}
		if r.missing == 0 {
			r.held = r.held[:0]
		}
		if r.missing == 0 || kind == Data {
			if err := visit(kind, content); err != nil {
				return err
			}
		}
	}
	return nil
}
