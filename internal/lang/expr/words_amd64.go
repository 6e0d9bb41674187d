package expr

// cutBlock is cutBlockPortable in SSE2 or AVX-512. It may read past a short string, but
// never into another page. It stores words without a write barrier, which is
// safe because a column holds s for as long as they are used.
func cutBlock(s string, words *blockWords, records *blockRecords, record int32) (n, used int)
