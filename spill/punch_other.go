//go:build !linux

package spill

func punchHole(File, int64, int64) {}
