package format

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
)

// headerKind says whether a row is the table's header again.
type headerKind uint8

const (
	noHeader   headerKind = iota
	sameHeader            // the same names, though perhaps in other quotes, letter case or padding
	// reorderedHeader has the same names in other places, so the rows below it do not fit the columns.
	reorderedHeader
)

// headerNames are a header's cells as foldName gives them.
type headerNames struct {
	list   []string
	counts map[string]int
	// weight is the sum of the weights of the header's bytes, which no quotes,
	// letter case or order of the names changes.
	weight  int64
	weights [256]int64
}

// mostRespelled is the widest header that is known in another spelling. It
// keeps the memory for the names small beside that of the rows.
const mostRespelled = 4096

// namesOf returns nil if the header cannot be told from data by its names.
func (d *dialect) namesOf(header string) *headerNames {
	if !d.headerRepeats || d.width > mostRespelled {
		return nil
	}
	var r row
	d.parse(header, End, &r)
	names := &headerNames{counts: make(map[string]int, len(r.cells))}
	for _, c := range r.cells {
		name := foldName(c.text)
		names.list = append(names.list, name)
		names.counts[name]++
	}
	names.weigh(header, d.sep)
	return names
}

func foldName(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// addStarts adds the ways in which a row can start with a name, in any letter case.
func (n *headerNames) addStarts(p *prefixSet) {
	if n == nil {
		return
	}
	for _, name := range n.list {
		for _, spelling := range [...]string{name, strings.ToUpper(name)} {
			if i := strings.IndexFunc(spelling, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
				spelling = spelling[:max(i, 1)] // The bytes of such a letter differ by case.
			}
			p.add(spelling)
		}
	}
}

// weigh gives each byte of the header a weight that is the same in both letter
// cases, none to what a writer may add around names, and too much to any other.
func (n *headerNames) weigh(header, sep string) {
	const foreign = 1 << 40
	for c := range n.weights {
		if c < utf8.RuneSelf && !strings.ContainsRune(" \t\r\n\""+sep, rune(c)) {
			n.weights[c] = foreign
		}
	}
	for _, c := range []byte(strings.ToLower(header) + strings.ToUpper(header)) {
		if n.weights[c] == foreign {
			n.weights[c] = int64(c | 0x20)
		}
	}
	for _, c := range []byte(header) {
		n.weight += n.weights[c]
	}
}

// mayBe turns nearly all rows away without parsing them, most after a few bytes.
func (n *headerNames) mayBe(line string) bool {
	left := n.weight
	for i := 0; i < len(line) && left >= 0; i++ {
		left -= n.weights[line[i]]
	}
	return left == 0
}

// kindOfLine compares a line with the header's names.
func (d *dialect) kindOfLine(line string) headerKind {
	if d.names == nil || !d.names.mayBe(line) {
		return noHeader
	}
	var r row
	d.parse(strings.TrimPrefix(line, ByteOrderMark), End, &r)
	if r.unclosed != "" || r.trailing != "" || r.overflow || len(r.cells) != len(d.names.list) {
		return noHeader
	}
	kind, seen := sameHeader, map[string]int{}
	for i, c := range r.cells {
		name := foldName(c.text)
		if seen[name]++; seen[name] > d.names.counts[name] {
			return noHeader
		}
		if name != d.names.list[i] {
			kind = reorderedHeader
		}
	}
	return kind
}

// checkOrder fails at a header that has the columns in another order. It is no
// mere bad record, since passing over it would misread every row below.
func (d *dialect) checkOrder(text string, edge Edge) error {
	end := d.end.next(text, 0, edge)
	if end < 0 || d.kindOfLine(text[:end]) != reorderedHeader {
		return nil
	}
	return fmt.Errorf("the row %s is the header with its columns in another order; give the files one by one, "+
		"not joined by cat, or if it is data, give --no-header --skip-lines 1", hint.Value(d.end.trim(text[:end])))
}
