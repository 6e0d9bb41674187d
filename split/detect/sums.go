package detect

import (
	"slices"
	"strings"
	"unicode"

	"mrx/internal/value/decimal"
)

// finalSums returns the last row, without its line end, if it is what a
// spreadsheet's AutoSum leaves: the sums of its columns, with no label where the
// other rows all have one, or with one such as "Sum" or "Total 2024". Only the sums
// tell it from data, so it is known only in a table that lies whole in the head.
func (t *table) finalSums(header row, units string) string {
	if !t.in.whole {
		return ""
	}
	last := t.lastRow(header.end())
	numbers, labels := 0, 0
	for _, c := range t.cells(last) {
		switch k := kindOf(c.text); {
		case k == number:
			numbers++
		case k == words && speaksOfSums(c.text):
			labels++
		case k != missing:
			return ""
		}
	}
	if last.width != header.width || numbers == 0 || labels == 0 && last.filled == last.width {
		return ""
	}
	// Among fewer rows, a sum is too likely to be chance.
	const leastRows = 3
	sums, rows := make([]columnSum, last.width), 0
	for at := header.end(); at < last.start; {
		r := t.measure(t.in.text, at)
		at = r.end()
		if r.filled == 0 || r.width != last.width || t.in.isComment(r.text) || r.text == units {
			continue
		}
		rows++
		for i, c := range t.cells(r) {
			sums[i].add(c.text, t.in.needs.Mark)
		}
	}
	lacksLabel, matches := false, 0
	for i, c := range t.cells(last) {
		lacksLabel = lacksLabel || c.text == "" && !sums[i].hasGaps
		if sums[i].is(c.text, t.in.needs.Mark) {
			matches++
		}
	}
	// The other cells may be means.
	if rows < leastRows || labels == 0 && !lacksLabel || 2*matches < numbers {
		return ""
	}
	return strings.Clone(strings.TrimRight(last.text, "\r\n"))
}

// lastRow returns the last line from offset from on that is neither blank nor a comment.
func (t *table) lastRow(from int) row {
	for end := len(t.in.text); end > from; {
		start := from + strings.LastIndexByte(t.in.text[from:end-1], t.newline) + 1
		if r := t.measure(t.in.text[:end], start); r.filled > 0 && !t.in.isComment(r.text) {
			return r
		}
		end = start
	}
	return row{}
}

func speaksOfSums(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sumWords, word) })
}

var sumWords = []string{"sum", "sums", "total", "totals", "subtotal", "all", "overall"}

type columnSum struct {
	sum     decimal.Num
	terms   int // that are not zero
	hasGaps bool
}

func (s *columnSum) add(text string, mark decimal.Mark) {
	s.hasGaps = s.hasGaps || text == ""
	switch n, status := decimal.Parse(text, mark); {
	case status != decimal.OK || n.Sign() == 0:
	case s.terms == 0:
		s.sum, s.terms = n, 1
	default:
		s.sum, s.terms = decimal.Add(s.sum, n), s.terms+1
	}
}

func (s *columnSum) is(text string, mark decimal.Mark) bool {
	n, status := decimal.Parse(text, mark)
	return status == decimal.OK && s.terms > 1 && decimal.Cmp(n, s.sum) == 0
}
