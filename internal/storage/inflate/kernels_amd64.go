//go:build !purego

package inflate

import "mrx/internal/base/processor"

func (t *tokenizer) runLanes(steps int) int {
	if processor.HasVectors {
		return runLanesBMI2(t, steps)
	}
	return t.runLanesPortable(steps)
}

func (w *window) execute(tokens []token) (n int, ok bool) {
	if processor.HasVectors {
		return executeAVX2(w, tokens)
	}
	return w.executePortable(tokens)
}

// runLanesBMI2 is runLanesPortable in assembly.
//
//go:noescape
func runLanesBMI2(t *tokenizer, steps int) int

// executeAVX2 is executePortable in assembly.
//
//go:noescape
func executeAVX2(w *window, tokens []token) (n int, ok bool)
