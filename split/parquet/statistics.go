package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// ordersDecimals are the writers whose statistics of decimals in byte arrays are
// right if they state an order. Others, and parquet-cpp before it took this name, compared the bytes.
var ordersDecimals = []string{"parquet-cpp-arrow ", "parquet-mr ", "DuckDB", "mrx "}

// bounds returns what the statistics of the cursor's chunk say, if they can be trusted.
func (c *cursor) bounds() column.Bounds {
	least, greatest := c.extremes()
	if least == nil || greatest == nil {
		return column.Bounds{}
	}
	t := c.leaf.typ
	if c.leaf.isText() {
		if string(least) > string(greatest) {
			return column.Bounds{}
		}
		return column.Bounds{Kind: column.ByBytes, MinText: string(least), MaxText: string(greatest)}
	}
	// A value of a fixed width has been cut if it has another. One of any width may have been.
	if c.leaf.width == 0 || len(least) != c.leaf.width || len(greatest) != c.leaf.width {
		return column.Bounds{}
	}
	var v column.Vector
	decoder := values{leaf: c.leaf}
	if _, err := decoder.decode(&v, slices.Concat(least, greatest), 2, new(column.Arena)); err != nil {
		return column.Bounds{}
	}
	switch {
	case t.Kind == job.KindDate && timestamp.IsPlainDate(v.Text[0]) && timestamp.IsPlainDate(v.Text[1]) && v.Text[0] <= v.Text[1]:
		return column.Bounds{Kind: column.ByDate, MinText: v.Text[0], MaxText: v.Text[1]}
	case c.numeric() && !v.Num[0].Missing() && !v.Num[1].Missing() && decimal.Cmp(v.Num[0], v.Num[1]) <= 0:
		if t.Local && c.zone != nil {
			// No zone's clocks are a day from UTC.
			v.Num[0], v.Num[1] = decimal.Add(v.Num[0], decimal.Int(-secondsPerDay)), decimal.Add(v.Num[1], decimal.Int(secondsPerDay))
		}
		return column.Bounds{Kind: column.ByValue, Min: v.Num[0], Max: v.Num[1]}
	}
	return column.Bounds{}
}

// extremes returns a chunk's least and greatest value, if they were found in the order of its type.
func (c *cursor) extremes() (least, greatest []byte) {
	const typeDefinedOrder = 1
	f, leaf, statistics := c.file, c.leaf, &c.chunk.MetaData.Statistics
	integer := leaf.physical == format.Int32 || leaf.physical == format.Int64
	switch ordered := len(f.orders) == f.leaves && f.orders[leaf.index].field(typeDefinedOrder).typ == thriftStruct; {
	case leaf.physical == format.Int96:
		return nil, nil
	case leaf.typ.Kind == job.KindDecimal && !integer &&
		!slices.ContainsFunc(ordersDecimals, func(writer string) bool { return strings.HasPrefix(f.createdBy, writer) }):
		return nil, nil
	case ordered && statistics.MinValue != nil:
		return statistics.MinValue, statistics.MaxValue
	case integer && !leaf.typ.Unsigned:
		// The older pair is in signed order, whatever the type.
		return statistics.Min, statistics.Max
	}
	return nil, nil
}
