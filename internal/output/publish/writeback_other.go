//go:build !linux

package publish

import "os"

func startWriteBack(*os.File, int64, int64) {}
