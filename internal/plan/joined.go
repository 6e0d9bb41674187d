package plan

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// joined is the columns of a join's result: the left ones, then the right ones
// less the key. A side carries only those that later steps turn out to read.
type joined struct {
	sides   [2]*Side
	pairing *Pairing
	names   []string
	columns []joinedColumn
}

type joinedColumn struct {
	side  int
	field column.Field
	// key is the right side's field that is the same key, for a lone right row to show.
	key *column.Field
}

func newJoined(sides [2]*Side, j *join) *joined {
	d := &joined{sides: sides, pairing: &Pairing{Index: j.input - 1, How: j.how, AsOf: j.asOf[left] != nil}}
	var own [2][]expr.Item
	for i, side := range sides {
		own[i] = side.Input.withFolders(side.Input.columns(true))
	}
	taken := map[string]bool{}
	show := func(side int, c expr.Item) {
		taken[c.Name] = true
		d.names, d.columns = append(d.names, c.Name), append(d.columns, joinedColumn{side: side, field: c.Expr.Field})
	}
	for _, c := range own[left] {
		show(left, c)
	}
	var dropped []int
	for k := range j.on[left] {
		l, r := placeOf(j.on[left][k].Expr, own[left]), placeOf(j.on[right][k].Expr, own[right])
		if l != None && sides[left].Input.holdsNumber(l) {
			l = None // it cannot show the right's text
		}
		if l != None && r != None {
			d.columns[l].key = &own[right][r].Expr.Field
		}
		// The key stays on the right where the left columns cannot show it.
		if l != None || j.how != job.Full && len(own[left]) > 0 {
			dropped = append(dropped, r)
		}
	}
	for i, c := range own[right] {
		if j.how.Filters() || slices.Contains(dropped, i) {
			continue
		}
		for taken[c.Name] {
			c.Name += "_right"
		}
		show(right, c)
	}
	return d
}

// placeOf finds the column that a key is, or None if it is computed.
func placeOf(key *expr.Node, columns []expr.Item) int {
	if !isField(key) {
		return None
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	if i, err := format.FindName(names, key.Field.Name); err == nil && key.Field.Kind == column.Name {
		return i
	}
	if at, exists := key.Field.Place(len(columns)); exists {
		return at
	}
	return None
}

// spread lists all the columns, which then stand for the whole records of both sides.
func (d *joined) spread() []expr.Item {
	d.sides[left].Input.spread(true)
	if !d.pairing.How.Filters() {
		d.sides[right].Input.spread(true)
	}
	return d.items()
}

func (d *joined) items() []expr.Item {
	items := make([]expr.Item, len(d.names))
	for i, name := range d.names {
		items[i] = expr.Item{Name: name, Expr: expr.FieldNode(column.Field{Kind: column.Joined, Position: i + 1})}
	}
	return items
}

// bind makes f, which n reads, the next column of the joined rows.
func (d *joined) bind(n *expr.Node, f column.Field) column.Type {
	c, err := d.find(f)
	if err != nil {
		reject(n, "%w", err)
	}
	side := d.sides[c.side]
	at := side.addExpr(n.Reading(c.field))
	value := d.show(c.side, at)
	if c.key == nil || d.pairing.How != job.Full {
		return side.Types[at]
	}
	other := d.sides[right]
	keyType := other.addValue(n.Reading(*c.key))
	d.pairing.Keys = append(d.pairing.Keys, [2]int{value, len(other.Values) - 1})
	if own := side.Types[at]; own.Numeric() && own != keyType {
		// A column of numbers, as Parquet has them, could not show the right's text.
		at = side.addExpr(asText(n.Reading(c.field)))
		side.Values[value] = at
	}
	return side.Types[at]
}

// show makes an output of a side the next column of the joined rows, and returns its place among the side's Values.
func (d *joined) show(side, output int) int {
	s := d.sides[side]
	d.pairing.Columns = append(d.pairing.Columns, Place{side, len(s.Values)})
	s.Values = append(s.Values, output)
	return len(s.Values) - 1
}

func (d *joined) find(f column.Field) (joinedColumn, error) {
	leftInput := d.sides[left].Input
	switch f.Kind {
	case column.Name:
		return d.findName(f)
	case column.Joined:
		return d.columns[f.Position-1], nil
	case column.Position:
		// The fields of a log are cut at blanks, whatever its columns are.
		if leftInput.isTable() || leftInput.layout.Names == nil {
			at, exists := f.Place(len(d.columns))
			if !exists {
				return joinedColumn{}, fmt.Errorf("the joined rows have only these columns: %s", strings.Join(d.names, ", "))
			}
			return d.columns[at], nil
		}
	default:
	}
	return joinedColumn{side: left, field: f}, nil
}

// findName also finds a path, or a key that the first records lack, in a side of JSON or logfmt.
func (d *joined) findName(f column.Field) (joinedColumn, error) {
	at, err := format.FindName(d.names, f.Name)
	if err == nil {
		return d.columns[at], nil
	}
	if cut := strings.IndexAny(f.Name, ".["); cut > 0 {
		if at := slices.Index(d.names, f.Name[:cut]); at >= 0 {
			c := d.columns[at]
			if c.field.Kind == column.Joined {
				c.field.Name = f.Name[:cut]
			}
			if !d.sides[c.side].Input.isOpen() {
				return c, err // the compiler reads the path in the column's text
			}
			return joinedColumn{side: c.side, field: column.Field{Kind: column.Name, Name: c.field.Name + f.Name[cut:]}}, nil
		}
	}
	for i, side := range d.sides {
		if side.Input.isOpen() && (i == left || !d.pairing.How.Filters()) {
			return joinedColumn{side: i, field: f}, nil
		}
	}
	return joinedColumn{}, err
}
