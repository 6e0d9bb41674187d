// Package pairs turns the lines of commands into keys and values, those into the
// records of sorted runs, and back.
package pairs

import (
	"bufio"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

// Batch is keys and their values.
type Batch struct{ Keys, Values []string }

// Resize makes room for n pairs.
func (b *Batch) Resize(n int) {
	b.Keys, b.Values = column.Resize(b.Keys, n), column.Resize(b.Values, n)
}

// Cut fills the batch with views of lines, each of which ends with an LF.
func (b *Batch) Cut(lines []string, cut job.Cut) {
	b.Resize(len(lines))
	keys, values := b.Keys[:len(lines)], b.Values[:len(lines)]
	skip := len(cut.Separator)
	if cut.Keep {
		skip = 0
	}
	usual := cut.Fields == 1 && len(cut.Separator) == 1
	for i, line := range lines {
		var end int
		line = line[:len(line)-1]
		if usual {
			end = strings.IndexByte(line, cut.Separator[0])
		} else {
			end = keyEnd(line, cut)
		}
		if end < 0 {
			keys[i], values[i] = line, ""
		} else {
			keys[i], values[i] = line[:end], line[end+skip:]
		}
	}
}

func keyEnd(line string, cut job.Cut) int {
	end, from := -1, 0
	for range cut.Fields {
		n := strings.Index(line[from:], cut.Separator)
		if n < 0 {
			return -1
		}
		end, from = from+n, from+n+len(cut.Separator)
	}
	return end
}

// Joiner makes lines of pairs. What it returns is valid until its next call.
type Joiner struct {
	job.Joint
	text  []byte
	lines []string
}

func (j *Joiner) appendLine(dst []byte, key, value string) []byte {
	dst = append(dst, key...)
	switch {
	case j.KeyOnly:
		return append(dst, '\n')
	case len(j.Separator) == 1:
		dst = append(dst, j.Separator[0])
	default:
		dst = append(dst, j.Separator...)
	}
	return append(append(dst, value...), '\n')
}

// Lines returns a line for each pair.
func (j *Joiner) Lines(b *Batch) []string {
	j.text, j.lines = j.text[:0], column.Resize(j.lines, len(b.Keys))
	for i, key := range b.Keys {
		// If the text moves, the earlier lines stay valid where they are.
		start := len(j.text)
		j.text = j.appendLine(j.text, key, b.Values[i])
		j.lines[i] = word.String(j.text[start:])
	}
	return j.lines
}

// Write writes a line for each pair.
func (j *Joiner) Write(w *bufio.Writer, b *Batch) error {
	text := w.AvailableBuffer()
	for i, key := range b.Keys {
		if value := b.Values[i]; len(key)+len(j.Separator)+len(value) < cap(text)-len(text) {
			text = j.appendLine(text, key, value)
			continue
		}
		// The writer's errors stick, so the last call gives them.
		_, _ = w.Write(text)
		_, _ = w.WriteString(key)
		if !j.KeyOnly {
			_, _ = w.WriteString(j.Separator)
			_, _ = w.WriteString(b.Values[i])
		}
		_ = w.WriteByte('\n')
		text = w.AvailableBuffer()
	}
	_, err := w.Write(text)
	return err
}
