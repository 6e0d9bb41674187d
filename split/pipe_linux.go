package split

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets a pipe's writer run further ahead, which saves most of the
// switches between it and the reader. Any other file is left as it is.
func widenPipe(f *os.File) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
