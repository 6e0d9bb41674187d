package cli

import (
	"fmt"
	"strings"
)

// A page is the help on one command or topic. It is shown as plain text or as
// a part of the man page.
type page struct {
	name, summary string
	// text has paragraphs, and examples on lines that start with two spaces.
	text   string
	tables []table
}

type table struct {
	title string
	rows  []row
}

type row struct{ term, help string }

const (
	helpWidth = 80
	// A wider term stands on a line of its own.
	widestTerm = 27
)

func (p page) plain() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\n%s\n", p.name, p.summary, strings.TrimRight(p.text, "\n"))
	for _, t := range p.tables {
		if len(t.rows) > 0 {
			fmt.Fprintf(&b, "\n%s:\n%s", t.title, t.plain())
		}
	}
	return b.String()
}

func (t table) plain() string {
	width := 0
	for _, r := range t.rows {
		if len(r.term) <= widestTerm {
			width = max(width, len(r.term))
		}
	}
	var b strings.Builder
	for _, r := range t.rows {
		term := r.term
		if len(term) > width {
			fmt.Fprintf(&b, "  %s\n", term)
			term = ""
		}
		for _, line := range wrap(r.help, helpWidth-width-4) {
			fmt.Fprintf(&b, "  %-*s  %s\n", width, term, line)
			term = ""
		}
	}
	return b.String()
}

// wrap fills lines of at most width bytes with the words of text.
func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
