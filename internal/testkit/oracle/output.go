package oracle

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// style is how rows are written.
type style struct {
	format, sep string
	names       []string
	keys        int  // see table
	verbatim    bool // a lone column made from text
}

var escapeTSV = strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`).Replace

func (s style) line(values []value) string {
	cells := make([]string, len(values))
	for i, v := range values {
		if i >= s.keys && v.kind == literalKind && v.empty() {
			v = absent
		}
		switch {
		case s.format == "jsonl":
			cells[i] = jsonString(s.distinctName(i)) + ":" + jsonOf(v)
		case s.format == "csv" && (needsQuotes(v.text, s.sep) || len(values) == 1 && v.text == ""):
			cells[i] = `"` + doubleQuotes(v.text) + `"`
		case s.format == "csv":
			cells[i] = v.text
		case s.format == "table":
			cells[i] = strings.ReplaceAll(strings.ReplaceAll(escapeTSV(v.text), "\x01", `\x01`), " ", "")
		case s.verbatim:
			cells[i] = v.text
		default:
			cells[i] = escapeTSV(v.text)
		}
	}
	if s.format == "jsonl" {
		return "{" + strings.Join(cells, ",") + "}\n"
	}
	return strings.Join(cells, s.sep) + "\n"
}

// distinctName numbers a name that an earlier column has.
func (s style) distinctName(i int) string {
	uses := 1
	for _, name := range s.names[:i] {
		if name == s.names[i] {
			uses++
		}
	}
	if uses == 1 {
		return s.names[i]
	}
	return s.names[i] + "_" + strconv.Itoa(uses)
}

// drawOutput draws the output flags, and writes the result as they say.
func (c *drawing) drawOutput(result table, inputs ...*input) {
	in := inputs[0]
	usual := "tsv"
	if in.sep != "" || in.name == "jsonl" {
		usual = in.name
	}
	to := oneOf(c.dice, "", "", "", "", "", "csv", "csv", "tsv", "tsv", "jsonl", "json", "table")
	s := style{format: cmp.Or(to, usual), sep: ",", keys: result.keys}
	switch {
	case to == "json":
		s.format, c.Want.Array = "jsonl", true
	case to == "table":
		s.sep, c.Want.Aligned = "", true
	case s.format == "tsv":
		s.sep = "\t"
	case to == "" && usual == "csv":
		s.sep = in.sep
	}
	if to != "" {
		c.add("--to", to)
	}
	columns := result.columns
	if result.whole {
		columns = in.spread
	}
	s.names, s.verbatim = mapped(columns, func(x expr) string { return x.name }), len(columns) == 1 && in.extension == ".log"
	asRead := result.whole && s.format == usual && (usual != "csv" || s.sep == in.sep) && (to == "" || !in.irregular)

	named := to == "table" || slices.ContainsFunc(inputs, func(in *input) bool { return in.header != "" })
	named = named || s.format == "csv" && c.haveNames(columns, in)
	switch {
	case c.oneIn(8):
		named = false
		c.add("--bare")
	case !asRead && c.oneIn(4):
		named = true
		c.add("--names")
	}
	switch {
	case named && asRead:
		c.Want.Header = in.header
	case named && s.format != "jsonl":
		c.Want.Header = s.line(mapped(s.names, text))
	}
	if asRead && c.Args[0] == "sort" && !slices.Contains(c.Args, "--bare") {
		c.Want.Header = in.preamble + c.Want.Header
	}
	c.Want.Rows = mapped(result.rows, func(r *row) string {
		switch {
		case asRead && c.Want.Array:
			return r.line + "\n"
		case asRead:
			return r.raw
		}
		return s.line(mapped(columns, func(x expr) value { return x.eval(r) }))
	})
	if (to == "table" || s.format == "jsonl") && slices.ContainsFunc(in.rows, func(r *row) bool { return !utf8.ValidString(r.line) }) {
		shown := slices.ContainsFunc(result.rows, func(r *row) bool {
			return slices.ContainsFunc(columns, func(x expr) bool { return !utf8.ValidString(x.eval(r).text) })
		})
		// The manual leaves open how a table escapes such bytes, and which stage finds them unfit for JSON.
		if to == "table" || !shown || c.dirty || c.failure != "" {
			panic(discarded{})
		}
		c.refuse("--encoding")
	}
	c.drawDestination(result)
}

// haveNames says whether CSV gets a header though the input had none.
func (c *drawing) haveNames(columns []expr, in *input) bool {
	if in.sep == "" && in.shown > 0 {
		return true
	}
	return c.namesColumns && !slices.ContainsFunc(columns, func(x expr) bool { return position.MatchString(x.name) })
}

var position = regexp.MustCompile(`^field\(\d+\)$`)

func (c *drawing) drawDestination(result table) {
	switch c.IntN(6) {
	case 0:
		c.Output = oneOf(c.dice, "out", "out.gz", "out.zst")
		c.add("-o", c.Output)
	case 1, 2:
		c.Output, c.Parts = "out", oneOf(c.dice, 1, 2, 3, 7, 40)
		c.add("-o", c.Output, "--parts", strconv.Itoa(c.Parts))
		if c.oneIn(4) {
			c.add("--compress", oneOf(c.dice, "gz", "zst"))
		}
		// Rows that print alike must have one key, or no check could tell them apart.
		if x, found := c.scope(result.columns).column(wordRole, amountRole); found && x.source != "offset()" && x.form != jsonForm && c.oneIn(2) {
			c.add("--partition-by", x.source)
			c.Want.PartKeys = mapped(result.rows, func(r *row) string { return x.eval(r).text })
		}
	}
}
