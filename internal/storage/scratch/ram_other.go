//go:build !linux

package scratch

func inRAM(string) bool { return false }
