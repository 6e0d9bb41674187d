package logindex

import "golang.org/x/sys/unix"

// birthTime tells a file from a later one that got its inode. It is 0 if unknown.
func birthTime(path string) int64 {
	var s unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &s) != nil || s.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return s.Btime.Sec*1e9 + int64(s.Btime.Nsec)
}
