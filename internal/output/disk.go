package output

import (
	"errors"
	"os"
	"sync"
	"syscall"
)

// writeBackStep is how much is written between requests to start write-back.
const writeBackStep = 4 << 20

// diskFile is a file that goes to the disk while it is written, so that its
// final sync is short.
type diskFile struct {
	file      *os.File
	written   int64
	requested int64      // write-back has been asked for up to here
	busy      sync.Mutex // held while a request is under way
}

func (f *diskFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.written += int64(n)
	// A request waits when the disk's queue is full, and the writer should not.
	if from, to := f.requested, f.written&^(writeBackStep-1); to > from && f.busy.TryLock() {
		f.requested = to
		go func() {
			defer f.busy.Unlock()
			startWriteBack(f.file, from, to)
		}()
	}
	return n, err
}

func (f *diskFile) sync() error {
	if f.written == 0 {
		return nil // the sync of its directory records an empty file
	}
	f.busy.Lock()
	defer f.busy.Unlock()
	err := f.file.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // the file system has no such thing
	}
	return err
}

// syncDirectory makes a change of names last. It reports nothing: a directory
// may be unreadable or unable to sync, and a rename cannot be taken back.
func syncDirectory(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
