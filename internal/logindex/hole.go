package logindex

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
)

// A hole is a run of zero bytes, as a crash leaves in a log, or a writer that goes
// on at its old offset after a truncation. It is part of no line, and it ends the
// line before it. A packer takes out the holes that it meets. Those that may be
// too long for a task to hold are found first, and left out of the work.
const (
	// leastHole is the shortest within a line, and leastFrontHole at the start of one.
	leastHole, leastFrontHole = headSize, 4
	// leastProbeStep is the least distance at which a file is probed for holes.
	leastProbeStep = 256 << 10
)

var zeros [4 << 10]byte

// hole is the bytes of a file from start up to end.
type hole struct{ start, end int64 }

// sum takes no longer for a larger hole.
func (h hole) sum() sum {
	size := h.end - h.start
	return sum{size, ^shift(^uint32(0), size, crc32.IEEE), ^shift(^uint32(0), size, crc32.Castagnoli)}
}

func leadingZeros(text []byte) (n int) {
	for bytes.HasPrefix(text[n:], zeros[:]) {
		n += len(zeros)
	}
	for n < len(text) && text[n] == 0 {
		n++
	}
	return n
}

// nextHole returns the first hole in text from an offset on, or an empty one at its end.
func nextHole(text []byte, from int) (start, end int) {
	for {
		n := bytes.IndexByte(text[from:], 0)
		if n < 0 {
			return len(text), len(text)
		}
		start = from + n
		end = start + leadingZeros(text[start:])
		if end-start >= leastHole || end-start >= leastFrontHole && (start == 0 || text[start-1] == '\n') {
			return start, end
		}
		from = end
	}
}

// withoutHoles returns text if it has no hole, or else a copy.
func withoutHoles(text []byte) []byte {
	start, end := nextHole(text, 0)
	if start == end {
		return text
	}
	var lines []byte
	for from := 0; from < len(text); {
		lines = append(lines, text[from:start]...)
		if start < end && start > 0 && text[start-1] != '\n' {
			lines = append(lines, '\n')
		}
		from = end
		start, end = nextHole(text, from)
	}
	return lines
}

// cutTail parts text into whole lines and an unterminated last one. A hole at the
// end is in neither, since a writer that has reserved it may yet fill it.
func cutTail(text []byte) (whole, tail []byte) {
	cut := bytes.LastIndexByte(text, '\n') + 1
	for from := cut; ; {
		start, end := nextHole(text, from)
		if end == len(text) {
			return text[:cut], text[cut:start]
		}
		from = end
		if start > cut {
			cut = end
		}
	}
}

// findHoles returns the long holes in what is new of a source, and its first
// lines if a hole comes before them.
func (c *comparer) findHoles(s *source) (holes []hole, head string, err error) {
	step := max(leastProbeStep, int64(c.account.Total)/256)
	if s.file.Stream || !s.startsWithHole && (s.origin.packed || s.file.Remote() || s.file.Size-s.next < step) {
		return nil, "", nil
	}
	if s.origin.packed || s.file.Remote() {
		return c.findFrontHole(s)
	}
	f, err := s.file.Open()
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = f.Close() }() // only read
	p := prober{f, s.file.Size, make([]byte, 16*len(zeros))}
	for at, from := s.next, s.next; at < s.file.Size; at += step {
		h, err := p.holeAround(at, from)
		if err != nil {
			return nil, "", err
		}
		if h.end-h.start >= int64(len(zeros)) {
			holes, at, from = append(holes, h), h.end, h.end
		}
	}
	if !s.startsWithHole {
		return holes, "", nil
	}
	front, err := p.holeAround(0, 0)
	if err != nil {
		return nil, "", err
	}
	text, err := p.read(front.end, linetime.HeadSize)
	return holes, string(text), err
}

// findFrontHole is findHoles for a file that can only be read from its front.
func (c *comparer) findFrontHole(s *source) (holes []hole, head string, err error) {
	t, err := c.open(*s.file)
	if err != nil {
		return nil, "", err
	}
	defer t.close()
	for end := int64(0); c.ctx.Err() == nil; {
		piece, err := c.buffer.Peek(linetime.HeadSize)
		n := leadingZeros(piece)
		if n == 0 {
			if s.next == 0 {
				holes = []hole{{0, end}}
			}
			return holes, string(piece), t.explain(err)
		}
		_, _ = c.buffer.Discard(n)
		end += int64(n)
	}
	return nil, "", c.ctx.Err()
}

// prober looks for holes in a plain local file.
type prober struct {
	file   *os.File
	size   int64
	buffer []byte
}

func (p prober) read(offset int64, most int) ([]byte, error) {
	n, err := p.file.ReadAt(p.buffer[:min(int64(most), p.size-offset)], offset)
	if errors.Is(err, io.EOF) {
		err = errChanged(&storage.File{Name: p.file.Name()})
	}
	return p.buffer[:n], err
}

// holeAround returns the run of zeros that has the byte at an offset, and starts at from or later.
func (p prober) holeAround(offset, from int64) (hole, error) {
	h := hole{offset, offset}
	for most := 1; h.end < p.size; most = len(p.buffer) {
		piece, err := p.read(h.end, most)
		if err != nil {
			return h, err
		}
		n := leadingZeros(piece)
		h.end += int64(n)
		if n < len(piece) {
			break
		}
		// The file system knows of the zeros that it does not store.
		if data, err := p.file.Seek(h.end, unix.SEEK_DATA); err == nil {
			h.end = min(max(h.end, data), p.size)
		} else if errors.Is(err, unix.ENXIO) {
			h.end = p.size
		}
	}
	for h.start > from && h.end > offset {
		most := min(h.start-from, int64(len(p.buffer)))
		piece, err := p.read(h.start-most, int(most))
		if err != nil {
			return h, err
		}
		text := bytes.TrimRight(piece, "\x00")
		h.start -= int64(len(piece) - len(text))
		if len(text) > 0 {
			break
		}
	}
	return h, nil
}

// pieces returns a source's file once for each stretch between its holes, cut to that.
func (s *source) pieces(holes []hole) (files []storage.File) {
	rest := *s.file
	for _, h := range holes {
		if piece := rest; h.start > rest.Skip {
			piece.Size, piece.Fingerprint = h.start, 0 // checkSources notices a rewrite
			files = append(files, piece)
		}
		rest.Skip = h.end
	}
	if rest.Skip < rest.Size || s.origin.packed {
		files = append(files, rest)
	}
	return files
}

// passHole goes past the hole that the reading of a source has come to, if any.
// One at the end of the file does not become part of the origin.
func (u *Update) passHole(s *source) {
	holes := u.holes[s]
	if len(holes) == 0 || holes[0].start != s.next {
		return
	}
	h := holes[0]
	u.holes[s], s.next = holes[1:], h.end
	if !s.endsWith(h) {
		s.origin.advance(stretch{sum: h.sum(), head: headOf(zeros[:]), last: linetime.None})
	}
}

func (s *source) endsWith(h hole) bool { return !s.origin.packed && h.end == s.file.Size }

// endAtHole makes a whole line of a tail that is only the end of a piece.
func (u *Update) endAtHole(s *source, last *stretch) {
	if holes := u.holes[s]; last.tail && len(holes) > 0 && holes[0].start == last.offset+last.size && !s.endsWith(holes[0]) {
		last.tail, last.head = false, last.head.with(zeros[:headSize-last.head.size])
	}
}
