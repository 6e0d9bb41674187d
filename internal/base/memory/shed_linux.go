package memory

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// stripe is the most of the program that one page fault may bring back.
const stripe = 64 << 10

// shedProgram gives back the program's resident pages, most of which only some
// library's init has touched. Those that are needed return from the page cache.
func shedProgram() {
	maps, _ := os.ReadFile("/proc/self/smaps") // without it, the pages stay
	var start, end, inode uintptr
	var mode, offset, device string
	for line := range strings.Lines(string(maps)) {
		switch name, value, _ := strings.Cut(line, " "); {
		case !strings.HasSuffix(name, ":"):
			_, _ = fmt.Sscanf(line, "%x-%x %s %s %s %d", &start, &end, &mode, &offset, &device, &inode)
		// Anonymous pages in a file's mapping have been written to, as by a loader.
		case name == "Anonymous:" && strings.TrimSpace(value) == "0 kB" && inode != 0 && (mode == "r-xp" || mode == "r--p"):
			// A fault maps up to 2 MB of the page cache, but never beyond its own
			// mapping. Advice that differs from its neighbours' makes each stripe one.
			for at := start; at < end; at += 2 * stripe {
				advise(at, min(stripe, end-at), unix.MADV_RANDOM)
			}
			advise(start, end-start, unix.MADV_DONTNEED)
		}
	}
}

func advise(at, length, advice uintptr) { _, _, _ = unix.Syscall(unix.SYS_MADVISE, at, length, advice) }
