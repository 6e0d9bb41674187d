package parquet

// gatherText is gather for the first codes, and returns their number. It stores without a write
// barrier: the dictionary keeps the new strings alive, and the old ones are no longer valid.
//
//go:noescape
func gatherText(out, entries []string, codes []uint32) int
