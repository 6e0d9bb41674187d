//go:build !amd64

package sortkey

import "mrx/internal/value/decimal"

func numberKeysVector([]byte, []string, []decimal.Num, uint64) int { return 0 }

func wordKeysVector([]byte, []string, []string, *startSet, int, byte) (n, size int) { return 0, 0 }

func smallKeysVector([]byte, []string, []decimal.Num, uint64) int { return 0 }
