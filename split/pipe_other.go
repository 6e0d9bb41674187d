//go:build !linux

package split

import "os"

func widenPipe(*os.File) {}
