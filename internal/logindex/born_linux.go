package logindex

import (
	"hash/crc32"

	"golang.org/x/sys/unix"
)

// These are variables so that a test can play NFS or FUSE.
var statx, statfs, nameToHandleAt = unix.Statx, unix.Statfs, unix.NameToHandleAt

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
	handle, _, err := nameToHandleAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	if err != nil || !keepsHandles(path) {
		return 0
	}
	return ^int64(crc32.Checksum(handle.Bytes(), castagnoli()))
}

// keepsHandles reports whether a file is known to have one handle for life.
// On FUSE it gets another whenever the kernel has forgotten its inode.
func keepsHandles(path string) bool {
	var s unix.Statfs_t
	if statfs(path, &s) != nil {
		return false
	}
	switch s.Type {
	case unix.NFS_SUPER_MAGIC, unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	}
	return false
}
