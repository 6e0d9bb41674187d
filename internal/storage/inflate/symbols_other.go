//go:build !amd64 || purego

package inflate

func (d *decoder) decodeSymbols(limit int) outcome { return d.decodeSymbolsPortable(limit) }
