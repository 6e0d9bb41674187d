package oracle

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// head is how much of a file is sure to be looked at for its first line end.
const head = 64 << 10

// writeFile adds count records to the input, and returns the file that holds them.
func (c *drawing) writeFile(in *input, h habits, path string, count int) []byte {
	var file []byte
	end, lines := oneOf(c.dice, "\n", "\n", "\n", "\r\n"), 0
	if h.header && h.maker.tidy && h.brokenEvery == 0 && c.oneIn(6) {
		end = "\r"
	}
	write := func(line string) {
		file, lines = append(append(file, line...), end...), lines+1+strings.Count(line, "\n")
	}
	isFirst := len(in.paths) == 0
	if !isFirst && count == 0 && c.oneIn(2) {
		return nil
	}
	for range h.skipLines {
		write(`exported "today`)
	}
	skipped := len(file)
	for range h.preamble {
		write(remark)
	}
	if isFirst {
		in.preamble = string(file[skipped:])
	}
	lacks := -1
	arrange := func(parts []string) string { return strings.Join(parts, in.sep) }
	// A record that is rearranged, or has another kind of line end, ends as the header does that it now follows.
	writtenEnd, headersEnd := end, in.header[len(strings.TrimRight(in.header, "\r\n")):]
	if !isFirst && (end == "\r") != (headersEnd == "\r") {
		writtenEnd = headersEnd
	}
	if h.shuffled && !isFirst {
		order := c.Perm(len(in.fields))
		if h.united && c.oneIn(2) {
			lacks, order = order[0], order[1:]
		}
		if lacks >= 0 || !slices.IsSorted(order) {
			writtenEnd = headersEnd
		}
		arrange = func(parts []string) string {
			return strings.Join(mapped(order, func(i int) string { return parts[i] }), in.sep)
		}
	}
	var header string
	if h.header {
		header = arrange(mapped(in.fields, func(f field) string { return f.name }))
		if write(header); isFirst {
			in.header = header + end
		}
	}
	label, broken := path, 0
	if path == "-" {
		label = "standard input"
	}
	if h.framing != lineFraming {
		return h.encode(c.writeFramed(in, h, label, path, count), c.dice)
	}
	for i := range count {
		if h.comment != "" && c.oneIn(10) {
			write(h.comment + ` a "remark`)
		}
		if in.sep != "" && i > 0 && c.oneIn(50) {
			write("")
		}
		if h.repeats && i > 0 && c.oneIn(1+count/4) {
			write(header)
		}
		parts, values := c.drawRecord(in, h, lacks, i == 0)
		line := arrange(parts)
		r := &row{raw: strings.Join(parts, in.sep) + writtenEnd, place: fmt.Sprintf("%s:%d", label, lines+1)}
		// Without a header, most rows say how wide a table is.
		if r.broken = i > 3*broken+1 && in.broken != nil && h.brokenEvery > 0 && c.oneIn(h.brokenEvery); r.broken {
			line, broken = oneOf(c.dice, in.broken...), broken+1
		}
		r.values, r.line, r.read = c.recordValues(values, line, path, len(file)), line, line+end
		in.rows = append(in.rows, r)
		write(line)
	}
	if h.totalled && count > 0 && !c.oneIn(4) {
		write(arrange([]string{"Total", "", "", "1204.5", "7", "", "", "", "", ""}))
	}
	for range h.footer {
		write(`printed on 3" tape`)
	}
	// A last record gains the end of the first line that is read, which may lie inside a record.
	firstLine, _, _ := strings.Cut(string(file[skipped:min(len(file), head)]), "\n")
	if count > 1 && c.oneIn(4) && (end == "\r" || strings.HasSuffix(firstLine, "\r") == (end == "\r\n")) {
		file = bytes.TrimSuffix(file, []byte(end))
	}
	return h.encode(file, c.dice)
}

// recordValues puts the line, the file and the offset after a record's fields.
func (c *drawing) recordValues(fields []value, line, path string, offset int) []value {
	return append(mapped(fields, c.read), value{text: line}, text(path), integer(offset))
}
