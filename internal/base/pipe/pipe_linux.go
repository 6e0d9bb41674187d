// Package pipe tunes the system's pipes.
package pipe

import (
	"os"

	"golang.org/x/sys/unix"
)

// Widen lets a pipe's writer run size bytes ahead, which saves most of the switches between it
// and the reader. If the system refuses, the pipe is only slower. Any other file is left as it is.
func Widen(f *os.File, size int) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) })
	}
}
