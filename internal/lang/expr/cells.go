package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

// For mrx describe, a record becomes one row for each of its cells. A cell is
// one text, so that equal ones are counted as a single short key:
//
//	| column | value |
//
// The column is its place among the known names, in one byte, or in eight digits after
// manyColumns; or for a JSON path that is not among them, laterPath, the path and
// a zero. So cells order by their columns. The empty cell stands for the record.
const (
	manyColumns = 0xfe
	laterPath   = 0xff
)

// The functions on cells, whose names no user can write.
const (
	// Cells takes a value for each column, and JSONCells a record and the known names.
	Cells, JSONCells = "#cells", "#json cells"
	// CellColumn and CellValue take a cell, and CellName its column and the known names.
	CellColumn, CellValue, CellName = "#cell column", "#cell value", "#cell name"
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
		{Name: CellColumn, most: 1, build: part(0)},
		{Name: CellValue, most: 1, build: part(1)},
		{Name: CellName, most: 2, build: buildCellName},
	}
}

func appendColumn(dst []byte, place int) []byte {
	if place < manyColumns {
		return append(dst, byte(place))
	}
	return fmt.Appendf(append(dst, manyColumns), "%08d", place)
}

// cutCell returns a cell's column and its value.
func cutCell(cell string) [2]string {
	n := min(1, len(cell))
	if n > 0 && cell[0] == manyColumns {
		n = 1 + 8
	} else if n > 0 && cell[0] == laterPath {
		n = strings.IndexByte(cell, 0) + 1
	}
	return [2]string{cell[:n], cell[n:]}
}

func buildCells(c *compiler, k call) *term {
	values := make([]*term, len(k.args))
	for i, arg := range k.args {
		values[i] = c.text(arg)
	}
	t := c.explode(k, column.Bytes, values[0], func(e *explosion, record int32) {
		f := values[0].frame
		e.add("", column.String)
		for place, x := range values {
			if text := x.Text[record]; text != "" {
				e.add(f.keep(append(appendColumn(f.arena.Tail(len(text)+5), place), text...)), column.String)
			}
		}
	})
	c.explosion.sources = values
	return t
}

func buildJSONCells(c *compiler, k call) *term {
	x, places := k.args[0], map[string]int{}
	for place, name := range strings.Split(k.args[1].node.Value, "\x00") {
		places[name] = place
	}
	var leaves jsonscan.Leaves
	return c.explode(k, column.Bytes, x, func(e *explosion, record int32) {
		f := x.frame
		e.add("", column.String)
		found, err := leaves.Of(x.Text[record])
		if err != nil {
			f.fault(record, err)
		}
		for path, text := range found {
			cell := f.arena.Tail(len(path) + len(text) + 5)
			if place, known := places[path]; known {
				cell = appendColumn(cell, place)
			} else {
				cell = append(append(append(cell, laterPath), strings.ReplaceAll(path, "\x00", `\u0000`)...), 0)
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
		case place[0] == laterPath:
			return place[1 : len(place)-1]
		case place[0] == manyColumns:
			n, _ := strconv.Atoi(place[1:])
			return names[n]
		}
		return names[place[0]]
	})(c, k)
}
