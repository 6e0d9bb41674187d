package oracle

import (
	"strconv"
	"strings"
)

// quirks are the ways in which people's tables differ from a clean one.
type quirks struct {
	preamble  int  // lines that start with # above the table
	repeats   bool // the header stands among the rows too, as cat leaves it
	extraCell bool // every row ends with a separator
	ragged    bool // rows may lack their last cells
	united    bool // later files may lack a column
	footer    int  // lines after the last record
}

const remark = "# exported from the shop"

// drawQuirks comes after the other habits, since some of them rule quirks out.
func (c *drawing) drawQuirks(in *input, h *habits) {
	if h.framing == lineFraming && c.oneIn(10) {
		h.footer = 1 + c.IntN(3)
		c.flags = append(c.flags, "--skip-footer", strconv.Itoa(h.footer))
	}
	if in.sep == "" {
		return
	}
	if h.comment == "" && c.oneIn(8) {
		h.preamble = oneOf(c.dice, 1, 2, 300)
	}
	h.repeats = h.header && c.oneIn(6)
	if h.united = h.shuffled && c.oneIn(2); h.united {
		c.flags = append(c.flags, "--union")
	}
	switch {
	case !h.header || h.shuffled || h.totalled:
	case c.oneIn(6):
		h.extraCell, in.irregular = true, true
	case c.oneIn(6):
		h.ragged, in.irregular, in.broken = true, true, []string{strings.Repeat("1"+in.sep, 12) + "wide"}
		c.flags = append(c.flags, "--ragged")
	}
}

// drawDialect may give CSV a separator of several bytes, or a backslash before its quotes. Both need a flag.
func (c *drawing) drawDialect(in *input) {
	if c.oneIn(8) {
		in.format = c.csv(oneOf(c.dice, "||", "<>", "¦"), doubleQuotes)
		c.flags = append(c.flags, "--sep", in.sep)
	}
	if c.oneIn(8) {
		in.format = c.csv(in.sep, strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace)
		in.irregular = true
		c.flags = append(c.flags, "--escape", `\`)
	}
}

// drawRecord returns the parts of a record, and its fields' values. A file lacks the given column, or -1.
func (c *drawing) drawRecord(in *input, h habits, lacks int, complete bool) (parts []string, values []value) {
	parts, values = in.encode(mapped(usualFields, h.maker.cell), complete)
	switch {
	case lacks >= 0:
		parts[lacks], values[lacks] = "", text("")
	case h.extraCell:
		parts = append(parts, "")
	case h.ragged && !complete && c.oneIn(4):
		parts = parts[:1+c.IntN(len(parts))]
		for i := len(parts); i < len(values); i++ {
			values[i] = text("")
		}
	}
	return parts, values
}
