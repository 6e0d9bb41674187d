//go:build !amd64

package decimal

func parseRun(dst []Num, src []string, mark byte) int { return parseRunPortable(dst, src, mark) }

func addRun(sums []Sum, groups []uint32, values []Num) int {
	return addRunPortable(sums, groups, values)
}

func spellWholes([]string, []Num, []byte) int { return 0 }

func spellSmalls([]string, []Num, []byte) (done, size int) { return 0, 0 }
