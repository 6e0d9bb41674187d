//go:build !purego

package inflate

import "mrx/internal/base/processor"

func (d *decoder) decodeSymbols(limit int) outcome {
	if processor.HasVectors {
		return decodeSymbolsBMI2(d, limit)
	}
	return d.decodeSymbolsPortable(limit)
}

// decodeSymbolsBMI2 is decodeSymbolsPortable in assembly.
//
//go:noescape
func decodeSymbolsBMI2(d *decoder, limit int) outcome
