package word

import "github.com/segmentio/asm/utf8"

// IsUTF8 is utf8.ValidString by vectors, which is many times as fast beyond ASCII.
func IsUTF8(s string) bool { return utf8.Valid(Bytes(s)) }
