package simd

import "unsafe"

// Gather sets dst[i] to text[starts[i*stride] : ends[i*stride]-1], which is a
// cell or line less the byte that ends it. It checks only the last bounds, so
// the offsets must ascend, and each end must lie above its start.
func Gather(dst []string, text string, starts, ends []uint32, stride int) {
	if len(dst) == 0 {
		return
	}
	last := (len(dst) - 1) * stride
	_ = text[starts[last]:ends[last]]

	type header struct {
		data unsafe.Pointer
		len  int
	}
	headers := unsafe.Slice((*header)(unsafe.Pointer(&dst[0])), len(dst))
	base, from, to := unsafe.Pointer(unsafe.StringData(text)), unsafe.Pointer(&starts[0]), unsafe.Pointer(&ends[0])
	at := 0
	for i := range headers {
		start, end := *(*uint32)(unsafe.Add(from, at)), *(*uint32)(unsafe.Add(to, at))
		headers[i] = header{unsafe.Add(base, start), int(end - start - 1)}
		at += 4 * stride
	}
}

// Cells is Gather where each cell ends at the bound after its start. The caller
// must keep text alive for as long as it uses dst.
func Cells(dst []string, text string, bounds []uint32, stride int) {
	done := 0
	if vectorized && len(dst) > 4 {
		// Gather takes the last, whose bounds it checks.
		done = (len(dst) - 1) &^ 3
		_ = bounds[done*stride]
		cellsVector(dst[:done], text, bounds, stride)
	}
	bounds = bounds[done*stride:]
	Gather(dst[done:], text, bounds, bounds[1:], stride)
}
