//go:build !amd64 || purego

package zstd

func (b *block) decodeUsual(out []sequence) int { return b.decodeUsualPortable(out) }

func (w *window) executeUsual(sequences []sequence) int { return w.executeUsualPortable(sequences) }
