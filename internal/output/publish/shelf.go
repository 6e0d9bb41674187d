package publish

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sync/errgroup"

	"mrx/internal/storage/remote"
)

// ShelfName is that of the shelf in a checkpoint's directory.
const ShelfName = "_output"

// A Shelf is where a Front's files wait. On a disk it is a directory with a second name for each,
// so nothing is copied, and unfinished output is removed as ever. A link cannot leave its
// file system, so the shelf lies in the checkpoint if it can, and else beside the output.
type Shelf struct {
	Home  string // the checkpoint
	Place string // the output
	Dir   string // on a disk, once it has been made
}

// KeptFile is a file on a shelf.
type KeptFile struct {
	Stretches []Stretch // on a disk, in order and without gaps
	Stored    remote.Kept
}

// Stretch is some bytes of a file, and their CRC-32C.
type Stretch struct {
	Start, Size int64
	Sum         uint32
}

func (s Stretch) end() int64 { return s.Start + s.Size }

func (k KeptFile) size() int64 {
	if len(k.Stretches) == 0 {
		return 0
	}
	return k.Stretches[len(k.Stretches)-1].end()
}

func addToSum(sum uint32, p []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), p)
}

// besideName is the same for every run, so that what a killed one has left is found.
func (s Shelf) besideName() string {
	host, _ := os.Hostname()
	sum := sha256.Sum256([]byte(host + "\x00" + s.Home + "\x00" + s.Place))
	return fmt.Sprintf(".mrx-kept-%x", sum[:8])
}

func (s Shelf) candidates() []string {
	return []string{filepath.Join(s.Home, ShelfName), filepath.Join(filepath.Dir(s.Place), s.besideName())}
}

func (s Shelf) pathOf(file int) string { return fmt.Sprintf("%s/%d", s.Dir, file) }

func (s Shelf) remove(files []KeptFile) error {
	switch {
	case s.Place == "":
	case remote.IsURL(s.Place):
		stored := make([]remote.Kept, len(files))
		for i, file := range files {
			stored[i] = file.Stored
		}
		remote.DropKept(s.Place, s.besideName(), stored)
	case s.Dir != "":
		return os.RemoveAll(s.Dir)
	default:
		for _, dir := range s.candidates() {
			_ = os.RemoveAll(dir) // one that stays is not used
		}
	}
	return nil
}

// add gives a file its name on the shelf. It reports false if there can be no shelf.
func (s *Shelf) add(disk Disk, path string, file int) (bool, error) {
	if s.Dir != "" {
		_ = os.Remove(s.pathOf(file)) // of a job that was killed before it counted
		return true, disk.Link(path, s.pathOf(file))
	}
	for _, dir := range s.candidates() {
		if os.Mkdir(dir, 0o700) != nil {
			continue
		}
		s.Dir = dir
		if disk.Link(path, s.pathOf(file)) == nil {
			return true, nil
		}
		s.Dir, _ = "", os.Remove(dir)
	}
	return false, nil
}

// intact reports whether the files are this user's, have no other name, and hold what they held.
func (s Shelf) intact(files []KeptFile) bool {
	dir, err := os.Lstat(s.Dir)
	if err != nil || !dir.IsDir() || dir.Mode().Perm()&0o022 != 0 {
		return false
	}
	if user, _ := idsOf(dir); user != os.Geteuid() {
		return false
	}
	var reads errgroup.Group
	const mostReads = 8
	buffers := make(chan []byte, min(runtime.GOMAXPROCS(0), mostReads))
	for range cap(buffers) {
		buffers <- make([]byte, 128<<10)
	}
	for i, file := range files {
		info, err := os.Lstat(s.pathOf(i))
		if err != nil || !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink != 1 || info.Size() < file.size() {
			return false
		}
	}
	for i, file := range files {
		for _, stretch := range file.Stretches {
			buffer := <-buffers
			reads.Go(func() error {
				defer func() { buffers <- buffer }()
				return stretch.verify(s.pathOf(i), buffer)
			})
		}
	}
	return reads.Wait() == nil
}

func (s Stretch) verify(path string, buffer []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	n, err := io.CopyBuffer(sum, io.NewSectionReader(file, s.Start, s.Size), buffer)
	if err == nil && (n != s.Size || sum.Sum32() != s.Sum) {
		err = fmt.Errorf("%s is damaged", path)
	}
	return cmp.Or(err, file.Close())
}
