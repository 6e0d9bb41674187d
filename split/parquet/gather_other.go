//go:build !amd64

package parquet

func gatherText(_, _ []string, _ []uint32) int { return 0 }
