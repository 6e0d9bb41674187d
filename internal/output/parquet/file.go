package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/job"
)

const magic = "PAR1"

// rowGroup is what the footer says of one.
type rowGroup struct {
	Rows   int     `thrift:"1"`
	Sorted int     `thrift:"2"`
	Chunks []chunk `thrift:"3"`
}

// fileWriter writes one file after another. A footer grows with its file, so it waits in a spool.
type fileWriter struct {
	table *Table
	types []job.ColumnType
	out   *bufio.Writer // whose errors stick

	begun       bool
	offset      int64
	rows        int64
	count       int // of row groups
	sorted      int // the keys by which every one is ordered
	groups      spool
	groupWriter *thrift.Encoder
}

func (w *fileWriter) Write(p []byte) (int, error) {
	w.offset += int64(len(p))
	return w.out.Write(p)
}

func (w *fileWriter) begin(open func() (io.Writer, error)) error {
	if err := w.end(); err != nil {
		return err
	}
	out, err := open()
	if err != nil {
		return err
	}
	w.out.Reset(struct{ io.Writer }{out})
	w.groups.reset()
	w.begun, w.offset, w.rows, w.count, w.sorted, w.groupWriter = true, 0, 0, 0, len(w.table.keys), thrift.NewEncoder(compact.NewWriter(&w.groups))
	_, err = io.WriteString(w, magic)
	return err
}

// addGroup copies each chunk from its source.
func (w *fileWriter) addGroup(g rowGroup, sources []io.ReaderAt) error {
	for i := range g.Chunks {
		c := &g.Chunks[i]
		if _, err := io.CopyN(w.out, io.NewSectionReader(sources[i], c.Offset, c.Length), c.Length); err != nil {
			return err
		}
		c.Offset, w.offset = w.offset, w.offset+c.Length
	}
	w.rows, w.count, w.sorted = w.rows+int64(g.Rows), w.count+1, min(w.sorted, g.Sorted)
	return w.groupWriter.Encode(&g)
}

func (w *fileWriter) end() error {
	if !w.begun {
		return nil
	}
	start := w.offset
	if err := w.writeFooter(); err != nil {
		return err
	}
	if w.offset-start > math.MaxInt32 {
		return errors.New("the result has too many row groups for one Parquet file; divide it with --parts")
	}
	_, _ = w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(w.offset-start)), magic...))
	return w.out.Flush()
}

// writeFooter writes a format.FileMetaData, field by field. Each field's ID is given as the step from the one before.
func (w *fileWriter) writeFooter() error {
	out := compact.NewWriter(w)
	encoder := thrift.NewEncoder(out)
	field := func(step int16, t thrift.Type) { _ = out.WriteField(thrift.Field{ID: step, Type: t, Delta: true}) }
	list := func(size int) {
		field(1, thrift.LIST)
		_ = out.WriteList(thrift.List{Size: int32(size), Type: thrift.STRUCT})
	}

	field(1, thrift.I32)
	_ = out.WriteInt32(1) // the version
	schema := w.table.schema(w.types)
	list(len(schema))
	for i := range schema {
		if err := encoder.Encode(&schema[i]); err != nil {
			return err
		}
	}
	field(1, thrift.I64)
	_ = out.WriteInt64(w.rows)
	list(w.count)
	groups := thrift.NewDecoder(compact.NewReader(bufio.NewReader(io.NewSectionReader(&w.groups, 0, w.groups.size()))))
	for range w.count {
		var g rowGroup
		if err := groups.Decode(&g); err != nil {
			return err
		}
		if err := encoder.Encode(w.describe(g)); err != nil {
			return err
		}
	}
	field(2, thrift.BINARY)
	_ = out.WriteString("mrx") // created_by
	list(len(w.types))
	for range w.types {
		if err := encoder.Encode(&format.ColumnOrder{Value: new(format.TypeDefinedOrder)}); err != nil {
			return err
		}
	}
	return out.WriteField(thrift.Field{Type: thrift.STOP})
}

func (w *fileWriter) describe(g rowGroup) *format.RowGroup {
	d := &format.RowGroup{NumRows: int64(g.Rows)}
	for i, c := range g.Chunks {
		m := format.ColumnMetaData{
			Type: c.Storage.Physical, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: w.table.leaves[i].path,
			Codec: format.Zstd, NumValues: int64(c.Count), TotalUncompressedSize: c.Unpacked, TotalCompressedSize: c.Length,
			DataPageOffset: c.Offset + c.Dictionary, Statistics: format.Statistics{NullCount: int64(c.Nulls)},
		}
		if c.Dictionary > 0 {
			m.Encoding, m.DictionaryPageOffset = append(m.Encoding, format.RLEDictionary), c.Offset
		}
		if c.Bounded {
			m.Statistics.MinValue, m.Statistics.MaxValue = []byte(c.Min), []byte(c.Max)
		}
		if i == 0 {
			d.FileOffset = c.Offset
		}
		d.Columns = append(d.Columns, format.ColumnChunk{MetaData: m})
		d.TotalByteSize, d.TotalCompressedSize = d.TotalByteSize+c.Unpacked, d.TotalCompressedSize+c.Length
	}
	for _, key := range w.table.keys[:w.sorted] {
		d.SortingColumns = append(d.SortingColumns, format.SortingColumn{ColumnIdx: int32(key.Column), Descending: key.Desc})
	}
	return d
}
