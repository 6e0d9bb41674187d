//go:build !amd64

package spill

import "mrx/internal/base/bytesort"

func decodeVector([]bytesort.Entry, []byte) (n, read int)      { panic("no vector code") }
func packVector(*delta, []byte, []string) (n, raw, stored int) { panic("no vector code") }
func unpackVector(*delta, []byte, []byte) (read, written int)  { panic("no vector code") }
func gatherVector(*MappedInput, []byte, []byte) int            { panic("no vector code") }

func placesVector([]byte, []string, string, int, int) (n, size, raw int) { panic("no vector code") }
