package checkpoint

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/semaphore"

	"mrx/internal/output/publish"
)

const (
	lockName = "_mrx_checkpoint"
	// draftMark follows the name of a piece that is not yet synced.
	draftMark = ".draft"
)

// directory holds pieces, each in a file, and a lock.
type directory struct {
	path string
	disk publish.Disk
	lock *os.File

	writers, unsynced *semaphore.Weighted
	drafts            atomic.Int64   // begun so far
	syncing, marking  sync.WaitGroup // pieces, and the output

	mu     sync.Mutex
	served map[name]bool // restored or written by this job
	open   []*os.File    // pieces that are read in place
	failed error         // the first sync that has
}

func openDirectory(path string, disk publish.Disk) (*directory, error) {
	d := &directory{path: path, disk: disk, served: map[name]bool{}, writers: semaphore.NewWeighted(mostWriters), unsynced: semaphore.NewWeighted(mostUnsynced)}
	if err := d.take(); err != nil {
		if d.lock != nil {
			_ = d.lock.Close() // it holds nothing
		}
		return nil, fmt.Errorf("--checkpoint %s: %w", path, err)
	}
	return d, nil
}

// take changes nothing in a directory that it refuses.
func (d *directory) take() error {
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return errors.New("it belongs to another user; name a directory of your own")
	}
	err = d.each(func(entry string) error {
		stem, _, _ := strings.Cut(entry, draftMark)
		if _, piece := parseName(stem); piece || entry == lockName || entry == publish.ShelfName || entry == ".DS_Store" || entry == "lost+found" {
			return nil
		}
		return fmt.Errorf("it holds %q, which is no part of a checkpoint; name a new or empty directory", entry)
	})
	if err == nil && info.Mode().Perm() != 0o700 {
		err = os.Chmod(d.path, 0o700)
	}
	if err != nil {
		return err
	}
	if d.lock, err = os.OpenFile(filepath.Join(d.path, lockName), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600); err != nil {
		return err
	}
	switch err := syscall.Flock(int(d.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return errors.New("it is in use by another job; wait for that, or give each job its own directory")
	case err != nil:
		return fmt.Errorf("cannot lock it: %w", err)
	case info.Mode().Perm()&0o022 != 0:
		return d.keepOnly(func(name) bool { return false }) // anyone may have put them there
	}
	return nil
}

// each visits the entries, a few at a time.
func (d *directory) each(visit func(entry string) error) error {
	dir, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		entries, err := dir.Readdirnames(256)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
		}
	}
}

// keepOnly removes all other pieces, and all drafts. None may be being written.
func (d *directory) keepOnly(wanted func(name) bool) error {
	return d.each(func(entry string) error {
		stem, _, draft := strings.Cut(entry, draftMark)
		if n, piece := parseName(stem); piece && (draft || !wanted(n)) {
			return os.Remove(filepath.Join(d.path, entry))
		}
		return nil
	})
}

func (d *directory) pathOf(n name) string { return filepath.Join(d.path, n.String()) }

func (d *directory) noteServed(n name) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.served[n] = true
}

// Close lets the pieces that have been written count, and another job have the directory.
func (d *directory) Close() {
	_ = d.wait() // the job has reported it, or has failed anyway
	for _, file := range d.open {
		_ = file.Close() // only read
	}
	_ = d.lock.Close() // it holds nothing
}
