package gnusort

import (
	"crypto/md5"
	"slices"

	"mrx/internal/value/sortkey"
)

// Salt decides the order of -R. It is the first bytes of --random-source.
type Salt [16]byte

// IsRandom reports whether the order depends on Options.Salt.
func (o *Order) IsRandom() bool {
	return slices.ContainsFunc(o.keys, func(k key) bool { return k.random })
}

// appendRandom writes the key of -R. The digest is the one that GNU sort takes,
// so that one --random-source gives one order in both. The text keeps keys
// apart whose digests collide.
func (o *Order) appendRandom(dst []byte, text string) []byte {
	// The digest's input borrows the room where the key will stand.
	start := len(dst)
	dst = append(append(dst, o.salt[:]...), text...)
	digest := md5.Sum(dst[start:])
	return sortkey.AppendBytes(append(dst[:start], digest[:]...), text)
}
