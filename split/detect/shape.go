package detect

import (
	"slices"
	"strings"
)

// rowName is the column of R's row names.
const rowName = "row"

// surplus is what the one cell is that rows have more than their header.
type surplus uint8

const (
	noSurplus surplus = iota
	emptyLast
	rowNames
)

// surplusBelow explains why the rows below top are each a cell wider than it, if they are.
func (t *table) surplusBelow(top int) surplus {
	header := t.rows[top]
	var wider []row
	others := 0
	for _, r := range t.rows[top+1:] {
		if sameLine(r.text, header.text) {
			break // the row names start again
		}
		if r.width == header.width+1 && !r.open {
			wider = append(wider, r)
		} else {
			others++
		}
	}
	switch {
	// A few bad rows or a footer prove nothing against it.
	case len(wider) == 0 || len(wider) < 3*others:
		return noSurplus
	case t.allEndEmpty(wider):
		return emptyLast
	case t.haveRowNames(header, wider):
		return rowNames
	}
	return noSurplus
}

// isRule reports whether a line is the dashes that sqlcmd, psql and Markdown draw under a header.
func (t *table) isRule(line string) bool {
	return strings.Trim(line, "-+: \r\n"+t.sep) == "" && strings.Contains(line, "---")
}

// pastRule returns where the rows start that stand below a header.
func (t *table) pastRule(header row) int {
	if line, complete := t.in.lineAt(header.end()); complete && header.width > 1 && t.isRule(line) {
		return header.end() + len(line)
	}
	return header.end()
}

func sameLine(a, b string) bool { return strings.TrimRight(a, "\r\n") == strings.TrimRight(b, "\r\n") }

// allEndEmpty allows for a few bad rows, as surplusBelow does.
func (t *table) allEndEmpty(rows []row) bool {
	filled := 0
	for _, r := range rows {
		for i, c := range t.cells(r) {
			if i == r.width-1 && (c.text != "" || c.quoted) {
				filled++
			}
		}
	}
	return filled == 0 || 10*filled <= len(rows) && t.sep != "\t" && !t.allQuoted(t.rows[0])
}

// haveRowNames reports whether the rows start as those of R's write.table do:
// each with a name of its own. Where the separator may be a stray one, such as
// a decimal comma, only R's quotes prove it.
func (t *table) haveRowNames(header row, rows []row) bool {
	quoted := t.allQuoted(header)
	var names []string
	for _, r := range rows {
		name, _ := t.cut(r.text)
		if name.text == "" || slices.Contains(names, name.text) {
			return false
		}
		names, quoted = append(names, name.text), quoted && name.quoted
	}
	return quoted || (t.sep == "\t" || t.sep == " ") && header.width > 1 && len(rows) > 1 && t.hasOnlyLabels(header)
}

func (t *table) allQuoted(r row) bool {
	for _, c := range t.cells(r) {
		if !c.quoted || c.ragged || c.open {
			return false
		}
	}
	return true
}

// headerNames returns the names of the columns. They refer to the memory of header.
func (t *table) headerNames(header row, s surplus) []string {
	names := t.names(header)
	if s == rowNames {
		return slices.Insert(names, 0, unusedName(rowName, names))
	}
	switch bare := unmarked(names[0]); {
	case names[0] == "" && t.wants(rowName) && countName(names, rowName) == 0:
		names[0] = rowName // as R's write.csv leaves it
	case t.wants(names[0]) || countName(names[1:], bare) > 0:
	case strings.EqualFold(names[0], "#CHROM") || t.wants(bare):
		names[0] = bare
	}
	return names
}

// unmarked returns a header's first cell without the # that makes the line a remark.
func unmarked(name string) string {
	if bare := strings.TrimSpace(strings.TrimPrefix(name, "#")); bare != "" {
		return bare
	}
	return name
}

func unusedName(name string, names []string) string {
	for slices.Contains(names, name) {
		name += "_"
	}
	return name
}

// wants reports whether the job names a column, or has been planned with it in front.
func (t *table) wants(name string) bool {
	first := t.in.first
	return countName(t.in.needs.Names, name) > 0 || first != nil && len(first.Names) > 0 && first.Names[0] == name
}

func countName(names []string, name string) (n int) {
	for _, s := range names {
		if strings.EqualFold(s, name) {
			n++
		}
	}
	return n
}

// headerRepeats reports whether a row like the header could not be data. In one
// column of words it could, and so could a header of numbers such as 0,1,2.
func (t *table) headerRepeats(top int) bool {
	header := t.rows[top]
	if header.width == 1 {
		below := t.tallies(top)()
		return below.values() > 0 && below.values() >= below[words] && t.hasOnlyLabels(header)
	}
	for _, c := range t.cells(header) {
		if kindOf(c.text) == words {
			return true
		}
	}
	return false
}
