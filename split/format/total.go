package format

import (
	"strings"

	"mrx/internal/value/decimal"
)

// isTotal reports whether a row is one line that is called a total, or that adds up the others.
func (d *dialect) isTotal(record string, r *row) bool {
	if !d.parse(record, End, r) || r.overflow || r.unclosed != "" || r.trailing != "" || d.end.next(record, 0, End) < len(record) {
		return false
	}
	return isCalledTotal(r) || d.addsUp(record, r)
}

// isCalledTotal reports whether a row has a label such as "Total", further
// cells, and no other text than units, as in 100% or 12 items.
func isCalledTotal(r *row) bool {
	labels := 0
	for _, c := range r.cells {
		_, status := decimal.Parse(c.text, decimal.Unknown)
		switch {
		case status != decimal.NotNumber:
		case isTotalLabel(c.text):
			labels++
		case decimal.Unit(c.text) == "":
			return false
		}
	}
	return labels == 1 && len(r.cells) > 1
}

// totalLabels are what spreadsheets, in several languages, call a row of sums.
var totalLabels = [...]string{
	"total", "totals", "grand total", "grand totals",
	"summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "total général", "total general", "total geral",
	"totale", "totale complessivo", "totaal", "eindtotaal", "totalt", "razem", "celkem", "итого", "合计", "总计", "合計", "総計",
}

func isTotalLabel(text string) bool {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), ":"))
	for _, label := range totalLabels {
		if strings.EqualFold(text, label) {
			return true
		}
	}
	return false
}

// sequel is what comes after a row, comments aside.
type sequel uint8

const (
	nothingYet sequel = iota
	anotherRow
	anotherTable // that cat has appended
	gap          // a blank row, as above a report's footer or its next section
)

func (d *dialect) sequelIn(text string, edge Edge) sequel {
	for text != "" {
		end := d.end.next(text, 0, edge)
		if end < 0 {
			break
		}
		if d.isComment(text[:end]) {
			text = text[end:]
			continue
		}
		if d.passesOver(text[:end]) {
			return gap
		}
		switch size := d.topSize(text, edge); {
		case size < 0:
			return nothingYet
		case size > 0:
			return anotherTable
		}
		return anotherRow
	}
	return nothingYet
}

// finalTotal returns the start of the last line of text that is not passed
// over, if it reads as a total row, and otherwise -1.
func (d *dialect) finalTotal(text string) int {
	for end := len(text); end > 0; {
		start := strings.LastIndexByte(text[:end-1], d.end.newline) + 1
		if line := text[start:end]; !d.passesOver(line) {
			if d.isTotal(line, new(row)) {
				return start
			}
			break
		}
		end = start
	}
	return -1
}
