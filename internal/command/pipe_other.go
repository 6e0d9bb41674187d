//go:build !linux

package command

import "os"

func growPipe(*os.File) {}
