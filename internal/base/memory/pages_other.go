//go:build !linux

package memory

func preferHugePages([]byte) {}

// Prefault does nothing here.
func Prefault[T any]([]T) {}

// DropPages does nothing here.
func DropPages([]byte) {}
