package sortkey

import "mrx/internal/value/decimal"

// numberKeysVector gives each key eight bytes of dst. There is a multiple of vectorNumbers of them.
//
//go:noescape
func numberKeysVector(dst []byte, keys []string, numbers []decimal.Num, flip uint64) int

//go:noescape
func wordKeysVector(dst []byte, keys, texts []string, doubtful *startSet, flip byte) (n, size int)
