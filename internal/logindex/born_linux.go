package logindex

import (
	"hash/crc32"

	"golang.org/x/sys/unix"
)

// statx is a variable so that a test can withhold birth times, as NFS does.
var statx = unix.Statx

// birthTime is when a file was made, or 0 if that is not kept.
func birthTime(path string) int64 {
	var s unix.Statx_t
	if statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &s) != nil || s.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return s.Btime.Sec*1e9 + int64(s.Btime.Nsec)
}

// handleSum is a negative checksum of a file's handle, which has its inode's generation, or 0.
func handleSum(path string) int64 {
	handle, _, err := unix.NameToHandleAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	if err != nil {
		return 0
	}
	return ^int64(crc32.Checksum(handle.Bytes(), castagnoli()))
}
