package oracle

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// field is a column of the drawn data.
type field struct {
	name string
	role role
}

var usualFields = []field{
	{"id", amountRole}, {"user", wordRole}, {"code", codeRole}, {"price", amountRole}, {"qty", amountRole},
	{"day", dateRole}, {"at", timeRole}, {"tags", listRole}, {"note", sentenceRole},
}

// cellMaker draws the cells of one input, in a manner of its own.
type cellMaker struct {
	dice
	users    int    // about how many different ones
	stem     string // what all users start with
	hot      bool   // most records have one user
	tidy     bool   // the numbers are all short and plain, as fast paths like them
	badEvery int    // one price in so many is no number, or 0
	// longEvery is 0, or one note or user in so many has up to longest bytes.
	longEvery, longest int
	id                 int
}

func newCellMaker(d dice, size Size, records int) *cellMaker {
	m := &cellMaker{
		dice: d, users: oneOf(d, 1, 3, 40, 1000, 10*records+1), hot: d.oneIn(4), tidy: d.oneIn(3),
		stem: oneOf(d, "", "", "", "customer_of_ours_", strings.Repeat("far_", 30)),
	}
	if size == Long {
		m.longEvery, m.longest = 1+records/6, oneOf(d, 40<<10, 150<<10, 600<<10)
	}
	return m
}

func (m *cellMaker) isLong() bool { return m.longEvery > 0 && m.oneIn(m.longEvery) }

func (m *cellMaker) cell(f field) string {
	switch f.name {
	case "id":
		m.id++
		return strconv.Itoa(m.id)
	case "qty":
		return strconv.Itoa(m.IntN(12) - 2)
	}
	if !m.tidy && m.oneIn(20) {
		return ""
	}
	switch f.role {
	case wordRole:
		return m.user()
	case codeRole:
		return oneOf(m.dice, "42", "0042", "42.0", "+42", "4.2e1", "-3", "-0", "0", "7", "100", "1e2", ".5", "0.50", "NA", "null",
			"abc", "ABC", "chr2", "chr10", "chr02", "é", "true", strconv.Itoa(m.IntN(m.users)))
	case amountRole:
		return m.price()
	case dateRole:
		return m.time().Format(time.DateOnly)
	case timeRole:
		return m.time().Format(time.RFC3339)
	case listRole:
		return m.phrase(4, ";")
	}
	return m.note()
}

func (m *cellMaker) user() string {
	n := m.IntN(m.users)
	if m.hot && !m.oneIn(10) {
		n = 0
	}
	name := m.stem + []string{"ada", "bo", "Ada", "zoë", "mallory"}[n%5]
	if m.isLong() {
		name += strings.Repeat("y", m.longest/2)
	}
	if n < 5 {
		return name
	}
	return name + strconv.Itoa(n/5)
}

func (m *cellMaker) price() string {
	cents := fmt.Sprintf("%d.%02d", m.IntN(200), m.IntN(100))
	if m.badEvery > 0 && m.oneIn(m.badEvery) {
		return oneOf(m.dice, "oops", "12kg", "x1")
	}
	if m.tidy {
		return cents
	}
	switch m.IntN(24) {
	case 0:
		return oneOf(m.dice, "NA", "-", "n/a", "NaN", "null")
	case 1:
		return oneOf(m.dice, "9223372036854775807", "-9223372036854775808", "999999999999999999", "0.000000000000000000001", "1e20", "2.5E-3",
			"123456789012345678901234567890123456789012.5")
	case 2:
		return oneOf(m.dice, "$1,204.50", "4,787,699", "+7", "007", "3.", "-0.0")
	case 3, 4, 5:
		return "-" + cents
	case 6, 7, 8, 9:
		return strconv.Itoa(m.IntN(10))
	}
	return cents
}

func (m *cellMaker) time() time.Time {
	zone := time.FixedZone("", oneOf(m.dice, 0, 0, 2*3600, -5*3600-1800))
	return time.Date(2023, 12, 25, 0, 0, m.IntN(oneOf(m.dice, 7200, 80*86400)), 0, zone)
}

func (m *cellMaker) phrase(most int, separators ...string) string {
	var b strings.Builder
	for i := range 1 + m.IntN(most) {
		if i > 0 {
			b.WriteString(oneOf(m.dice, separators...))
		}
		b.WriteString(oneOf(m.dice, "a", "the", "The", "fox", "café", "over", "extraordinarily_long_word", "日本", "b2"))
	}
	return b.String()
}

func (m *cellMaker) note() string {
	separators := []string{" "}
	if !m.tidy {
		separators = []string{" ", " ", " ", " ", "  ", ", ", "; ", "\t", "\n", "\r\n", `" `, ` "`, "\",\"", `\`, "\n\n", "\x01"}
	}
	note := m.phrase(8, separators...)
	if m.isLong() {
		note = strings.Repeat(note+strings.Repeat("z", 500)+" ", m.IntN(m.longest)/(len(note)+501)) + note
	}
	return note
}
