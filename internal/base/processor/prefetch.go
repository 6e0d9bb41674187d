package processor

import "unsafe"

// PrefetchEach asks for the first of the stride values at each index to be brought into
// the cache, unless the indexes look small enough for them to be there.
func PrefetchEach[T any](values []T, stride int, indexes []uint32) {
	const cached = 256 << 10
	size := uint32(stride) * uint32(unsafe.Sizeof(values[0]))
	if len(indexes) == 0 || max(indexes[0], indexes[len(indexes)/2], indexes[len(indexes)-1])*size < cached {
		return
	}
	data := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
	var offsets [128]uint32
	for len(indexes) > 0 {
		n := min(len(indexes), len(offsets))
		for i, index := range indexes[:n] {
			offsets[i] = index * size
		}
		PrefetchAt(data, offsets[:n])
		indexes = indexes[n:]
	}
}
