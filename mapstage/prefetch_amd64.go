package mapstage

// prefetch asks for the start, middle and end of each record.
//
//go:noescape
func prefetch(data []byte, entries []entry)
