package decimal

import "golang.org/x/sys/cpu"

func parseRun(dst []Num, src []string, mark byte) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 {
		return parseRunAVX(dst, src, mark)
	}
	return parseRunPortable(dst, src, mark)
}

// parseRunAVX takes numbers of up to 16 bytes. dst is as long as src.
//
//go:noescape
func parseRunAVX(dst []Num, src []string, mark byte) int
