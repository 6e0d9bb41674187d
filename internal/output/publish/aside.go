package publish

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	asidePrefix = ".mrx-unfinished-"
	partsSuffix = ".parts"
	// sweepReach is how many unused numbers in a row end a sweep.
	sweepReach = 64
)

// aside is a job's place for unfinished output: a file that it holds a lock on,
// and for parts a directory of the same name plus partsSuffix. Only the holder
// of the lock removes or renames either.
//
// A job takes the lowest free number rather than a random name, so that the
// leavings of a killed one are found without listing the directory.
type aside struct {
	path    string
	file    *os.File
	renamed bool // path may be another job's by now
}

func asidePath(dir string, number int) string { return dir + asidePrefix + strconv.Itoa(number) }

// claimAside creates an aside in dir, which ends in a slash.
func claimAside(disk Disk, dir string, mode fs.FileMode) (*aside, error) {
	for number := 0; ; number++ {
		path := asidePath(dir, number)
		file, err := disk.Create(path, mode)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// Another job's sweep can come between creation and lock. Any other
		// failure means a file system without locks, where nothing is swept.
		a := &aside{path: path, file: file}
		if !errors.Is(a.lock(), unix.EWOULDBLOCK) && a.inPlace() {
			return a, nil
		}
		_ = file.Close() // nothing was written
	}
}

func (a *aside) lock() error { return unix.Flock(int(a.file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// inPlace reports whether the path still names the open file.
func (a *aside) inPlace() bool {
	opened, err := a.file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(a.path)
	return err == nil && os.SameFile(opened, named)
}

func (a *aside) partsPath() string { return a.path + partsSuffix }

// release removes what is still aside and gives up the lock. If something
// cannot be removed, the file stays for a later sweep to find.
func (a *aside) release() {
	if !a.renamed && os.RemoveAll(a.partsPath()) == nil {
		_ = os.Remove(a.path)
	}
	_ = a.file.Close() // synced if it matters
}

// sweep removes the asides in dir whose jobs are dead.
func sweep(dir string) {
	for number, unused := 0, 0; unused < sweepReach; number++ {
		path := asidePath(dir, number)
		info, err := os.Lstat(path)
		if err != nil {
			unused++
			continue
		}
		unused = 0
		if info.Mode().IsRegular() {
			removeIfDead(path)
		}
	}
}

func removeIfDead(path string) {
	// NFS locks only a file that is open for writing.
	file, err := os.OpenFile(path, os.O_WRONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	if a := (&aside{path: path, file: file}); a.lock() == nil && a.inPlace() {
		a.release()
		return
	}
	_ = file.Close() // nothing was written
}
