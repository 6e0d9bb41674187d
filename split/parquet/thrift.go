package parquet

import (
	"encoding/binary"
	"errors"
	"iter"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// The library's decoder believes the length of a list and has no limit of depth, and
// a footer's column chunks take ten times its size once decoded. So metadata is first
// walked here, which allocates nothing, and only the wanted parts are decoded.

// thriftType is a type of Thrift's compact protocol.
type thriftType byte

const (
	thriftStop thriftType = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

const (
	deepestThrift = 32
	// longestInnerList bounds the lists in what is given to the library.
	longestInnerList = 1 << 10
)

var errLongList = errors.New("its metadata has a list of thousands where a few belong")

// thriftSize returns the length of the value at the front of data. If that is more
// than len(data), the value is cut short and the length only a lower bound.
func thriftSize(data []byte, t thriftType, depth int) (n int, ok bool) {
	switch t {
	case thriftTrue, thriftFalse, thriftByte:
		return 1, true
	case thriftDouble:
		return 8, true
	case thriftI16, thriftI32, thriftI64, thriftBinary:
		length, n := binary.Uvarint(data)
		switch {
		case n == 0:
			return len(data) + 1, true
		case t == thriftBinary:
			return n + int(min(length, 1<<40)), n > 0
		}
		return n, n > 0
	case thriftList, thriftSet:
		count, element, n := listHeader(data)
		for ok = depth < deepestThrift; count > 0 && ok && n <= len(data); count-- {
			var size int
			size, ok = thriftSize(data[n:], element, depth+1)
			n += size
		}
		return n, ok
	case thriftStruct:
		for ok = depth < deepestThrift; ok && n < len(data); {
			_, field, size := fieldHeader(data[n:], 0)
			if n += size; field == thriftStop {
				return n, true
			}
			if field > thriftFalse && n <= len(data) {
				size, ok = thriftSize(data[n:], field, depth+1)
				n += size
			}
		}
		return n + 1, ok
	default:
		return 0, false // Parquet has no maps
	}
}

// listHeader and fieldHeader return a size beyond the data if they cannot be read.
func listHeader(data []byte) (count uint64, element thriftType, size int) {
	if len(data) == 0 {
		return 0, 0, 1
	}
	if count, element = uint64(data[0]>>4), thriftType(data[0]&15); count < 15 {
		return count, element, 1
	}
	if count, size = binary.Uvarint(data[1:]); size <= 0 {
		return 0, 0, len(data) + 1
	}
	return count, element, 1 + size
}

func fieldHeader(data []byte, previous int) (id int, t thriftType, size int) {
	if t = thriftType(data[0] & 15); data[0]>>4 != 0 || t == thriftStop {
		return previous + int(data[0]>>4), t, 1
	}
	long, size := binary.Varint(data[1:])
	if size <= 0 {
		return 0, t, len(data) + 1
	}
	return int(long), t, 1 + size
}

// thriftValue is an encoded value that thriftSize has found whole. Asked for as
// another type than its own, it is empty or zero.
type thriftValue struct {
	typ  thriftType
	data []byte
}

func (v thriftValue) fields() iter.Seq2[int, thriftValue] {
	return func(yield func(int, thriftValue) bool) {
		for id, rest := 0, v.data; v.typ == thriftStruct; {
			var t thriftType
			var size int
			if id, t, size = fieldHeader(rest, id); t == thriftStop {
				return
			}
			if rest, size = rest[size:], 0; t > thriftFalse {
				size, _ = thriftSize(rest, t, 0)
			}
			if !yield(id, thriftValue{t, rest[:size]}) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (v thriftValue) field(id int) thriftValue {
	for at, field := range v.fields() {
		if at == id {
			return field
		}
	}
	return thriftValue{}
}

func (v thriftValue) elements() iter.Seq[thriftValue] {
	return func(yield func(thriftValue) bool) {
		if v.typ != thriftList {
			return
		}
		count, t, size := listHeader(v.data)
		for rest := v.data[size:]; count > 0; count, rest = count-1, rest[size:] {
			if size, _ = thriftSize(rest, t, 0); !yield(thriftValue{t, rest[:size]}) {
				return
			}
		}
	}
}

func (v thriftValue) int() (n int64) {
	if thriftI16 <= v.typ && v.typ <= thriftI64 {
		n, _ = binary.Varint(v.data)
	}
	return n
}

func (v thriftValue) text() string {
	if v.typ != thriftBinary {
		return ""
	}
	_, n := binary.Uvarint(v.data)
	return string(v.data[n:])
}

// decode fills one of the format's structures, whose bytes and strings are then views of v.
func (v thriftValue) decode(into any) error {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(v.data)
	return thrift.NewDecoder(shortLists{reader}).Decode(into)
}

// shortLists keeps the decoder from allocating for a list that cannot be meant.
type shortLists struct{ thrift.BytesReader }

func (r shortLists) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if list.Size > longestInnerList {
		return list, errLongList
	}
	return list, err
}
