package oracle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// framing is how a file lays out its JSON records.
type framing uint8

const (
	lineFraming     framing = iota
	arrayFraming            // one array, indented
	longLineFraming         // one array on one line
	spreadFraming           // values over several lines, as jq prints them
)

// writeFramed is writeFile for JSON that is not JSON Lines. Drawn records are valid JSON.
func (c *drawing) writeFramed(in *input, h habits, label, path string, count int) []byte {
	before, between, after := "", "\n", "\n"
	switch h.framing {
	case arrayFraming:
		before, between, after = "[\n", ",\n", "\n]\n"
	case longLineFraming:
		before, between, after = "[", ",", "]"
	}
	if count == 0 {
		return nil // in a file named .jsonl, [] is a line
	}
	var file bytes.Buffer
	lines := 1
	write := func(s string) {
		file.WriteString(s)
		lines += strings.Count(s, "\n")
	}
	for i := range count {
		parts, values := in.encode(mapped(usualFields, h.maker.cell), i == 0)
		var compact, indented bytes.Buffer
		_ = json.Compact(&compact, []byte(parts[0]))
		_ = json.Indent(&indented, compact.Bytes(), "", "  ")
		write(before)
		before = between
		line := compact.String()
		in.rows = append(in.rows, &row{
			values: c.recordValues(values, line, path, file.Len()), line: line, raw: line + "\n", place: fmt.Sprintf("%s:%d", label, lines),
		})
		if h.framing == longLineFraming {
			write(parts[0])
		} else {
			write(indented.String())
		}
	}
	write(after)
	return file.Bytes()
}
