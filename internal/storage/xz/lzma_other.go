//go:build !amd64 || purego

package xz

func (z *lzma) decodeUsual(end int) { z.decodeUsualPortable(end) }
