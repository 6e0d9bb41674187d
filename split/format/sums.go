package format

import (
	"slices"
	"strings"
	"unicode"

	"mrx/internal/value/decimal"
)

// addsUp reports whether a row is what a spreadsheet's AutoSum leaves: the sums of its columns,
// with no label where the other rows all have one, or with one such as "Sum" or "Total 2024".
func (d *dialect) addsUp(record string, r *row) bool {
	if d.sample.Rows == "" || r.width != d.width {
		return false
	}
	numbers, labels, empty := 0, 0, 0
	for i, c := range r.cells {
		switch _, status := decimal.Parse(c.text, decimal.Unknown); {
		case c.text == "":
			empty++
		case status == decimal.Missing:
		case status == decimal.NotNumber && speaksOfSums(c.text):
			labels++
		case status == decimal.NotNumber, i == 0 && !d.sample.Whole: // a row's serial number outgrows any sum
			return false
		default:
			numbers++
		}
	}
	if numbers == 0 || labels+empty == 0 {
		return false
	}
	if d.sums == nil {
		d.sums = d.sumSample()
	}
	lacksLabel, matches := false, 0
	for i, c := range r.cells {
		column := d.sums.columns[i]
		lacksLabel = lacksLabel || c.text == "" && !column.hasGaps
		// No reader sees all of a long table. A number that outweighs all its first rows together is hardly another such row.
		if n, status := decimal.Parse(c.text, d.sample.Mark); status == decimal.OK && column.terms > 1 &&
			(decimal.Cmp(n, column.sum) == 0 || !d.sample.Whole && decimal.Cmp(n.Abs(), column.sum.Abs()) > 0) {
			matches++
		}
	}
	// Among fewer rows, a sum is too likely to be chance. The other cells may be means.
	const leastRows = 3
	return d.sums.rows >= leastRows && (labels > 0 || lacksLabel) && 2*matches >= numbers &&
		(!d.sample.Whole || d.end.trim(record) == d.sums.last)
}

func speaksOfSums(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sumWords, word) })
}

var sumWords = []string{"sum", "sums", "total", "totals", "subtotal", "all", "overall"}

// sampleSums is what the rows of a job.Sample add up to, without the last.
type sampleSums struct {
	columns []columnSum
	rows    int
	last    string // without its line end
}

func (d *dialect) sumSample() *sampleSums {
	sums := &sampleSums{columns: make([]columnSum, d.width)}
	var r, above row
	for text := d.sample.Rows; text != ""; {
		d.parse(text, End, &r)
		record := text[:r.size]
		text = text[r.size:]
		if d.passesOver(record) {
			continue
		}
		if above.width == d.width {
			sums.rows++
			for i, c := range above.cells {
				sums.columns[i].add(c.text, d.sample.Mark)
			}
		}
		r, above, sums.last = above, r, d.end.trim(record)
	}
	return sums
}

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
