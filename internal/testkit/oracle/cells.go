package oracle

import (
	"fmt"
	"maps"
	"slices"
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
	{"day", dateRole}, {"at", timeRole}, {"tags", listRole}, {"took", quantityRole}, {"note", sentenceRole},
}

// cellMaker draws the cells of one input, in a manner of its own.
type cellMaker struct {
	dice
	users    int       // about how many different ones
	stem     string    // what all users start with
	hot      bool      // most records have one user
	tidy     bool      // the numbers are all short and plain, as fast paths like them
	badEvery int       // one price in so many is no number, or 0
	infinite bool      // some prices are
	latin1   bool      // some codes are not UTF-8
	blanks   []string  // how a missing price is written
	start    time.Time // the earliest time, which may be hours before clocks change
	// longEvery is 0, or one note or user in so many has up to longest bytes.
	longEvery, longest int
	id                 int
}

func (c *drawing) newCellMaker(records int) *cellMaker {
	d := c.dice
	m := &cellMaker{
		dice: d, users: oneOf(d, 1, 3, 40, 1000, 10*records+1), hot: d.oneIn(4), tidy: d.oneIn(3),
		stem:     oneOf(d, "", "", "", "customer_of_ours_", strings.Repeat("far_", 30)),
		infinite: d.oneIn(6), blanks: c.missing,
		start: oneOf(d, time.Date(2023, 12, 25, 0, 0, 0, 0, time.UTC), time.Date(2023, 11, 5, 0, 0, 0, 0, time.UTC), time.Date(2024, 3, 10, 0, 0, 0, 0, time.UTC)),
	}
	if m.blanks == nil {
		m.blanks = []string{"NA", "-", "n/a", "NaN", "null", `\N`}
	}
	if c.size == Long {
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
		if m.latin1 && m.oneIn(40) {
			return "caf\xe9"
		}
		return oneOf(m.dice, "42", "0042", "42.0", "+42", "4.2e1", "-3", "-0", "0", "7", "100", "1e2", ".5", "0.50", "NA", "null",
			"abc", "ABC", "chr2", "chr10", "chr02", "é", "true", "(3)", "2024-01-02", strconv.Itoa(m.IntN(m.users)))
	case amountRole:
		return m.price()
	case dateRole:
		return m.spelled(time.DateOnly, time.DateOnly, "2006/01/02")
	case timeRole:
		return m.spelled(time.RFC3339, time.RFC3339Nano, "2006-01-02T15:04:05.000Z07:00", "2006-01-02 15:04:05Z07:00", time.DateTime)
	case quantityRole:
		return m.quantity()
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
		return oneOf(m.dice, m.blanks...)
	case 1:
		return oneOf(m.dice, "9223372036854775807", "-9223372036854775808", "999999999999999999", "0.000000000000000000001", "1e20", "2.5E-3",
			"123456789012345678901234567890123456789012.5")
	case 2:
		return oneOf(m.dice, "$1,204.50", "4,787,699", "+7", "007", "3.", "-0.0")
	case 3, 4:
		return "-" + cents
	case 5:
		return oneOf(m.dice, "("+cents+")", cents+"-", "−"+cents)
	case 10:
		if m.infinite {
			return oneOf(m.dice, "Inf", "-inf", "+Infinity", "-∞")
		}
	case 6, 7, 8, 9:
		return strconv.Itoa(m.IntN(10))
	}
	return cents
}

func (m *cellMaker) quantity() string {
	n := strconv.Itoa(m.IntN(120))
	if m.tidy {
		return n + "ms"
	}
	return oneOf(m.dice, n+oneOf(m.dice, unitNames...), n+".5"+oneOf(m.dice, unitNames...), "1m"+n+"s", n, oneOf(m.dice, m.blanks...))
}

var unitNames = slices.Sorted(maps.Keys(units))

// spelled draws a time in one of the layouts, and in the first if the cells are tidy.
func (m *cellMaker) spelled(layouts ...string) string {
	if m.tidy {
		layouts = layouts[:1]
	}
	zone := time.FixedZone("", oneOf(m.dice, 0, 0, 2*3600, -5*3600-1800))
	seconds := oneOf(m.dice, 1800*m.IntN(24), m.IntN(12*3600), m.IntN(80*86400))
	t := m.start.Add(time.Duration(seconds)*time.Second + oneOf(m.dice, 0, 0, 250*time.Millisecond, 7*time.Microsecond))
	return t.In(zone).Format(oneOf(m.dice, layouts...))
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
