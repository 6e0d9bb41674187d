//go:build !linux

package output

import "os"

func startWriteBack(*os.File, int64, int64) {}
