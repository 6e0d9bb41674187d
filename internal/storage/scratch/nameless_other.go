//go:build !linux

package scratch

import "os"

func createNameless(dir string) (*os.File, error) { return createAndUnlink(dir) }
