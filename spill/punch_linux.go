package spill

import "golang.org/x/sys/unix"

// punchHole gives a stretch of a file back, where the file system can.
func punchHole(f File, offset, length int64) {
	if file, ok := f.(interface{ Fd() uintptr }); ok {
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, length)
	}
}
