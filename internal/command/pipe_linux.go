package command

import (
	"os"

	"golang.org/x/sys/unix"
)

// growPipe lets a pipe's writer run further ahead, which saves most of the switches
// between it and the reader. If the system refuses, the pipe is only slower.
func growPipe(pipe *os.File) {
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 2*transferSize) })
	}
}
