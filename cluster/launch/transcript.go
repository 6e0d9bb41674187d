package launch

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
)

const (
	// scriptMark starts the answers of remote.sh, among whatever a login prints.
	scriptMark  = "mrx-launch: "
	longestLine = 500
	tailLines   = 12
)

// A transcript takes a child's output, picks out its answers and keeps the end of the rest.
type transcript struct {
	answers chan string

	mutex   sync.Mutex
	partial []byte
	lines   []string
}

func newTranscript() *transcript { return &transcript{answers: make(chan string, 16)} }

func (t *transcript) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for piece := range bytes.Lines(data) {
		t.partial = append(t.partial, piece[:min(len(piece), longestLine-len(t.partial))]...)
		if piece[len(piece)-1] == '\n' {
			t.add(printable(t.partial))
			t.partial = t.partial[:0]
		}
	}
	return len(data), nil
}

func (t *transcript) add(line string) {
	switch {
	case line == "":
	case strings.HasPrefix(line, scriptMark), strings.HasPrefix(line, announcement):
		t.lines = nil // a banner explains no later failure
		select {
		case t.answers <- line:
		default: // nobody is asking any more
		}
	default:
		t.lines = append(t.lines[max(0, len(t.lines)+1-tailLines):], line)
	}
}

func (t *transcript) tail() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.TrimSpace(strings.Join(t.lines, "\n") + "\n" + printable(t.partial))
}

// printable keeps another machine's output from steering the terminal.
func printable(line []byte) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, string(line)))
}
