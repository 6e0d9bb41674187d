package logindex

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestReusedInodesWithoutBirthTimes(t *testing.T) {
	if handleSum(t.TempDir()) == 0 {
		t.Skip("the file system has no handles")
	}
	statx = func(int, string, int, int, *unix.Statx_t) error { return unix.ENOSYS }
	defer func() { statx = unix.Statx }()
	t.Run("a later log", TestALaterLogDoesNotPassForAShortOneThatHasGone)
	t.Run("random histories", TestRandomHistoriesKeepEachLineOnce)
}
