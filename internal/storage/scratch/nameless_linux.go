package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

func createNameless(dir string) (*os.File, error) {
	if file, err := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600); err == nil {
		return file, nil
	}
	// File systems without O_TMPFILE refuse it in several ways. A real fault recurs here.
	return createAndUnlink(dir)
}
