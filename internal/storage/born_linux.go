package storage

import "golang.org/x/sys/unix"

// born is when the open file was made, in nanoseconds since 1970, or 0 if its
// file system does not say.
func born(fd int, _ *status) int64 {
	var s unix.Statx_t
	if unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &s) != nil || s.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return s.Btime.Sec*1e9 + int64(s.Btime.Nsec)
}
