//go:build !linux

package command

import "os"

func widen(*os.File) {}
