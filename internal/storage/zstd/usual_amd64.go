//go:build !purego

package zstd

import "mrx/internal/base/processor"

func (b *block) decodeUsual(out []sequence) int {
	if processor.HasVectors {
		return decodeUsualBMI2(b, out)
	}
	return b.decodeUsualPortable(out)
}

func (w *window) executeUsual(sequences []sequence) int {
	if processor.HasVectors {
		return executeUsualAVX2(w, sequences)
	}
	return w.executeUsualPortable(sequences)
}

// decodeUsualBMI2 is decodeUsualPortable in assembly.
//
//go:noescape
func decodeUsualBMI2(b *block, out []sequence) int

// executeUsualAVX2 is executeUsualPortable in assembly. It leaves fewer sequences.
//
//go:noescape
func executeUsualAVX2(w *window, sequences []sequence) int
