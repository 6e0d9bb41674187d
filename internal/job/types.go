package job

import "slices"

// Kind is what a column of a typed input holds.
type Kind uint8

// The kinds. Those up to KindNumbers are not one type that could be written again.
const (
	// KindVaried differs from file to file, and is read as text.
	KindVaried Kind = iota
	// KindVariedJSON is JSON or nested in some file, so each value keeps its own type.
	KindVariedJSON
	// KindUnread is a type that mrx does not read.
	KindUnread
	// KindNumbers is numbers of several types, no one of which holds them all.
	KindNumbers
	KindNull
	KindBoolean
	KindInteger
	KindDecimal
	KindFloat
	KindDate
	KindTimeOfDay
	KindTimestamp
	KindString
	KindEnum
	KindUUID
	KindBinary
	KindJSON
	// KindNested is a struct, a list or a map.
	KindNested
)

// ColumnType is the type of a column in a typed input.
type ColumnType struct {
	Kind     Kind
	Bits     int  // of an integer or a float
	Unsigned bool // of an integer
	// Precision is all the digits of a decimal. Scale is those after the point, also
	// in the seconds of a timestamp or a time of day: 3, 6 or 9.
	Precision, Scale int
	// Local says that a timestamp or a time of day is a clock's reading, without a zone.
	Local bool
	// Fields are a struct's fields, a list's element, or a map's key and value.
	Nesting Nesting
	Fields  []Field
}

// Nesting says which of the nested types a column has.
type Nesting uint8

// The nested types.
const (
	Struct Nesting = iota
	List
	Map
)

// Field is a part of a nested type. Only those of a struct have names.
type Field struct {
	Name string
	Type ColumnType
}

// Equal reports whether t and u are the same type.
func (t ColumnType) Equal(u ColumnType) bool {
	return t.Kind == u.Kind && t.Bits == u.Bits && t.Unsigned == u.Unsigned &&
		t.Precision == u.Precision && t.Scale == u.Scale && t.Local == u.Local && t.Nesting == u.Nesting &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Schema is the types of a typed input's columns.
type Schema struct {
	// Columns go with Layout.Names.
	Columns []ColumnType
	// Members are the values inside structs that can be read alone, by path, as in req.ms.
	Members map[string]ColumnType
	// NoRows says that no value stands behind these types, so that they yield to those of any other file.
	NoRows bool
}
