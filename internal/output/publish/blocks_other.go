//go:build !linux

package publish

import "os"

func sharesBlocks(*os.File) bool { return false }
