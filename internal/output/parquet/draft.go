package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"

	"mrx/internal/value/decimal"
)

// A draft is row groups, one after another, and is read from its end:
//
//	| pages | group, by gob | CRC-32 of that, u32 | its length, u32 |
const trailerSize = 8

var errDamaged = errors.New("the row groups that were kept in scratch space are damaged")

// group describes a row group.
type group struct {
	Rows int
	// Size is about the memory that its values take if none are shared.
	Size int
	// Sorted is how many of the Table's keys its rows are ordered by.
	Sorted int
	Length int64        // of its pages
	Chunks []draftChunk // by leaf
}

// draftChunk is a leaf of a row group.
type draftChunk struct {
	Values chunk
	Survey survey
	// Text, if set, is the same column as strings. If not, those are what the
	// Values print as: see converter.survey. Mark is that of their numbers.
	Text   *chunk
	Padded bool
	Mark   decimal.Mark
}

// chunk describes a column chunk.
type chunk struct {
	Storage storage
	// Offset is where its pages start among those of its group, or in a finished file.
	Offset, Length, Unpacked int64
	Dictionary               int64 // the length of that page, or 0
	Count, Nulls             int
	Min, Max                 string
	Bounded                  bool
}

func (g *group) write(out io.Writer) error {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(g); err != nil {
		return err
	}
	trailed := binary.LittleEndian.AppendUint32(b.Bytes(), crc32.ChecksumIEEE(b.Bytes()))
	_, err := out.Write(binary.LittleEndian.AppendUint32(trailed, uint32(b.Len())))
	return err
}

// drafted is a group in a spool.
type drafted struct {
	group
	start int64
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
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&d.group)
	d.start = end - d.Length
	return d, err
}
