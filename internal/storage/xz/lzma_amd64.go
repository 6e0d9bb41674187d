//go:build !purego

package xz

import "mrx/internal/base/processor"

func (z *lzma) decodeUsual(end int) {
	if processor.HasVectors {
		decodeUsualBMI2(z, end)
	} else {
		z.decodeUsualPortable(end)
	}
}

// decodeUsualBMI2 is decodeUsualPortable in assembly, where a bit can take conditional moves in place of masks.
//
//go:noescape
func decodeUsualBMI2(z *lzma, end int)
