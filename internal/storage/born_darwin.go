package storage

// born is when the open file was made, in nanoseconds since 1970.
func born(_ int, s *status) int64 { return s.Btim.Nano() }
