package parquet

import (
	"maps"
	"slices"

	"mrx/internal/job"
	"mrx/split/format"
)

// Unite widens the types of all, the layout of a job's first file, to hold the
// values of next too. With union, it gains the columns that only next has.
func Unite(all *job.Layout, next job.Layout, union bool) {
	if next.Format != job.Parquet {
		other := job.ColumnType{Kind: job.KindVaried}
		if next.Format == job.JSONL {
			other.Kind = job.KindVariedJSON
		}
		for i := range all.Schema.Columns {
			all.Schema.Columns[i] = other
		}
		all.Schema.Members, all.Schema.NoRows = nil, false
		return
	}
	// A writer that saw no values may have made its types up.
	switch {
	case all.Schema.NoRows && !next.Schema.NoRows:
		all.Schema = nullsLike(all.Schema, next.Schema.Members)
	case next.Schema.NoRows && !all.Schema.NoRows:
		next.Schema = nullsLike(next.Schema, all.Schema.Members)
	}
	same := slices.Equal(all.Names, next.Names)
	for i, name := range next.Names {
		at := i
		if !same {
			at = find(all.Names, name, i)
		}
		if at >= 0 {
			all.Schema.Columns[at] = wider(all.Schema.Columns[at], next.Schema.Columns[i])
		} else if union {
			all.Names, all.Schema.Columns = append(all.Names, name), append(all.Schema.Columns, next.Schema.Columns[i])
			all.Width++
		}
	}
	// A path that only some files have is picked from the JSON of its column.
	maps.DeleteFunc(all.Schema.Members, func(path string, _ job.ColumnType) bool {
		_, has := next.Schema.Members[path]
		return !has
	})
	for path, t := range all.Schema.Members {
		all.Schema.Members[path] = wider(t, next.Schema.Members[path])
	}
}

// nullsLike returns a schema as wide as s, with the given members, whose columns widen no type.
func nullsLike(s job.Schema, members map[string]job.ColumnType) job.Schema {
	return job.Schema{Columns: slices.Repeat([]job.ColumnType{{Kind: job.KindNull}}, len(s.Columns)), Members: maps.Clone(members)}
}

// find returns the index of a name that another file has at the given place, or -1.
// The place decides between names that repeat.
func find(names []string, name string, place int) int {
	if 0 <= place && place < len(names) && names[place] == name {
		return place
	}
	at, _ := format.FindName(names, name)
	return at
}

// wider returns a type that holds the values of both.
func wider(a, b job.ColumnType) job.ColumnType {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	isNumber := func(t job.ColumnType) bool {
		return t.Kind == job.KindNumbers || job.KindInteger <= t.Kind && t.Kind <= job.KindFloat
	}
	switch {
	case a.Equal(b) || b.Kind == job.KindNull:
		return a
	case a.Kind == job.KindNull:
		return b
	case b.Kind == job.KindInteger && a.Kind == b.Kind && a.Unsigned == b.Unsigned, b.Kind == job.KindFloat && a.Kind == b.Kind:
		a.Bits = max(a.Bits, b.Bits)
		return a
	case b.Kind == job.KindInteger && a.Kind == b.Kind && max(signedBits(a), signedBits(b)) <= 64:
		return job.ColumnType{Kind: job.KindInteger, Bits: max(signedBits(a), signedBits(b))}
	case a.Kind >= job.KindInteger && b.Kind <= job.KindDecimal:
		scale := max(a.Scale, b.Scale)
		return job.ColumnType{Kind: job.KindDecimal, Precision: max(wholeDigits(a), wholeDigits(b)) + scale, Scale: scale}
	case isNumber(a) && isNumber(b):
		return job.ColumnType{Kind: job.KindNumbers}
	case a.Kind == job.KindNested:
		return widerNested(a, b)
	case a.Kind == b.Kind: // times
		return job.ColumnType{Kind: a.Kind, Scale: max(a.Scale, b.Scale), Local: a.Local && b.Local}
	case a.Kind == job.KindString && b.Kind <= job.KindUUID:
		return a
	case a.Kind == job.KindVariedJSON || b.Kind >= job.KindJSON:
		return job.ColumnType{Kind: job.KindVariedJSON}
	}
	return job.ColumnType{Kind: job.KindVaried}
}

// widerNested widens field by field. A struct gains the fields that only b has.
func widerNested(a, b job.ColumnType) job.ColumnType {
	if a.Nesting != b.Nesting {
		return job.ColumnType{Kind: job.KindVariedJSON}
	}
	a.Fields = slices.Clone(a.Fields)
	for at, field := range b.Fields {
		if a.Nesting == job.Struct {
			at = slices.IndexFunc(a.Fields, func(f job.Field) bool { return f.Name == field.Name })
		}
		if at < 0 {
			a.Fields = append(a.Fields, field)
			continue
		}
		a.Fields[at].Type = wider(a.Fields[at].Type, field.Type)
		if a.Fields[at].Type.Kind <= job.KindNumbers {
			return job.ColumnType{Kind: job.KindVariedJSON}
		}
	}
	return a
}

// signedBits is the width of the signed integers that hold t's.
func signedBits(t job.ColumnType) int {
	if t.Unsigned {
		return 2 * t.Bits
	}
	return t.Bits
}

// wholeDigits is the most digits that an integer or a decimal has before the point.
func wholeDigits(t job.ColumnType) int {
	if t.Kind == job.KindInteger {
		return t.Bits*3/10 + 1
	}
	return t.Precision - t.Scale
}
