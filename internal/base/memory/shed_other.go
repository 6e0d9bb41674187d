//go:build !linux

package memory

func shedProgram() {}
