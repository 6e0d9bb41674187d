package publish

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// blockSharing is the file systems on which machines may write different blocks of one file: those made
// for that, and those of the machine that serves the file. Many others upload a whole file when it is closed.
var blockSharing = []int64{
	unix.NFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, lustreMagic, gpfsMagic,
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, zfsMagic, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
}

const (
	lustreMagic = 0x0bd00bd0
	gpfsMagic   = 0x47504653
	zfsMagic    = 0x2fc12fc1
)

func sharesBlocks(file *os.File) (shares bool) {
	control(file, func(fd int) {
		var system unix.Statfs_t
		shares = unix.Fstatfs(fd, &system) == nil && slices.Contains(blockSharing, system.Type)
	})
	return shares
}
