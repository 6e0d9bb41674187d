package parquet

import (
	"fmt"
	"maps"
	"slices"

	"mrx/internal/base/hint"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/split/format"
)

const (
	localReadAhead  = 4 << 10
	remoteReadAhead = 8 << 20
	// cursorCost is about what a cursor takes, and entryCost what it takes for each entry of a batch.
	cursorCost = 2 << 10
	entryCost  = 32

	unionFix = "--union takes a column that a file lacks as empty"
)

// binding is the cursors that a request's fields need.
type binding struct {
	Request
	file *File

	columns []source // by field
	record  *record  // if whole rows are wanted as text
	cursors []*cursor
	flat    []*cursor // those that are not part of a nested
	nested  []*nested

	names      []string
	members    map[string]*node
	opened     map[wanted]source
	missing    []decimal.Num
	codec      decompressor
	transcoder transcoder
}

// wanted is a column, in one of the two ways in which it can be held.
type wanted struct {
	node    *node
	spelled bool
}

// source is where a column of a batch comes from.
type source struct {
	typ    column.Type
	scale  uint8
	out    *column.Vector
	cursor *cursor // unless it is nested or null
	null   bool
}

func (s *source) vector(n int) column.Vector {
	if s.null && s.typ.Numeric() {
		s.out.Num = column.Resize(s.out.Num, n)
	} else if s.null {
		s.out.Text, s.out.Tags = column.Resize(s.out.Text, n), column.Resize(s.out.Tags, n)
		for row := range s.out.Tags {
			s.out.Tags[row] = column.Absent
		}
	}
	v := *s.out
	if v.Type, v.Scale = s.typ, s.scale; !v.Type.Numeric() {
		v.Num = nil
	}
	return v
}

func (b *binding) bind() (err error) {
	b.codec.room, b.transcoder.room, b.opened = &b.file.room, &b.file.room, map[wanted]source{}
	for _, n := range b.file.root.children {
		b.names = append(b.names, n.name)
	}
	for _, text := range b.Missing {
		if n, status := decimal.Parse(text, decimal.Point); status == decimal.OK {
			b.missing = append(b.missing, n)
		}
	}
	b.columns = make([]source, len(b.Fields))
	wantsRecord := b.KeepsRecords
	for i, f := range b.Fields {
		wantsRecord = wantsRecord || f.Kind == column.Line || f.Kind == column.Record
		if f.Kind == column.Name || f.Kind == column.Position {
			if b.columns[i], err = b.bindField(f, false); err != nil {
				return err
			}
		}
	}
	if wantsRecord {
		if b.record, err = b.bindRecord(); err != nil {
			return err
		}
	}
	if err := b.checkComplete(); err != nil {
		return err
	}
	// What only makes reading faster takes at most half of the room.
	for _, c := range b.cursors {
		quarter := (b.file.room.limit - b.file.room.used) / 4 / len(b.cursors)
		if c.readAhead, c.dictionary.allowance = localReadAhead, quarter; b.Remote {
			c.readAhead = max(localReadAhead, min(remoteReadAhead, quarter))
		}
	}
	return b.file.room.take(len(b.cursors) * (cursorCost + entryCost*b.Rows))
}

func (b *binding) checkComplete() error {
	if !b.Complete || slices.Equal(b.names, b.First.Names) {
		return nil
	}
	for i, name := range b.names {
		if find(b.First.Names, name, i) < 0 {
			return fmt.Errorf("the column %s is not in the first input; "+unionFix+", or name the columns with mrx run --map", hint.Value(name))
		}
	}
	return nil
}

// bindField opens the file's column for a field, as the type that the job was planned with.
func (b *binding) bindField(f column.Field, spellDecimals bool) (source, error) {
	var planned job.ColumnType // after a first input of text, text
	if b.First.Format == job.Parquet {
		var err error
		if planned, err = TypeOf(b.First.Names, b.First.Schema, f); err != nil {
			return source{}, err
		}
	}
	var n *node // stays nil in a file without rows, whose types had no say in the plan
	if b.file.rows > 0 || b.First.Format != job.Parquet {
		var err error
		if n, err = b.findNode(f); err != nil {
			return source{}, err
		}
	}
	typ := heldAs(planned)
	if typ == column.Decimal && spellDecimals {
		typ = column.Mixed
	} else if typ == column.Decimal {
		typ = column.Number
	}
	s, err := b.open(n, typ)
	s.typ, s.scale = typ, uint8(planned.Scale)
	return s, err
}

// positions returns the names that field(N) counts: among Parquet files, those of the first.
func (b *binding) positions() []string {
	if b.First.Format == job.Parquet {
		return b.First.Names
	}
	return b.names
}

// findNode returns nil for a column that the file may lack.
func (b *binding) findNode(f column.Field) (*node, error) {
	name, place := f.Name, -1
	if f.Kind == column.Position {
		names := b.positions()
		at, exists := f.Place(len(names))
		if !exists {
			return nil, noPosition(f.Position, len(names))
		}
		name, place = names[at], at
	}
	if at := find(b.names, name, place); at >= 0 {
		return b.file.root.children[at], nil
	}
	if b.members == nil {
		b.members = maps.Collect(b.file.members())
	}
	_, err := format.FindName(b.names, name)
	switch n := b.members[name]; {
	case n != nil || b.Union:
		return n, nil
	case find(b.First.Names, name, place) >= 0:
		return nil, fmt.Errorf("no column is named %s, as one is in the first input; "+unionFix, hint.Value(name))
	}
	return nil, err
}

func (b *binding) open(n *node, typ column.Type) (source, error) {
	if n == nil || n.columnType().Kind == job.KindNull {
		return source{out: new(column.Vector), null: true}, nil
	}
	if part := n.findUnread(); part != nil {
		return source{}, fmt.Errorf("column %s is of the Parquet type %s, which mrx does not read; name the other columns with mrx run --map",
			hint.Value(part.path()), part.unread)
	}
	own := heldAs(n.columnType())
	if typ.Numeric() && (own == column.Mixed || (own == column.Time) != (typ == column.Time)) {
		return source{}, fmt.Errorf("column %s is not of the type that it had when the job began", hint.Value(n.path()))
	}
	key := wanted{n, !typ.Numeric()}
	s, found := b.opened[key]
	switch {
	case found:
	case n.columnType().Kind == job.KindNested:
		c := &nested{shape: shapeOf(n, false, func(leaf *node) *cursor {
			c := b.newCursor(leaf, true)
			c.inJSON = true
			return c
		})}
		b.nested, s = append(b.nested, c), source{out: &c.out}
	default:
		c := b.newCursor(n, key.spelled)
		c.missing = b.missing
		b.flat, s = append(b.flat, c), source{out: &c.out, cursor: c}
	}
	b.opened[key] = s
	return s, nil
}

func (b *binding) newCursor(leaf *node, spelled bool) *cursor {
	c := &cursor{pages: pages{file: b.file, codec: &b.codec}, values: values{leaf: leaf, spelled: spelled, zone: b.Zone}, transcoder: &b.transcoder}
	b.cursors = append(b.cursors, c)
	return c
}
