//go:build !amd64

package jsonscan

const hasWide = false

// matchWide vouches for no step.
func matchWide(_ string, _ []step, _ []int, n int) int { return n }

// passWide vouches for no row.
func passWide(*step, bool, []string, []int32, []int32, []int32) int { return 0 }
