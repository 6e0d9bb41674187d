package parquet

import (
	"slices"
	"unsafe"
	"weak"

	"mrx/internal/base/memory"
	"mrx/internal/storage/snappy"
	"mrx/internal/storage/zstd"
)

// padding is the capacity that a buffer has beyond its length. Bits and pages are
// unpacked in whole vectors, which may reach past the last value.
const padding = max(64, snappy.Slack, zstd.Slack)

// room is the memory of one open file.
type room struct {
	limit, used int
	// While they take little of the limit, the buffers of pages are listed, for the next file to use again.
	taken, spare [][]byte
	listed       int // bytes
}

// leftovers has the buffers of closed files, since a fresh page costs more than unpacking into it.
// The collector sees them as garbage, so they take no memory that anything else needs.
var leftovers = make(chan weak.Pointer[[][]byte], 256)

func newRoom(limit int) room {
	r := room{limit: limit}
	for r.spare == nil {
		select {
		case left := <-leftovers:
			if buffers := left.Value(); buffers != nil {
				r.spare = *buffers
			}
		default:
			return r
		}
	}
	for _, buffer := range r.spare {
		r.listed += len(buffer)
	}
	return r
}

// Close ends the life of the file's batches.
func (f *File) Close() {
	if buffers := append(f.room.taken, f.room.spare...); len(buffers) > 0 {
		select {
		case leftovers <- weak.Make(&buffers):
		default:
		}
	}
}

// allocate returns size bytes, which are not zeroed.
func (r *room) allocate(size int) []byte {
	const small = 32 << 10
	if size < small {
		return make([]byte, size)
	}
	if at := slices.IndexFunc(r.spare, func(b []byte) bool { return size <= len(b) && len(b) <= size+size/4 }); at >= 0 {
		buffer := r.spare[at]
		r.taken, r.spare = append(r.taken, buffer), slices.Delete(r.spare, at, at+1)
		return buffer[:size:size]
	}
	ample := r.used+r.listed < r.limit/2
	if size > 256<<10 {
		memory.Expect(memory.Size(size))
	}
	if !ample {
		return make([]byte, size)
	}
	buffer := make([]byte, size+size/16)
	r.taken, r.listed = append(r.taken, buffer), r.listed+len(buffer)
	return buffer[:size:size]
}

func (r *room) fits(size int) bool { return size <= r.limit-r.used }

func (r *room) take(size int) error {
	if !r.fits(size) {
		need := r.used + size
		return &memory.ShortError{What: "a set of Parquet pages", Need: memory.Size(need + need/8), Window: true}
	}
	r.used += size
	if r.used+r.listed > r.limit {
		r.taken, r.spare, r.listed = nil, nil, 0
	}
	return nil
}

// resize gives a buffer n elements, and keeps none of its contents.
func resize[T byte | uint32 | int64](r *room, buffer *[]T, n int) error {
	if n+padding > cap(*buffer) {
		size := int(unsafe.Sizeof(T(0)))
		r.used -= cap(*buffer) * size
		*buffer = nil
		// The pages of a column are of like size, so a little to spare saves growing again.
		length := n + padding
		if r.fits((length + length/16) * size) {
			length += length / 16
		}
		if err := r.take(length * size); err != nil {
			return err
		}
		*buffer, _ = memory.View[T](r.allocate(length*size), length)
	}
	*buffer = (*buffer)[:n]
	return nil
}
