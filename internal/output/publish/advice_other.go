//go:build !linux

package publish

import "os"

func startWriteBack(*os.File, int64, int64) {}

func preallocate(*os.File, int64, int64, bool) bool { return false }

func mapForWriting(*os.File, int64, int64) []byte { return nil }

func writeMapped([]byte, int, []byte) bool { return false }
