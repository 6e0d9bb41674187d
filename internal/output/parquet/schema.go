package parquet

import (
	"math/bits"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/job"
)

// schema lists the nodes depth first, given the types of the leaves.
func (t *Table) schema(types []job.ColumnType) []format.SchemaElement {
	elements := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(t.roots)))}}
	for _, root := range t.roots {
		elements = root.appendSchema(elements, types)
	}
	return elements
}

func (n *node) appendSchema(elements []format.SchemaElement, types []job.ColumnType) []format.SchemaElement {
	e := format.SchemaElement{Name: n.path[len(n.path)-1], RepetitionType: thrift.New(format.Optional)}
	if n.required {
		e.RepetitionType = thrift.New(format.Required)
	}
	if n.children == nil {
		annotate(&e, types[n.first])
		return append(elements, e)
	}
	count := thrift.New(int32(len(n.children)))
	if n.typ.Nesting == job.Struct {
		e.NumChildren = count
		elements = append(elements, e)
	} else {
		e.NumChildren, e.LogicalType.Value, e.ConvertedType = thrift.New(int32(1)), new(format.ListType), thrift.New(deprecated.List)
		if n.typ.Nesting == job.Map {
			e.LogicalType.Value, e.ConvertedType = new(format.MapType), thrift.New(deprecated.Map)
		}
		repeated := format.SchemaElement{Name: n.children[0].path[len(n.path)], RepetitionType: thrift.New(format.Repeated), NumChildren: count}
		elements = append(elements, e, repeated)
	}
	for _, child := range n.children {
		elements = child.appendSchema(elements, types)
	}
	return elements
}

// annotate gives a leaf its type, also in the older way where there is one.
func annotate(e *format.SchemaElement, t job.ColumnType) {
	s := storageOf(t)
	e.Type = thrift.New(s.Physical)
	if s.Physical == format.FixedLenByteArray {
		e.TypeLength = thrift.New(int32(s.Width))
	}
	const none deprecated.ConvertedType = -1
	var logical format.LogicalTypeValue
	converted := none
	switch t.Kind {
	case job.KindNull:
		logical = new(format.NullType)
	case job.KindInteger:
		if t.Unsigned || t.Bits < 32 {
			logical, converted = &format.IntType{BitWidth: int8(t.Bits), IsSigned: !t.Unsigned}, deprecated.Int8
			if t.Unsigned {
				converted = deprecated.Uint8
			}
			converted += deprecated.ConvertedType(bits.TrailingZeros(uint(t.Bits / 8)))
		}
	case job.KindDecimal:
		logical, converted = &format.DecimalType{Scale: int32(t.Scale), Precision: int32(t.Precision)}, deprecated.Decimal
		e.Scale, e.Precision = thrift.New(int32(t.Scale)), thrift.New(int32(t.Precision))
	case job.KindFloat:
		if t.Bits == 16 {
			logical = new(format.Float16Type)
		}
	case job.KindDate:
		logical, converted = new(format.DateType), deprecated.Date
	case job.KindTimeOfDay:
		logical = &format.TimeType{IsAdjustedToUTC: !t.Local, Unit: unitOf(t)}
		if t.Scale < 9 {
			converted = deprecated.TimeMillis + deprecated.ConvertedType(t.Scale/6)
		}
	case job.KindTimestamp:
		logical = &format.TimestampType{IsAdjustedToUTC: !t.Local, Unit: unitOf(t)}
		if t.Scale < 9 {
			converted = deprecated.TimestampMillis + deprecated.ConvertedType(t.Scale/6)
		}
	case job.KindString:
		logical, converted = new(format.StringType), deprecated.UTF8
	case job.KindEnum:
		logical, converted = new(format.EnumType), deprecated.Enum
	case job.KindJSON:
		logical, converted = new(format.JsonType), deprecated.Json
	case job.KindUUID:
		logical = new(format.UUIDType)
	default:
	}
	e.LogicalType.Value = logical
	if converted != none {
		e.ConvertedType = thrift.New(converted)
	}
}

func unitOf(t job.ColumnType) format.TimeUnit {
	switch t.Scale {
	case 3:
		return format.TimeUnit{Value: new(format.MilliSeconds)}
	case 6:
		return format.TimeUnit{Value: new(format.MicroSeconds)}
	}
	return format.TimeUnit{Value: new(format.NanoSeconds)}
}
