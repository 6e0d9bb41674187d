package progress

import (
	"fmt"
	"os"
)

// OwnResident returns this process's resident bytes, or 0 if the system does not tell.
func OwnResident() int64 {
	// getrusage would count what the parent held before exec.
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0
	}
	var size, resident int64
	if _, err := fmt.Sscan(string(statm), &size, &resident); err != nil {
		return 0
	}
	return resident * int64(os.Getpagesize())
}
