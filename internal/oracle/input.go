package oracle

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// input is one side's files, and the records that are in them.
type input struct {
	format
	columns    []expr
	spread     []expr // a whole record as columns
	line, file expr
	rows       []*row
	header     string // as the first file has it
	// guard is a filter that the job must have, for broken lines to be bad.
	guard        *condition
	sortsByBytes bool
	paths        []string
}

func (in *input) named(name string) expr {
	return in.columns[slices.IndexFunc(in.columns, func(x expr) bool { return x.name == name })]
}

// habits are what the files of one input have in common.
type habits struct {
	maker       *cellMaker
	header      bool
	shuffled    bool // later files have their columns in another order
	marked      bool // files may start with a byte order mark
	comment     string
	skipLines   int
	brokenEvery int
}

// drawInput writes an input. That of a join is one file, which is read without flags.
func (c *drawing) drawInput(name string, f format, records int, joined bool) *input {
	in := &input{format: f}
	isTable := f.sep != ""
	h := habits{maker: newCellMaker(c.dice, c.size, records), header: isTable && (joined || !c.oneIn(4)), marked: c.oneIn(8)}
	h.shuffled = h.header && c.oneIn(4)
	if c.dirty {
		h.maker.badEvery, h.brokenEvery = oneOf(c.dice, 0, 2+records/2, 2+records/8), oneOf(c.dice, 0, 2+records/2, 2+records/8)
	}
	files := 1
	if !joined {
		files = oneOf(c.dice, 1, 1, 1, 2, 3, 9)
		c.drawReading(in, &h)
	}
	in.describe(h, c.dice)
	// Without a header, only a record can tell what the columns are.
	if !h.header {
		records = max(records, 1)
	}
	for i := range files {
		count := records
		if i < files-1 {
			count = min(records, 1+c.IntN(records+1))
		}
		records -= count
		path := fmt.Sprintf("%s/%d%s%s", name, i, f.extension, oneOf(c.dice, "", "", "", "", "", ".gz", ".gz", ".zst"))
		if c.Stdin == nil && (!joined && c.oneIn(6)) {
			path = "-"
		}
		content := compress(path, c.writeFile(in, h, path, count), c.dice)
		if in.paths = append(in.paths, path); path == "-" {
			c.Stdin = append([]byte{}, content...)
		} else {
			c.Files[path] = content
		}
	}
	if !joined && (c.Stdin != nil || f.extension == ".log" || c.oneIn(2)) {
		c.flags = append(c.flags, f.flags...)
	}
	if c.Stdin == nil && !joined && c.oneIn(3) {
		in.paths = []string{name}
	}
	return in
}

func (c *drawing) drawReading(in *input, h *habits) {
	switch {
	case h.header:
		c.flags = append(c.flags, "--header")
	case in.name == "csv":
		c.flags = append(c.flags, "--no-header", "--sep", in.sep)
	case in.name == "tsv":
		c.flags = append(c.flags, "--no-header")
	}
	if in.name != "record-start" && c.oneIn(8) {
		h.comment = oneOf(c.dice, "#", "//")
		c.flags = append(c.flags, "--comment", h.comment)
	}
	if c.oneIn(10) {
		h.skipLines = 1 + c.IntN(2)
		c.flags = append(c.flags, "--skip-lines", fmt.Sprint(h.skipLines))
	}
}

// describe lists the columns. After the fields come the line, the file and the offset.
func (in *input) describe(h habits, d dice) {
	for i, f := range in.fields {
		x := expr{source: f.name, name: f.name, role: f.role, eval: reader(i)}
		switch position := fmt.Sprintf("field(%d)", i+1); {
		case in.name == "jsonl":
			x.form = jsonForm
		case in.shown == 0 || in.sep != "" && !h.header:
			x.source, x.name = position, position
		case in.sep != "" && !h.shuffled && d.oneIn(4):
			x.source = oneOf(d, position, fmt.Sprintf("$%d", i+1), strings.ToUpper(f.name))
		}
		in.columns = append(in.columns, x)
	}
	n := len(in.fields)
	in.line = expr{source: "line()", role: opaqueRole, eval: reader(n)}
	if in.spread = in.columns[:in.shown:in.shown]; in.shown == 0 {
		in.line.role = sentenceRole
		in.spread = []expr{{name: "line", eval: reader(n)}}
	}
	in.file = expr{source: "file()", role: opaqueRole, eval: reader(n + 1)}
	in.columns = append(in.columns, in.line, in.file)
	if !h.marked {
		in.columns = append(in.columns, computed("offset()", reader(n+2)))
	}
	in.sortsByBytes = in.sep != "" && !h.shuffled || in.name == "record-start"
	if in.name == "access" && h.brokenEvery > 0 {
		guard := byValue(in.named("status"), ">", constant("0"))
		in.guard = &guard
	}
}

// writeFile adds count records to the input, and returns the file that holds them.
func (c *drawing) writeFile(in *input, h habits, path string, count int) []byte {
	var file []byte
	end, lines := oneOf(c.dice, "\n", "\n", "\n", "\r\n"), 0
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
	arrange := func(parts []string) string { return strings.Join(parts, in.sep) }
	if h.shuffled && !isFirst {
		order := c.Perm(len(in.fields))
		arrange = func(parts []string) string {
			return strings.Join(mapped(order, func(i int) string { return parts[i] }), in.sep)
		}
	}
	if h.header {
		header := arrange(mapped(in.fields, func(f field) string { return f.name }))
		if write(header); isFirst {
			in.header = header + end
		}
	}
	label := path
	if path == "-" {
		label = "standard input"
	}
	for i := range count {
		if h.comment != "" && c.oneIn(10) {
			write(h.comment + ` a "remark`)
		}
		if in.sep != "" && i > 0 && c.oneIn(50) {
			write("")
		}
		parts, values := in.encode(mapped(usualFields, h.maker.cell), i == 0)
		line := arrange(parts)
		r := &row{raw: strings.Join(parts, in.sep) + end, place: fmt.Sprintf("%s:%d", label, lines+1)}
		if r.broken = i > 0 && in.broken != nil && h.brokenEvery > 0 && c.oneIn(h.brokenEvery); r.broken {
			line = oneOf(c.dice, in.broken...)
		}
		r.values, r.read = append(values, value{text: line}, text(path), integer(len(file))), line+end
		in.rows = append(in.rows, r)
		write(line)
	}
	if count > 1 && c.oneIn(4) {
		file = bytes.TrimSuffix(file, []byte(end))
	}
	if h.marked {
		file = append([]byte("\ufeff"), file...)
	}
	return file
}

// compress packs a file as its name says: gzip in two members. Writes to a buffer cannot fail.
func compress(path string, content []byte, d dice) []byte {
	var packed bytes.Buffer
	switch {
	case strings.HasSuffix(path, ".gz") || path == "-" && d.oneIn(4):
		cut := d.IntN(len(content) + 1)
		for _, member := range [][]byte{content[:cut], content[cut:]} {
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
			_, _ = w.Write(member)
			_ = w.Close()
		}
	case strings.HasSuffix(path, ".zst"):
		w, _ := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(128<<10))
		_, _ = w.Write(content)
		_ = w.Close()
	default:
		return content
	}
	return packed.Bytes()
}
