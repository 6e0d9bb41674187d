package unpack

const gzipMagic = "\x1f\x8b\x08"

func startsGzip(head []byte) bool {
	const reservedFlags = 0xe0
	return startsWith(head, gzipMagic) && (len(head) == len(gzipMagic) || head[3]&reservedFlags == 0)
}
