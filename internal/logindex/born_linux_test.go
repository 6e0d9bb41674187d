package logindex

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"
)

func withholdBirthTimes(t *testing.T) {
	statx = func(int, string, int, int, *unix.Statx_t) error { return unix.ENOSYS }
	t.Cleanup(func() { statx, statfs, nameToHandleAt = unix.Statx, unix.Statfs, unix.NameToHandleAt })
}

func TestReusedInodesWithoutBirthTimes(t *testing.T) {
	if handleSum(t.TempDir()) == 0 {
		t.Skip("the file system has no lasting handles")
	}
	withholdBirthTimes(t)
	t.Run("a later log", TestALaterLogDoesNotPassForAShortOneThatHasGone)
	t.Run("random histories", TestRandomHistoriesKeepEachLineOnce)
}

func TestALogIsKnownOnFUSEThoughItsHandleChanges(t *testing.T) {
	withholdBirthTimes(t)
	statfs = func(_ string, s *unix.Statfs_t) error { s.Type = unix.FUSE_SUPER_MAGIC; return nil }
	lookUps := 0
	nameToHandleAt = func(int, string, int) (unix.FileHandle, int, error) {
		lookUps++
		return unix.NewFileHandle(1, fmt.Append(nil, lookUps)), 0, nil
	}
	l, dir := newLogs(t), newFakeDir()
	l.put("app.log", "a\n")
	l.index(dir)
	awaitTick()
	l.append("app.log", "b\n")
	if added := l.index(dir); added.Lines != 1 {
		t.Errorf("one more line added %d", added.Lines)
	}
}
