package publish

import (
	"os"
	"runtime/debug"

	"mrx/internal/base/memory"

	"golang.org/x/sys/unix"
)

// These calls only save time. A fault of the disk shows in a write or in the final sync.

func control(file *os.File, call func(fd int)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { call(int(fd)) })
	}
}

func startWriteBack(file *os.File, from, to int64) {
	control(file, func(fd int) { _ = unix.SyncFileRange(fd, from, to-from, unix.SYNC_FILE_RANGE_WRITE) })
}

// preallocate spares ext4 its bookkeeping for each block that is written, which is
// over a third of a write's time. Elsewhere it can do harm: btrfs would stop compressing.
// With grow, the file's size takes in the new space.
func preallocate(file *os.File, offset, size int64, grow bool) (done bool) {
	if size < leastPreallocated {
		return false
	}
	mode := uint32(unix.FALLOC_FL_KEEP_SIZE)
	if grow {
		mode = 0
	}
	control(file, func(fd int) {
		var system unix.Statfs_t
		done = unix.Fstatfs(fd, &system) == nil && system.Type == unix.EXT4_SUPER_MAGIC && unix.Fallocate(fd, mode, offset, size) == nil
	})
	return done
}

// writeMapped copies p into preallocated space. If it reports false, p is still to be written.
func writeMapped(file *os.File, p []byte, offset int64) (done bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { memory.Faulted(recover()) }()
	control(file, func(fd int) {
		lead := int(offset) % os.Getpagesize()
		pages, err := unix.Mmap(fd, offset-int64(lead), lead+len(p), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		if err != nil {
			return
		}
		defer func() { _ = unix.Munmap(pages) }() // fails only for what is not a mapping
		if unix.Madvise(pages, unix.MADV_POPULATE_WRITE) == nil {
			copy(pages[lead:], p)
			done = true
		}
	})
	return done
}
