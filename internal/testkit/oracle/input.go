package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// input is one side's files, and the records that are in them.
type input struct {
	format
	columns    []expr
	spread     []expr // a whole record as columns
	line, file expr
	rows       []*row
	header     string // as the first file has it
	preamble   string // likewise
	// irregular says that --to writes whole records anew, in the usual form.
	irregular bool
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
	quirks
	maker       *cellMaker
	header      bool
	unannounced bool // the header is for mrx to find
	shuffled    bool // later files have their columns in another order
	marked      bool // files may start with a byte order mark
	totalled    bool // tables may end with a row of totals
	comment     string
	skipLines   int
	brokenEvery int
	encoding    string // for --encoding
	framing     framing
}

// place is where a job takes an input from. That of a join is one file, which is read without flags.
type place uint8

const (
	mainInput place = iota
	joinedFile
	joinedPipe
)

// drawInput writes an input.
func (c *drawing) drawInput(name string, f format, records int, from place) *input {
	in, joined := &input{format: f}, from != mainInput
	isTable := f.sep != ""
	h := habits{maker: c.newCellMaker(records), header: isTable && (joined || !c.oneIn(4)), marked: c.oneIn(8)}
	h.shuffled = h.header && c.oneIn(4)
	if c.dirty {
		h.maker.badEvery, h.brokenEvery = oneOf(c.dice, 0, 2+records/2, 2+records/8), oneOf(c.dice, 0, 2+records/2, 2+records/8)
	}
	if f.name == "jsonl" && h.brokenEvery == 0 && c.Rejects == "" {
		h.framing = oneOf(c.dice, lineFraming, lineFraming, lineFraming, arrayFraming, longLineFraming, spreadFraming)
	}
	// Named .jsonl, an array on one line would have to fit in memory to tell whether more follow.
	if h.framing == longLineFraming || h.framing != lineFraming && c.oneIn(2) {
		f.extension, f.flags = ".json", []string{"--format", "json"}
	}
	files := 1
	if !joined {
		files = oneOf(c.dice, 1, 1, 1, 2, 3, 9)
		if in.name == "csv" {
			c.drawDialect(in)
		}
		c.drawReading(in, &h)
		c.drawQuirks(in, &h)
	}
	in.describe(h, joined, c.dice)
	// Without a header, only a record can tell what the columns are.
	if !h.header {
		records = max(records, 1)
	}
	// Nor can a header or an extra cell be found without rows below it.
	if h.unannounced || h.extraCell {
		records, files = max(records, 2), 1
	}
	// --format text would read the bytes of a zip.
	zipped := !joined && in.shown > 0 && c.oneIn(8)
	if zipped {
		name += ".zip"
	}
	for i := range files {
		count := records
		if i < files-1 {
			count = min(records, 1+c.IntN(records+1))
		}
		records -= count
		path := fmt.Sprintf("%s/%d%s%s", name, i, f.extension, oneOf(c.dice, "", "", "", "", "", ".gz", ".gz", ".zst", ".lz4"))
		if from == joinedPipe || c.Stdin == nil && !joined && !zipped && c.oneIn(6) {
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
	if zipped {
		c.Files = map[string][]byte{name: zipOf(c.Files, name, c.dice)}
	}
	if zipped || c.Stdin == nil && !joined && c.oneIn(3) {
		in.paths = []string{name}
	}
	return in
}

func (c *drawing) drawReading(in *input, h *habits) {
	switch {
	case h.header && c.oneIn(2):
		c.flags = append(c.flags, "--header")
	case h.header:
		h.unannounced = true
	case in.name == "csv" && len(in.sep) > 1:
		c.flags = append(c.flags, "--no-header")
	case in.name == "csv":
		c.flags = append(c.flags, "--no-header", "--sep", in.sep)
	case in.name == "tsv":
		c.flags = append(c.flags, "--no-header")
	}
	switch {
	case !h.marked && c.oneIn(10):
		h.encoding = oneOf(c.dice, "gb18030", "utf-16le")
		c.flags = append(c.flags, "--encoding", h.encoding)
	case !h.marked && in.sep != "":
		h.maker.latin1 = c.oneIn(6)
	}
	if h.framing != lineFraming {
		return
	}
	if in.name != "record-start" && c.oneIn(8) {
		h.comment = oneOf(c.dice, "#", "//")
		c.flags = append(c.flags, "--comment", h.comment)
	}
	if h.totalled = h.header && c.oneIn(6); h.totalled {
		c.flags = append(c.flags, "--total-row", "skip")
	}
	if c.oneIn(10) {
		h.skipLines = 1 + c.IntN(2)
		c.flags = append(c.flags, "--skip-lines", fmt.Sprint(h.skipLines))
	}
}

// describe lists the columns. After the fields come the line, the file and the offset.
func (in *input) describe(h habits, joined bool, d dice) {
	for i, f := range in.fields {
		x := expr{source: f.name, name: f.name, role: f.role, eval: reader(i)}
		switch position := fmt.Sprintf("field(%d)", i+1); {
		case in.name == "jsonl":
			x.form = jsonForm
		case in.shown == 0 || in.sep != "" && !h.header:
			x.source, x.name = position, position
		case in.sep != "" && !h.shuffled && !joined && d.oneIn(4):
			x.source = oneOf(d, position, fmt.Sprintf("$%d", i+1), strings.ToUpper(f.name))
			if !h.extraCell && d.oneIn(3) {
				x.source = fmt.Sprintf("field(%d)", i-len(in.fields))
			}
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
	if in.name == "jsonl" {
		size := in.named("req.size")
		size.source = oneOf(d, "json(req).size", `json(req, "size")`, `json(concat(" ", req)).size`)
		size.name = size.source
		in.columns = append(in.columns, size)
	}
	if !h.marked && h.framing == lineFraming {
		in.columns = append(in.columns, computed("offset()", reader(n+2)))
	}
	in.sortsByBytes = in.sep != "" && !h.shuffled || in.name == "record-start"
	if in.name == "access" && h.brokenEvery > 0 {
		guard := byValue(in.named("status"), ">", constant("0"))
		in.guard = &guard
	}
}
