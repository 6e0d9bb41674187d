package processor

// PrefetchAt asks for the bytes at each offset to be brought into the cache.
//
//go:noescape
func PrefetchAt(data []byte, offsets []uint32)
