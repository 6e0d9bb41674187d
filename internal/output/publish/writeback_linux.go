package publish

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteBack is only advice: a fault of the disk shows in the final sync.
func startWriteBack(file *os.File, from, to int64) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			_ = unix.SyncFileRange(int(fd), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
		})
	}
}
