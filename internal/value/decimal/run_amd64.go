package decimal

import "mrx/internal/base/processor"

func parseRun(dst []Num, src []string, mark byte) int {
	switch {
	case !processor.HasVectors:
		return parseRunPortable(dst, src, mark)
	case !processor.HasCompress:
		return parseRunAVX(dst, src, mark)
	}
	// The narrow loop goes first, so that a short run pays nothing for the wide one.
	const narrow = 4
	for n := 0; ; n += parseFours(dst[n:], src[n:], mark) {
		end := min(n+narrow, len(src))
		n += parseRunAVX(dst[n:end], src[n:end], mark)
		if n < end || n == len(src) {
			return n
		}
	}
}

// parseRunAVX takes numbers of up to 16 bytes. dst is as long as src.
//
//go:noescape
func parseRunAVX(dst []Num, src []string, mark byte) int

// parseFours is parseRunAVX with AVX-512, for four numbers at a time. It may stop sooner.
//
//go:noescape
func parseFours(dst []Num, src []string, mark byte) int

// addRun adds values until one needs a call, and returns how many it added.
// values is as long as groups. It asks for the sums ahead of their turn.
//
//go:noescape
func addRun(sums []Sum, groups []uint32, values []Num) int

// spellWholes is SpellRun for the leading whole numbers of up to 14 digits, four at a
// time. Each takes sixteen bytes of text, which the caller must keep alive: the cells
// are stored without a write barrier.
func spellWholes(cells []string, numbers []Num, text []byte) int {
	if !processor.HasVectors {
		return 0
	}
	return spellFours(cells, numbers, text)
}

//go:noescape
func spellFours(cells []string, numbers []Num, text []byte) int

// spellSmalls is SpellRun with AVX-512. It takes up to longDigits bytes of text for each number, and stores cells as spellWholes does.
//
//go:noescape
func spellSmalls(cells []string, numbers []Num, text []byte) (done, size int)
