package decimal

import "mrx/internal/base/processor"

func parseRun(dst []Num, src []string, mark byte) int {
	if processor.HasVectors {
		return parseRunAVX(dst, src, mark)
	}
	return parseRunPortable(dst, src, mark)
}

// parseRunAVX takes numbers of up to 16 bytes. dst is as long as src.
//
//go:noescape
func parseRunAVX(dst []Num, src []string, mark byte) int
