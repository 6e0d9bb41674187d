package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
	"mrx/internal/value/logfmt"
	"mrx/internal/value/timestamp"
)

// For mrx describe, a record becomes one row for each of its cells. A cell is
// one text, so that equal ones are counted as a single short key:
//
//	| column | value |
//
// The column is its place among the known names, in one byte, or in eight digits after
// manyColumns; or for a name that is not among them, laterName, the name and
// a zero. So cells order by their columns. Where a record may lack some columns,
// it also gives an empty cell, by which records are counted.
const (
	manyColumns = 0xfe
	laterName   = 0xff
	// longestColumn is the size of manyColumns and its digits.
	longestColumn = 1 + 8
)

// The functions on cells, whose names no user can write.
const (
	// Cells takes a value for each column; JSONCells and LogfmtCells, a record and the known names.
	Cells, JSONCells, LogfmtCells = "#cells", "#json cells", "#logfmt cells"
	// CellColumn and CellValue take a cell, and CellName its column and the known names.
	CellColumn, CellValue, CellName = "#cell column", "#cell value", "#cell name"
	// CellRank and CellTyped take a value and a type that it fits.
	CellRank, CellTyped = "#cell rank", "#cell typed"
)

// NameList returns the known names as an argument.
func NameList(names []string) *Node { return &Node{Op: OpString, Value: strings.Join(names, "\x00")} }

func cellFunctions() []Function {
	part := func(which int) builder {
		return func(c *compiler, k call) *term {
			t := mapText(func(_ *frame, cell string) string { return cutCell(cell)[which] })(c, k)
			t.Type, t.mark = [...]column.Type{column.Bytes, column.Text}[which], c.Mark
			return t
		}
	}
	return []Function{
		{Name: Cells, most: math.MaxInt, build: buildCells},
		{Name: JSONCells, most: 2, build: buildJSONCells},
		{Name: LogfmtCells, most: 2, build: buildLogfmtCells},
		{Name: CellColumn, most: 1, build: part(0)},
		{Name: CellValue, most: 1, build: part(1)},
		{Name: CellRank, most: 2, build: buildCellRank},
		{Name: CellTyped, most: 2, build: buildCellTyped},
		{Name: CellName, most: 2, build: buildCellName},
		{Name: Shard, most: 1, build: buildShard},
	}
}

func appendColumn(dst []byte, place int) []byte {
	if place < manyColumns {
		return append(dst, byte(place))
	}
	return appendLateColumn(dst, place)
}

func appendLateColumn(dst []byte, place int) []byte {
	return fmt.Appendf(append(dst, manyColumns), "%08d", place)
}

// EmptyCell is the cell of a known column that has no value.
func EmptyCell(place int) string { return string(appendColumn(nil, place)) }

// cutCell returns a cell's column and its value.
func cutCell(cell string) [2]string {
	n := min(1, len(cell))
	if n > 0 && cell[0] == manyColumns {
		n = longestColumn
	} else if n > 0 && cell[0] == laterName {
		n = strings.IndexByte(cell, 0) + 1
	}
	return [2]string{cell[:n], cell[n:]}
}

func buildCells(c *compiler, k call) *term {
	values, ends := make([]*term, len(k.args)), make([]int, len(k.args))
	for i, arg := range k.args {
		values[i] = c.spelled(arg)
	}
	t := c.explode(k, column.Bytes, values[0], func(e *explosion, record int32) {
		f, size := values[0].frame, 0
		for _, x := range values {
			size += longestColumn + len(x.Text[record])
		}
		cells := f.arena.Tail(size)
		for place, x := range values {
			cells = append(appendColumn(cells, place), x.Text[record]...)
			ends[place] = len(cells)
		}
		kept, start := f.keep(cells), 0
		if kept == "" {
			return // the frame is out of room, and has noted that
		}
		for _, end := range ends {
			e.add(kept[start:end], column.String)
			start = end
		}
	})
	c.explosion.sources = values
	return t
}

// namedValues lists the values of a record by their names. The result is valid until the next call.
type namedValues func(record string, arena *column.Arena) (map[string]string, error)

func buildJSONCells(c *compiler, k call) *term {
	var leaves jsonscan.Leaves
	return c.namedCells(k, func(record string, _ *column.Arena) (map[string]string, error) { return leaves.Of(record) })
}

func buildLogfmtCells(c *compiler, k call) *term {
	found := map[string]string{}
	return c.namedCells(k, func(record string, arena *column.Arena) (map[string]string, error) {
		clear(found)
		var p logfmt.Pair
		for p.Next(&record) {
			if p.Unclosed {
				return nil, p.Err()
			}
			found[p.Key] = p.Text(arena)
		}
		return found, nil
	})
}

func (c *compiler) namedCells(k call, list namedValues) *term {
	x, places := k.args[0], map[string]int{}
	for place, name := range strings.Split(k.args[1].node.Value, "\x00") {
		places[name] = place
	}
	return c.explode(k, column.Bytes, x, func(e *explosion, record int32) {
		f := x.frame
		found, err := list(x.Text[record], &f.arena)
		if err != nil {
			f.fault(record, err)
			return
		}
		e.add("", column.String)
		for name, text := range found {
			cell := f.arena.Tail(len(name) + len(text) + longestColumn)
			if place, known := places[name]; known {
				cell = appendColumn(cell, place)
			} else {
				cell = append(append(append(cell, laterName), strings.ReplaceAll(name, "\x00", `\u0000`)...), 0)
			}
			e.add(f.keep(append(cell, text...)), column.String)
		}
	})
}

func buildCellName(c *compiler, k call) *term {
	names := strings.Split(k.args[1].node.Value, "\x00")
	return mapText(func(_ *frame, place string) string {
		switch {
		case place == "":
			return ""
		case place[0] == laterName:
			return place[1 : len(place)-1]
		case place[0] == manyColumns:
			n, _ := strconv.Atoi(place[1:])
			return names[n]
		}
		return names[place[0]]
	})(c, k)
}

// buildCellRank gives a number that orders the values of a type. Text has none.
func buildCellRank(c *compiler, k call) *term {
	x, typ := c.spelled(k.args[0]), k.args[1]
	t := c.derive(column.Number, &x, &typ)
	t.infinite = true
	t.run = func(s *selection) {
		out, cal := t.nums(), c.calendar(t.frame)
		for _, row := range s.rows {
			switch typ.Text[row] {
			case typeInteger, typeDecimal:
				out[row] = numberOrInfinity(x, row)
			case typeTime:
				out[row], _ = timestamp.ParseDate(x.Text[row], cal)
			case typeBoolean:
				out[row] = decimal.Int(int64(strings.Count(strings.ToLower(x.Text[row]), "true")))
			default:
				out[row] = decimal.Num{}
			}
		}
	}
	return t
}

func numberOrInfinity(x *term, row int32) decimal.Num {
	if n, status := x.parse(row); status == decimal.OK {
		return n
	}
	return decimal.ParseInfinity(strings.TrimSpace(x.Text[row]))
}

// buildCellTyped spells a number or a truth value as a computed one, also for JSON.
func buildCellTyped(c *compiler, k call) *term {
	x, typ := c.spelled(k.args[0]), k.args[1]
	t := c.derive(column.Mixed, &x, &typ)
	t.mark = decimal.Point
	return t.byRow(func(row int32) (string, column.Tag, error) {
		switch typ.Text[row] {
		case "":
			return x.Text[row], column.Absent, nil
		case typeInteger, typeDecimal:
			n := numberOrInfinity(x, row)
			return n.String(), column.TagOfNumber(n), nil
		case typeBoolean:
			return strings.ToLower(strings.TrimSpace(x.Text[row])), column.Literal, nil
		}
		return x.Text[row], column.String, nil
	})
}
