package detect

import (
	"iter"
	"strings"

	"mrx/internal/job"
)

// findNewline returns the byte that ends lines in an input of the given format.
func (in *input) findNewline(known job.Format) byte {
	text := in.text
	if !in.whole {
		text = strings.TrimSuffix(text, "\r") // its LF may be next
	}
	switch {
	case in.reading.ZeroEnded:
		return 0
	case known == job.Lines:
		return '\n'
	case !strings.Contains(text, "\n") && strings.Contains(text, "\r"):
		return '\r'
	case known == job.CSV && rowsEndInCR(text):
		return '\r'
	}
	return '\n'
}

// rowsEndInCR reports whether the first rows end in a lone CR, although there
// are LFs in quoted cells, as spreadsheets on a Mac write them.
func rowsEndInCR(text string) bool {
	const enough = 8
	crs, quoted := 0, false
	for i := 0; i < len(text) && crs < enough; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '\n':
			return false
		case c == '\r':
			crs++
		}
	}
	return crs > 0
}

func (in *input) skipLines() error {
	for n := in.reading.SkipLines; n > 0; n-- {
		line, complete := in.lineAt(in.start)
		if !complete {
			return ErrShortHead
		}
		if line == "" {
			break
		}
		in.start += len(line)
	}
	return nil
}

// lineAt returns the line that starts at an offset, with its line end, and
// whether the head holds all of it.
func (in *input) lineAt(at int) (line string, complete bool) {
	rest := in.text[at:]
	if i := strings.IndexByte(rest, in.newline); i >= 0 {
		return rest[:i+1], true
	}
	return rest, in.whole
}

// lines yields up to limit complete lines that are neither blank nor comments,
// without their line ends.
func (in *input) lines(limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at, n := in.start, 0; at < len(in.text) && n < limit; {
			line, complete := in.lineAt(at)
			if !complete {
				return
			}
			at += len(line)
			line = strings.TrimSuffix(line, in.lineEndOf(line))
			if strings.TrimSpace(line) == "" || in.isComment(line) {
				continue
			}
			if n++; !yield(line) {
				return
			}
		}
	}
}

func (in *input) isComment(line string) bool {
	return in.reading.Comment != "" && strings.HasPrefix(line, in.reading.Comment)
}

// lineEndOf returns the line end that line has, or should have.
func (in *input) lineEndOf(line string) string {
	switch {
	case in.newline == 0:
		return "\x00"
	case in.newline == '\r':
		return "\r"
	case strings.HasSuffix(line, "\r\n"):
		return "\r\n"
	}
	return "\n"
}

// keepLine copies a line out of the head, and ends it if the input did not.
func (in *input) keepLine(line, lineEnd string) string {
	if line == "" || line[len(line)-1] == in.newline {
		return strings.Clone(line)
	}
	return line + lineEnd
}
