package memory

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"mrx/internal/base/word"
)

// leastStripe is the most of the program that one page fault may bring back, if pages are no larger.
const leastStripe = 32 << 10

// dropProgramPages gives back the program's resident pages, most of which only some
// library's init has touched. Those that are needed return from the page cache.
func dropProgramPages() {
	stripe := uintptr(max(leastStripe, os.Getpagesize()))
	for _, m := range cleanMappings() {
		// A fault maps up to 2 MB of the page cache, but never beyond its own
		// mapping. Advice that differs from its neighbours' makes each stripe one.
		// Stripes go by address, so that a second call leaves them as they are.
		for at := (m.start + 2*stripe - 1) &^ (2*stripe - 1); at < m.end; at += 2 * stripe {
			advise(at, min(stripe, m.end-at), unix.MADV_RANDOM)
		}
		advise(m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

// cleanMappings lists the read-only mappings of files that hold nothing of their own.
func cleanMappings() (clean []mapping) {
	maps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return nil // the pages stay
	}
	defer maps.Close()
	var m mapping
	var inode uintptr
	var mode, offset, device string
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		line := word.String(lines.Bytes())
		switch name, value, _ := strings.Cut(line, " "); {
		case !strings.HasSuffix(name, ":"):
			_, _ = fmt.Sscanf(line, "%x-%x %s %s %s %d", &m.start, &m.end, &mode, &offset, &device, &inode)
		// Anonymous pages in a file's mapping have been written to, as by a loader.
		case name == "Anonymous:" && strings.TrimSpace(value) == "0 kB" && inode != 0 && (mode == "r-xp" || mode == "r--p"):
			clean = append(clean, m)
		}
	}
	return clean
}

func advise(at, length, advice uintptr) { _, _, _ = unix.Syscall(unix.SYS_MADVISE, at, length, advice) }
