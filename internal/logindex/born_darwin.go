package logindex

import "golang.org/x/sys/unix"

// birthTime is when a file was made, or 0 if that is not kept.
func birthTime(path string) int64 {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return 0
	}
	return s.Btim.Nano()
}

// handleSum is 0: macOS gives no file handles.
func handleSum(string) int64 { return 0 }
