//go:build !amd64

package hashtable

func hashVector(*hasher, []uint32, []string, []tableKey, []uint32, []int32) int {
	panic("no vector code")
}

func matchVector(uint64, []uint32, []tableKey, []tableKey, []uint32, []uint32, []int32) int {
	panic("no vector code")
}
