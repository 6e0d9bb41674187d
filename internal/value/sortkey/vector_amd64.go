package sortkey

import "mrx/internal/value/decimal"

// numberKeysVector gives each key eight bytes of dst. There is a multiple of vectorNumbers of them.
//
//go:noescape
func numberKeysVector(dst []byte, keys []string, numbers []decimal.Num, flip uint64) int

// smallKeysVector gives each key sixteen bytes of dst, with AVX-512. There is a multiple of eight of them.
//
//go:noescape
func smallKeysVector(dst []byte, keys []string, numbers []decimal.Num, flip uint64) int

// wordKeysVector makes each key longer than its text by extra, which is 2 or 3.
//
//go:noescape
func wordKeysVector(dst []byte, keys, texts []string, doubtful *startSet, extra int, flip byte) (n, size int)
