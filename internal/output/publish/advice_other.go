//go:build !linux

package publish

import "os"

func startWriteBack(*os.File, int64, int64) {}

func preallocate(*os.File, int64, int64, bool) bool { return false }

func writeMapped(*os.File, []byte, int64) bool { return false }
