package format

import (
	"bytes"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// The index knows only RFC 4180 with a separator of one byte. What follows
// shows it other tables in those terms.

// standIn takes the place of each byte of a longer separator. The index then
// finds empty cells between these bytes, which the scanner steps over.
const standIn = 0x1f

// withStandIns returns a copy of text, in buffer, with standIn for the bytes of
// each separator and nowhere else.
func withStandIns(buffer []byte, text, sep string) []byte {
	buffer = column.Resize(buffer, len(text))
	copy(buffer, text)
	for rest := buffer; ; {
		i := bytes.IndexByte(rest, standIn)
		if i < 0 {
			break
		}
		rest[i], rest = '?', rest[i:]
	}
	first := sep[0]
	for at, last := 0, len(text)-len(sep); at <= last; at++ {
		if text[at] != first {
			continue
		}
		n := 1
		for n < len(sep) && text[at+n] == sep[n] {
			n++
		}
		if n == len(sep) {
			for i := range n {
				buffer[at+i] = standIn
			}
			at += n - 1
		}
	}
	return buffer
}

// indexable returns what the index may see of text, up to end at most. It stops
// before what only takeOdd reads right: an escape, or a repeated header's titles.
func (s *tableScanner) indexable(text string, at, end int) []byte {
	if len(s.titles) > 0 {
		if at > s.nextHeader {
			if s.nextHeader = at + strings.Index(text[at:], s.header); s.nextHeader < at {
				s.nextHeader = len(text)
			}
		}
		end = min(end, at+FooterStart(text[at:min(s.nextHeader+1, len(text))], s.end.newline, len(s.titles)+1))
	}
	end = min(end, len(text))
	if s.escape != 0 {
		if i := s.escape.first(text[at:end]); i >= 0 {
			end = at + i
		}
	}
	if len(s.sep) > 1 {
		return s.standIns[:min(end, len(s.standIns))]
	}
	return word.Bytes(text[:end])
}

// endEmpty counts how many of the first n regular rows end with an empty cell.
func (s *tableScanner) endEmpty(text string, cells []uint32, n int) int {
	for i := range n {
		last := (i + 1) * s.stride
		if from, to := cells[last-1], cells[last]; to-from > 1 && s.end.trim(text[from:to]) != "" {
			return i
		}
	}
	return n
}
