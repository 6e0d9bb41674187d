package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// A draft is row groups, one after another, and is read from its end:
//
//	| pages | group, in Thrift | CRC-32 of that, u32 | its length, u32 |
const trailerSize = 8

var compact = new(thrift.CompactProtocol)

var errDamaged = errors.New("the row groups that were kept in scratch space are damaged")

// group describes a row group.
type group struct {
	Rows int `thrift:"1"`
	// Largest is about the memory that the values of any one leaf take if none are shared.
	Largest int `thrift:"2"`
	// Sorted is how many of the Table's keys its rows are ordered by.
	Sorted int          `thrift:"3"`
	Length int64        `thrift:"4"` // of its pages
	Chunks []draftChunk `thrift:"5"` // by leaf
}

// draftChunk is a leaf of a row group.
type draftChunk struct {
	Values chunk  `thrift:"1"`
	Survey survey `thrift:"2"`
	// Text, if set, is the same column as strings, uncompressed since it is seldom needed. If not, those
	// are what the Values print as: see converter.survey. Comma is the decimal mark of the Text.
	Text   *chunk `thrift:"3"`
	Padded bool   `thrift:"4"`
	Comma  bool   `thrift:"5"`
}

// chunk describes a column chunk.
type chunk struct {
	Storage storage `thrift:"1"`
	// Offset is where its pages start among those of its group, or in a finished file.
	Offset     int64  `thrift:"2"`
	Length     int64  `thrift:"3"`
	Unpacked   int64  `thrift:"4"`
	Dictionary int64  `thrift:"5"` // the length of that page, or 0
	Count      int    `thrift:"6"`
	Nulls      int    `thrift:"7"`
	Min        string `thrift:"8"`
	Max        string `thrift:"9"`
	Bounded    bool   `thrift:"10"`
}

func (g *group) write(out io.Writer) error {
	encoded, err := thrift.Marshal(compact, g)
	if err != nil {
		return err
	}
	trailed := binary.LittleEndian.AppendUint32(encoded, crc32.ChecksumIEEE(encoded))
	_, err = out.Write(binary.LittleEndian.AppendUint32(trailed, uint32(len(encoded))))
	return err
}

// drafted is a group in a spool.
type drafted struct {
	group
	start     int64
	described int // the length of the description
}

// readGroup reads the description of the group that ends at end.
func readGroup(drafts io.ReaderAt, end int64) (d drafted, err error) {
	var trailer [trailerSize]byte
	if _, err := drafts.ReadAt(trailer[:], end-trailerSize); err != nil {
		return d, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer[4:]))
	end -= trailerSize + length
	if end < 0 {
		return d, errDamaged
	}
	encoded := make([]byte, length)
	if _, err := drafts.ReadAt(encoded, end); err != nil {
		return d, err
	}
	if crc32.ChecksumIEEE(encoded) != binary.LittleEndian.Uint32(trailer[:]) {
		return d, errDamaged
	}
	err = thrift.Unmarshal(compact, encoded, &d.group)
	d.start, d.described = end-d.Length, len(encoded)
	return d, err
}
