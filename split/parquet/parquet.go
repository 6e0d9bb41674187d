// Package parquet reads Parquet files as typed batches.
//
// A File is a footer, and a Reader a cursor on each column that a job names. A
// cursor holds one page and its dictionary, and decodes a batch of values at a time.
//
// parquet-go supplies the format's structures and the unpacking of bits. Its page
// reader and decoders allocate whatever a file claims, so the loop over pages is
// here, where every size is checked against the task's memory first.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// tailSize is the footer's length and the magic.
	tailSize = 8
	// mostRows keeps the sums of row counts far from overflow.
	mostRows = 1 << 50
)

// The fields of FileMetaData and of RowGroup, by their numbers in parquet.thrift.
const (
	fileSchema       = 2
	fileRowGroups    = 4
	fileCreatedBy    = 6
	fileColumnOrders = 7

	groupColumns = 1
	groupBytes   = 2
	groupRows    = 3
)

var errEncrypted = errors.New("it is encrypted Parquet, which mrx does not read; write a copy without encryption")

func damaged(format string, args ...any) error {
	return fmt.Errorf("the Parquet file is damaged: "+format, args...)
}

// File is an opened Parquet file. It serves one goroutine.
type File struct {
	// Fetched is the number of bytes that have been read of it.
	Fetched int64

	source  io.ReaderAt
	size    int64
	dataEnd int64 // where the footer starts
	room    room

	root      *node
	leaves    int
	groups    []rowGroup
	rows      int64
	createdBy string
	orders    []thriftValue // by leaf, if the writer knew of them
}

// rowGroup has its column chunks still encoded: few of them may be wanted.
type rowGroup struct {
	rows, bytes int64
	chunks      thriftValue
}

// Open reads a file's footer. It and the pages that are later read take at most
// limit bytes, or there is a *memory.ShortError.
func Open(source io.ReaderAt, size int64, limit memory.Size) (*File, error) {
	f := &File{source: source, size: size, room: newRoom(int(limit))}
	footer, err := f.readFooter()
	if err != nil {
		return nil, err
	}
	if n, ok := thriftSize(footer, thriftStruct, 0); !ok || n > len(footer) {
		return nil, damaged("its footer cannot be decoded")
	}
	for id, v := range (thriftValue{thriftStruct, footer}).fields() {
		switch id {
		case fileSchema:
			err = f.readSchema(v)
		case fileRowGroups:
			err = f.readGroups(v)
		case fileCreatedBy:
			f.createdBy = v.text()
		case fileColumnOrders:
			for order := range v.elements() {
				if len(f.orders) < f.leaves {
					f.orders = append(f.orders, order)
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if f.root == nil {
		return nil, damaged("it has no schema")
	}
	return f, nil
}

func (f *File) readFooter() (footer []byte, err error) {
	var tail [tailSize]byte
	if f.size >= int64(len(magic)+tailSize) {
		if err := f.readAt(tail[:], f.size-tailSize); err != nil {
			return nil, err
		}
	}
	switch string(tail[4:]) {
	case magic:
	case encryptedMagic:
		return nil, errEncrypted
	default:
		return nil, errors.New("the Parquet file has no footer: it is cut short, or still being written")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if f.dataEnd = f.size - tailSize - length; f.dataEnd < int64(len(magic)) {
		return nil, damaged("its footer is longer than the file")
	}
	if err := resize(&f.room, &footer, int(length)); err != nil {
		return nil, err
	}
	return footer, f.readAt(footer, f.dataEnd)
}

func (f *File) readGroups(list thriftValue) error {
	const groupCost = 96
	for v := range list.elements() {
		var g rowGroup
		for id, field := range v.fields() {
			switch id {
			case groupColumns:
				g.chunks = field
			case groupBytes:
				g.bytes = field.int()
			case groupRows:
				g.rows = field.int()
			}
		}
		if g.rows < 0 || g.rows > mostRows-f.rows {
			return damaged("a row group claims %d rows", g.rows)
		}
		if err := f.room.take(groupCost); err != nil {
			return err
		}
		f.groups, f.rows = append(f.groups, g), f.rows+g.rows
	}
	return nil
}

func (f *File) readAt(p []byte, offset int64) error {
	n, err := f.source.ReadAt(p, offset)
	if f.Fetched += int64(n); n == len(p) {
		return nil
	}
	if err == io.EOF {
		return errors.New("the file was cut short while the job ran")
	}
	return err
}

// Rows is the number of rows in the file.
func (f *File) Rows() int64 { return f.rows }

// Layout returns the file's columns.
func (f *File) Layout() job.Layout {
	layout := job.Layout{Format: job.Parquet, Newline: '\n', LineEnd: "\n", Sep: ",", Names: []string{}, Width: len(f.root.children)}
	layout.Schema.NoRows = f.rows == 0
	for _, n := range f.root.children {
		layout.Names, layout.Schema.Columns = append(layout.Names, n.name), append(layout.Schema.Columns, n.columnType())
	}
	for path, n := range f.members() {
		if layout.Schema.Members == nil {
			layout.Schema.Members = map[string]job.ColumnType{}
		}
		layout.Schema.Members[path] = n.typ
	}
	return layout
}

// chunks decodes the chunks of a row group that some cursors read.
func (f *File) chunks(g rowGroup, cursors []*cursor) error {
	encoded := make([]thriftValue, 0, f.leaves)
	for v := range g.chunks.elements() {
		if len(encoded) == f.leaves {
			break
		}
		encoded = append(encoded, v)
	}
	if len(encoded) < f.leaves {
		return damaged("a row group lacks some of the columns")
	}
	for _, c := range cursors {
		c.chunk = format.ColumnChunk{}
		if err := encoded[c.leaf.index].decode(&c.chunk); err != nil {
			return c.blame(damaged("%w", err))
		}
	}
	return nil
}
