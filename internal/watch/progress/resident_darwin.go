package progress

import "golang.org/x/sys/unix"

// OwnResident returns this process's resident bytes at their peak so far, or 0
// if the system does not tell.
func OwnResident() int64 {
	var usage unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_SELF, &usage); err != nil {
		return 0
	}
	return usage.Maxrss
}
