package scratch

import "golang.org/x/sys/unix"

// inRAM reports whether the files in dir take memory that the kernel cannot drop.
func inRAM(dir string) bool {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil {
		return false
	}
	kind := uint32(system.Type) // its type differs between processors
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}
