//go:build !amd64 || purego

package snappy

func decodeFast(_, _ []byte) bool { return false }
