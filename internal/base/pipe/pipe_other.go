//go:build !linux

// Package pipe tunes the system's pipes.
package pipe

import "os"

// Widen does nothing: only Linux lets a pipe's size be set.
func Widen(*os.File, int) {}
