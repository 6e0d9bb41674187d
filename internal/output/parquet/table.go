// Package parquet writes a result as Parquet files, with types that hold every value.
//
// No task knows those types, so each writes a draft: finished row groups, in the
// types that its own rows need, with a survey of what it saw. A Finisher holds the
// drafts back and adds up the surveys. It then copies each column chunk that has the
// right type, which is nearly always all of them, and encodes the others again.
// For that a draft loses nothing: where a chunk's values do not give their text
// back, as for 1e3 or NA, the text is drafted beside them.
package parquet

import (
	"slices"
	"sync"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

const (
	// codecMemory is an Encoder's compressor and its page.
	codecMemory = 3 * memory.MiB
	// leastMemory is that and a small row group.
	leastMemory = 4 * memory.MiB
	// leafMemory is what a column takes in an Encoder, apart from its values.
	leafMemory = 768
)

// EncoderMemory is the memory for each task's row group, in a process with the given limit.
func EncoderMemory(limit memory.Size) memory.Size {
	return min(max(leastMemory, min(limit/10, 16*memory.MiB), limit/32), 32*memory.MiB)
}

// Column is a column of the result.
type Column struct {
	Name string
	// Type is the one that it was read with. Unless that is Kept, its values decide.
	Type job.ColumnType
}

// Kept reports whether a column that was read with the type is written with it.
func Kept(t job.ColumnType) bool { return t.Kind > job.KindNumbers }

// SortKey is a column by which the job has ordered its rows.
type SortKey struct {
	Column int
	Desc   bool
}

// Options describe a result.
type Options struct {
	Columns []Column
	// Order is recorded as far as the rows turn out to be in Parquet's order too.
	Order []SortKey

	// These say how text is read.
	Mark     decimal.Mark
	Missing  *decimal.Markers
	Calendar timestamp.Calendar

	Memory memory.Size // see EncoderMemory
	Files  int         // the most that the result may have
}

// Table is what the Encoders and the Finisher of one result share. It is safe for concurrent use.
type Table struct {
	Options
	roots  []*node // by column
	leaves []*node
	// keys is the front of the Order that is not nested, by leaf. sequence is all the leaves, those first.
	keys     []SortKey
	sequence []int

	mu   sync.Mutex
	idle []*Encoder
}

// node is a column or a part of one. Those without children are leaves, which have the values.
type node struct {
	typ      job.ColumnType
	path     []string
	children []*node
	required bool
	nested   bool // it is a part of a column
	// def is the definition level from which it is not null, and rep the number of lists and maps around it.
	def, rep uint8
	// first and end bound its leaves in the Table's.
	first, end int
}

// NewTable returns the Table of a result whose columns have distinct names.
func NewTable(options Options) *Table {
	t := &Table{Options: options}
	for _, c := range t.Columns {
		t.roots = append(t.roots, t.grow(&node{typ: c.Type, path: []string{c.Name}, def: 1}))
	}
	for _, key := range t.Order {
		root := t.roots[key.Column]
		if root.children != nil {
			break
		}
		if !slices.Contains(t.sequence, root.first) {
			t.keys, t.sequence = append(t.keys, SortKey{root.first, key.Desc}), append(t.sequence, root.first)
		}
	}
	for i := range t.leaves {
		if !slices.Contains(t.sequence[:len(t.keys)], i) {
			t.sequence = append(t.sequence, i)
		}
	}
	return t
}

// grow gives n its children, with the names and levels of the format's standard lists and maps.
func (t *Table) grow(n *node) *node {
	n.first = len(t.leaves)
	if n.typ.Kind != job.KindNested {
		t.leaves = append(t.leaves, n)
	}
	for i, field := range n.typ.Fields {
		child := &node{typ: field.Type, nested: true, def: n.def + 2, rep: n.rep + 1}
		var names []string
		switch {
		case n.typ.Nesting == job.Struct:
			names, child.def, child.rep = []string{field.Name}, n.def+1, n.rep
		case n.typ.Nesting == job.List:
			names = []string{"list", "element"}
		case i == 0:
			names, child.def, child.required = []string{"key_value", "key"}, n.def+1, true
		default:
			names = []string{"key_value", "value"}
		}
		child.path = slices.Concat(n.path, names)
		n.children = append(n.children, t.grow(child))
	}
	n.end = len(t.leaves)
	return n
}

// TaskMemory is what an Encoder takes.
func (t *Table) TaskMemory() memory.Size { return t.Memory + memory.Size(leafMemory*len(t.leaves)) }

// groupSize is the size of the buffers at which a row group ends. The rest is for their growth and conversion.
func (t *Table) groupSize() int { return int(t.Memory-codecMemory) * 2 / 3 }

func (t *Table) take() *Encoder {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.idle); n > 0 {
		e := t.idle[n-1]
		t.idle = t.idle[:n-1]
		return e
	}
	memory.KeepOnHeap(leastMemory)
	return &Encoder{table: t, buffers: make([]buffer, len(t.leaves))}
}

func (t *Table) giveBack(e *Encoder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, e)
}
