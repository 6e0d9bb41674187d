//go:build !amd64 && !arm64

package simd

// scanning is never set here, so the functions below are never called.
var scanning = false

func lineEndsVector([]uint32, int, []byte, byte) (n, at int) { return 0, 0 }

func indexVector(*tableState, []byte, []uint32, []uint32) {}

func markJSONVector([]byte, []byte, string) {}
