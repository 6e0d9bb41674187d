package parquet

import (
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/storage/snappy"
	"mrx/internal/storage/zstd"
)

// padding is the capacity that a buffer has beyond its length. Bits and pages are
// unpacked in whole vectors, which may reach past the last value.
const padding = max(64, snappy.Slack, zstd.Slack)

// room is the memory of one open file.
type room struct{ limit, used int }

func (r *room) fits(size int) bool { return size <= r.limit-r.used }

func (r *room) take(size int) error {
	if !r.fits(size) {
		need := r.used + size
		return &memory.ShortError{What: "a set of Parquet pages", Need: memory.Size(need + need/8), Window: true}
	}
	r.used += size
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
		if length*size > 256<<10 {
			memory.Expect(memory.Size(length * size))
		}
		*buffer = make([]T, length)
	}
	*buffer = (*buffer)[:n]
	return nil
}
