package bench

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/bits"
)

// Checksum is the 128-bit sum of the CRC-32 of each record, in any order.
type Checksum struct{ High, Low uint64 }

// Add takes in whole records.
func (c *Checksum) Add(records []byte) {
	for ; len(records) >= RecordSize; records = records[RecordSize:] {
		c.Join(Checksum{Low: uint64(crc32.ChecksumIEEE(records[:RecordSize]))})
	}
}

// Join takes in the checksum of other records.
func (c *Checksum) Join(other Checksum) {
	low, carry := bits.Add64(c.Low, other.Low, 0)
	c.High, c.Low = c.High+other.High+carry, low
}

// String gives the checksum as valsort prints it.
func (c Checksum) String() string {
	if c.High == 0 {
		return fmt.Sprintf("%x", c.Low)
	}
	return fmt.Sprintf("%x%016x", c.High, c.Low)
}

// Summary describes a stretch of records. The zero Summary describes none.
type Summary struct {
	Records  uint64
	Checksum Checksum
	// Duplicates and Unordered count the records whose key is equal to, and
	// less than, the one before.
	Duplicates, Unordered uint64
	// FirstUnordered counts from 0. It has a meaning only if Unordered is not 0.
	FirstUnordered    uint64
	FirstKey, LastKey [KeySize]byte
}

// Add takes in the whole records that come next.
func (s *Summary) Add(records []byte) {
	if len(records) < RecordSize {
		return
	}
	next := Summary{Records: 1, FirstKey: [KeySize]byte(records)}
	next.Checksum.Add(records)
	for ; len(records) >= 2*RecordSize; records = records[RecordSize:] {
		next.compare(records[:KeySize], records[RecordSize:][:KeySize])
		next.Records++
	}
	next.LastKey = [KeySize]byte(records)
	s.Join(next)
}

// compare judges the key of the record that follows those counted so far.
func (s *Summary) compare(previous, key []byte) {
	switch order := bytes.Compare(previous, key); {
	case order == 0:
		s.Duplicates++
	case order > 0:
		if s.Unordered == 0 {
			s.FirstUnordered = s.Records
		}
		s.Unordered++
	}
}

// Join takes in the summary of the records that come next.
func (s *Summary) Join(next Summary) {
	if next.Records == 0 {
		return
	}
	if s.Records == 0 {
		*s = next
		return
	}
	s.compare(s.LastKey[:], next.FirstKey[:])
	if s.Unordered == 0 && next.Unordered > 0 {
		s.FirstUnordered = s.Records + next.FirstUnordered
	}
	s.Records += next.Records
	s.Duplicates += next.Duplicates
	s.Unordered += next.Unordered
	s.Checksum.Join(next.Checksum)
	s.LastKey = next.LastKey
}

// Ordered reports whether no key is less than the one before.
func (s *Summary) Ordered() bool { return s.Unordered == 0 }

// Report gives valsort's lines, each with its line end.
func (s *Summary) Report() string {
	totals := fmt.Sprintf("Records: %d\nChecksum: %s\n", s.Records, s.Checksum)
	if s.Ordered() {
		return fmt.Sprintf("%sDuplicate keys: %d\nSUCCESS - all records are in order\n", totals, s.Duplicates)
	}
	return fmt.Sprintf("First unordered record is record %d\n%sERROR - there are %d unordered records\n",
		s.FirstUnordered, totals, s.Unordered)
}
