package publish

import (
	"os"
	"runtime/debug"

	"mrx/internal/base/memory"

	"github.com/edsrzf/mmap-go"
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

// preallocate spares ext4 its bookkeeping for each block that is written, which is over a third
// of a write's time, and lets it and XFS be written through a mapping. Elsewhere it can do harm:
// btrfs would stop compressing.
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
		done = unix.Fstatfs(fd, &system) == nil && (system.Type == unix.EXT4_SUPER_MAGIC || system.Type == unix.XFS_SUPER_MAGIC) && unix.Fallocate(fd, mode, offset, size) == nil
	})
	return done
}

// mapForWriting maps preallocated space from the page that holds start, or returns nil.
func mapForWriting(file *os.File, start, end int64) mmap.MMap {
	start -= start % int64(os.Getpagesize())
	pages, _ := mmap.MapRegion(file, int(end-start), mmap.RDWR, 0, start)
	return pages
}

// writeMapped copies p to pages[at:], and leaves none of them resident. If it
// reports false, p is still to be written.
func writeMapped(pages []byte, at int, p []byte) (done bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { memory.Faulted(recover()) }()
	defer memory.DropPages(pages)
	if unix.Madvise(pages[at-at%os.Getpagesize():at+len(p)], unix.MADV_POPULATE_WRITE) != nil {
		return false
	}
	copy(pages[at:], p)
	return true
}
