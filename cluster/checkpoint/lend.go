package checkpoint

import (
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// mostOpen is how many pieces may stay open, which leaves most descriptors to the job.
var mostOpen = sync.OnceValue(func() int {
	var files unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &files) // or none do
	return int(min(files.Cur/8, 2*mostPieces))
})

// lend takes over a piece's file, and returns the means to read it until the directory is closed.
func (d *directory) lend(file *os.File) io.ReaderAt {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.open) < mostOpen() {
		d.open = append(d.open, file)
		return file
	}
	_ = file.Close() // only read
	return closedFile(file.Name())
}

// closedFile is the path of a file that is opened for each read.
type closedFile string

func (f closedFile) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(f))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}
