//go:build !amd64 || purego

package inflate

func (t *tokenizer) runLanes(steps int) int { return t.runLanesPortable(steps) }

func (w *window) execute(tokens []token) (n int, ok bool) { return w.executePortable(tokens) }
