package parquet

import (
	"cmp"
	"iter"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/jsonscan"
)

const (
	deepestSchema = 100
	// nodeCost is about what a node takes, with its place in a Layout.
	nodeCost = 384
	// widestDecimal is twice the digits of Arrow's widest, and about its bytes.
	widestDecimal = 152
)

// grouping is what a group stands for.
type grouping uint8

const (
	asStruct grouping = iota
	asList
	asMap
)

// node is a field of the schema. One without children is a leaf, which has column chunks.
type node struct {
	name     string
	parent   *node
	children []*node
	repeated bool
	// def is the definition level from which it is present, and rep the repetition level of its elements.
	def, rep uint32
	grouping grouping
	// unread, if set, is the name of a type that is not read.
	unread string

	// Of a leaf:
	index    int
	physical format.Type
	width    int // of a value, unless it is a byte array or a boolean
	typ      job.ColumnType
}

func (n *node) isLeaf() bool { return len(n.children) == 0 }

func (n *node) path() string {
	if n.parent.parent == nil {
		return n.name
	}
	return n.parent.path() + "." + n.name
}

// findUnread returns the first part of n that is not read, or nil.
func (n *node) findUnread() *node {
	if n.unread != "" {
		return n
	}
	for _, child := range n.children {
		if found := child.findUnread(); found != nil {
			return found
		}
	}
	return nil
}

func (n *node) columnType() job.ColumnType {
	switch {
	case n.findUnread() != nil:
		return job.ColumnType{Kind: job.KindUnread}
	case n.repeated || !n.isLeaf():
		return shapeOf(n, false, func(leaf *node) *cursor { return &cursor{values: values{leaf: leaf}} }).columnType()
	}
	return n.typ
}

func (s *shape) columnType() job.ColumnType {
	t := job.ColumnType{Kind: job.KindNested}
	switch s.form {
	case valueForm:
		return s.leaves[0].leaf.typ
	case listForm:
		t.Nesting = job.List
	case mapForm:
		t.Nesting = job.Map
	case structForm:
	}
	var arena column.Arena
	for _, part := range s.parts {
		name, _ := jsonscan.Decode(strings.TrimSuffix(part.key, ":"), &arena)
		t.Fields = append(t.Fields, job.Field{Name: name, Type: part.columnType()})
	}
	return t
}

// members yields the leaves that lie in structs, and in no list or map.
func (f *File) members() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		var walk func(parent *node) bool
		walk = func(parent *node) bool {
			for _, n := range parent.children {
				switch {
				case n.repeated || n.grouping != asStruct || n.unread != "":
				case !n.isLeaf() && !walk(n), n.isLeaf() && parent != f.root && !yield(n.path(), n):
					return false
				}
			}
			return true
		}
		walk(f.root)
	}
}

// readSchema builds the tree from its nodes, which come depth first.
func (f *File) readSchema(list thriftValue) error {
	type open struct {
		*node
		lacking int32 // children
	}
	var stack []open
	f.root, f.leaves = nil, 0
	for v := range list.elements() {
		var e format.SchemaElement
		if err := v.decode(&e); err != nil {
			return damaged("%w", err)
		}
		n := &node{name: strings.Clone(e.Name)}
		if err := f.room.take(nodeCost + len(n.name)*(1+len(stack))); err != nil {
			return err
		}
		switch {
		case f.root == nil:
			f.root = n
		case len(stack) == 0 || len(stack) > deepestSchema:
			return damaged("its schema is not a tree of at most %d levels", deepestSchema)
		default:
			top := &stack[len(stack)-1]
			top.lacking--
			f.adopt(top.node, n, &e)
		}
		stack = append(stack, open{n, e.NumChildren.V})
		for len(stack) > 0 && stack[len(stack)-1].lacking <= 0 {
			stack = stack[:len(stack)-1]
		}
	}
	if len(stack) > 0 {
		return damaged("its schema is cut short")
	}
	return nil
}

func (f *File) adopt(parent, n *node, e *format.SchemaElement) {
	parent.children, n.parent, n.def, n.rep = append(parent.children, n), parent, parent.def, parent.rep
	if e.RepetitionType.V != format.Required {
		n.def++
	}
	if n.repeated = e.RepetitionType.V == format.Repeated; n.repeated {
		n.rep++
	}
	logical := cmp.Or(e.LogicalType.Value, fromConverted(e))
	switch {
	case e.NumChildren.V > 0:
		switch logical.(type) {
		case *format.ListType:
			n.grouping = asList
		case *format.MapType:
			n.grouping = asMap
		case nil:
		default:
			n.unread = logical.String()
		}
	case !e.Type.Valid:
		n.unread = "an empty group"
	default:
		n.index, n.physical, n.width = f.leaves, e.Type.V, widthOf(e)
		f.leaves++
		if n.typ = n.typeFor(logical); e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval {
			n.unread = "INTERVAL"
		} else if n.typ.Kind == job.KindUnread && logical != nil {
			n.unread = logical.String()
		} else if n.typ.Kind == job.KindUnread {
			n.unread = n.physical.String()
		}
	}
}

func widthOf(e *format.SchemaElement) int {
	switch e.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return int(e.TypeLength.V)
	default:
		return 0
	}
}

// fromConverted returns the logical type that an older writer's annotation stands for, or nil.
func fromConverted(e *format.SchemaElement) format.LogicalTypeValue {
	if !e.ConvertedType.Valid {
		return nil
	}
	millis, micros := format.TimeUnit{Value: new(format.MilliSeconds)}, format.TimeUnit{Value: new(format.MicroSeconds)}
	switch t := e.ConvertedType.V; t {
	case deprecated.UTF8:
		return new(format.StringType)
	case deprecated.Map, deprecated.MapKeyValue:
		return new(format.MapType)
	case deprecated.List:
		return new(format.ListType)
	case deprecated.Enum:
		return new(format.EnumType)
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return new(format.DateType)
	case deprecated.TimeMillis:
		return &format.TimeType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (t - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (t - deprecated.Int8), IsSigned: true}
	case deprecated.Json:
		return new(format.JsonType)
	case deprecated.Bson:
		return new(format.BsonType)
	default:
		return nil
	}
}

// typeFor returns a leaf's type, which is unread unless its annotation suits its physical type.
func (n *node) typeFor(logical format.LogicalTypeValue) (t job.ColumnType) {
	integer, fixed := n.physical == format.Int32 || n.physical == format.Int64, n.physical == format.FixedLenByteArray
	bytes := n.physical == format.ByteArray || fixed && n.width > 0
	var suits bool
	switch l := logical.(type) {
	case nil:
		return n.plainType()
	case *format.NullType:
		t, suits = job.ColumnType{Kind: job.KindNull}, n.plainType().Kind != job.KindUnread
	case *format.StringType:
		t, suits = job.ColumnType{Kind: job.KindString}, bytes
	case *format.EnumType:
		t, suits = job.ColumnType{Kind: job.KindEnum}, bytes
	case *format.JsonType:
		t, suits = job.ColumnType{Kind: job.KindJSON}, bytes
	case *format.UUIDType:
		t, suits = job.ColumnType{Kind: job.KindUUID}, fixed && n.width == 16
	case *format.Float16Type:
		t, suits = job.ColumnType{Kind: job.KindFloat, Bits: 16}, fixed && n.width == 2
	case *format.IntType:
		t, suits = job.ColumnType{Kind: job.KindInteger, Bits: int(l.BitWidth), Unsigned: !l.IsSigned}, integer
	case *format.DecimalType:
		t = job.ColumnType{Kind: job.KindDecimal, Precision: int(l.Precision), Scale: int(l.Scale)}
		suits = (integer || bytes) && 0 <= l.Scale && l.Scale <= widestDecimal
	case *format.DateType:
		t, suits = job.ColumnType{Kind: job.KindDate}, n.physical == format.Int32
	case *format.TimeType:
		t = job.ColumnType{Kind: job.KindTimeOfDay, Scale: digitsOf(l.Unit), Local: !l.IsAdjustedToUTC}
		suits = integer && t.Scale > 0
	case *format.TimestampType:
		t = job.ColumnType{Kind: job.KindTimestamp, Scale: digitsOf(l.Unit), Local: !l.IsAdjustedToUTC}
		suits = n.physical == format.Int64 && t.Scale > 0
	}
	if !suits {
		return job.ColumnType{Kind: job.KindUnread}
	}
	return t
}

func (n *node) plainType() job.ColumnType {
	switch p := n.physical; {
	case p == format.Boolean:
		return job.ColumnType{Kind: job.KindBoolean}
	case p == format.Int32 || p == format.Int64:
		return job.ColumnType{Kind: job.KindInteger, Bits: 8 * n.width}
	case p == format.Int96:
		return job.ColumnType{Kind: job.KindTimestamp, Scale: 9}
	case p == format.Float || p == format.Double:
		return job.ColumnType{Kind: job.KindFloat, Bits: 8 * n.width}
	case p == format.ByteArray || p == format.FixedLenByteArray && n.width > 0:
		return job.ColumnType{Kind: job.KindBinary}
	}
	return job.ColumnType{Kind: job.KindUnread}
}

// digitsOf returns the digits that a unit has after the seconds, or 0 for an unknown one.
func digitsOf(unit format.TimeUnit) int {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 3
	case *format.MicroSeconds:
		return 6
	case *format.NanoSeconds:
		return 9
	}
	return 0
}
