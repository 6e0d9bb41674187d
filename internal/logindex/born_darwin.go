package logindex

import "golang.org/x/sys/unix"

// birthTime tells a file from a later one that got its inode. It is 0 if unknown.
func birthTime(path string) int64 {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return 0
	}
	return s.Btim.Nano()
}
