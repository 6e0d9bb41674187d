package detect

import (
	"slices"
	"strings"
)

// unitsBelow returns the row of units, such as ",,°C,mm", that instruments and
// portals write right under the header at top. Data must not be taken for it, so
// it has no number or date, names nothing in a column of text, and has a
// well-known unit above a column of numbers.
func (t *table) unitsBelow(top int) (_ row, found bool) {
	if top+1 == len(t.rows) || !t.mayBeUnits(t.rows[top+1], t.rows[top]) {
		return row{}, false
	}
	r, nextColumn := t.rows[top+1], t.tallies(top+1)
	alone := top+2 == len(t.rows)
	for _, c := range t.cells(r) {
		below := nextColumn()
		holdsValues := below.values() > 0 && below.values() >= 3*below[words]
		switch {
		case kindOf(c.text) == missing || isUnitsLabel(c.text):
		case isUnit(c.text) && (holdsValues || alone):
			found = true
		case !holdsValues:
			return row{}, false
		}
	}
	return r, found
}

func (t *table) mayBeUnits(r, header row) bool {
	oneLine := strings.IndexByte(r.text, t.newline) == len(r.text)-1
	if r.width != header.width || r.width < 2 || r.open || !oneLine {
		return false
	}
	for _, c := range t.cells(r) {
		if k := t.in.kindInColumn(c.text); k != missing && k != words {
			return false
		}
	}
	return true
}

func isUnitsLabel(s string) bool {
	return strings.EqualFold(s, "unit") || strings.EqualFold(s, "units")
}

// isUnit reports whether s is made of well-known units, as kg, [m/s] and W/m^2 are.
func isUnit(s string) bool {
	parts := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return strings.ContainsRune("()[]/·*^-²³123 ", r) })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool {
		return !slices.Contains(units, part) && !strings.HasPrefix(part, "°") && !strings.HasPrefix(part, "degree")
	})
}

// units are in lower case.
var units = strings.Fields(`
	% ‰ percent ppm ppb  $ € £ ¥ usd eur gbp chf jpy
	ns us µs ms s sec seconds min minutes h hr hours days years
	nm um µm mm cm m km in ft mi meters metres ha  ml l gal  ug µg mg g kg t lb lbs mol mmol
	deg degc degf c f k rad  pa hpa kpa mpa bar mbar psi  n kn  mph kph knots rpm hz khz mhz ghz db dbm
	mv v kv volts ma a amps ohm w kw mw wh kwh mwh j kj kcal  bytes kb mb gb`)
