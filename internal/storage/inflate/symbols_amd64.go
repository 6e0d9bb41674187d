//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

func (d *decoder) decodeSymbols(limit int) outcome {
	if cpu.X86.HasBMI2 {
		return decodeSymbolsBMI2(d, limit)
	}
	return d.decodeSymbolsPortable(limit)
}

// decodeSymbolsBMI2 is decodeSymbolsPortable in assembly.
//
//go:noescape
func decodeSymbolsBMI2(d *decoder, limit int) outcome
