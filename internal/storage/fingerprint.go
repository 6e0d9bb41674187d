package storage

import (
	"sync"
	"sync/atomic"

	"github.com/twmb/murmur3"
	"golang.org/x/sys/unix"

	"mrx/internal/storage/unpack"
)

// Fingerprint tells a file that has grown from one that was written again and
// came out longer, which its status cannot. It is a hash of samples: the first
// and the last of the listed bytes, and in a large file some between. Zero says
// that none was taken.
type Fingerprint uint32

const (
	sampleSize = 4 << 10
	// A sample may cost a seek, which is little beside reading bytesPerSample.
	bytesPerSample = 8 << 20
	mostSamples    = 8

	// unreadable stands for bytes that could not be seen, so no change is excused.
	unreadable Fingerprint = 2

	// A cold disk or a network serves many small reads at once as fast as one.
	mostAtOnce     = 16
	filesPerWorker = 16
)

// fingerprintOf is odd, and so neither zero nor unreadable. It also tells whether
// the first sample is that of a zip archive.
func fingerprintOf(fd int, size int64) (_ Fingerprint, zip bool, _ error) {
	var buffer [2 * sampleSize]byte
	sample, samples := buffer[:sampleSize], min(2+size/bytesPerSample, mostSamples)
	if size <= int64(len(buffer)) {
		sample, samples = buffer[:size], 1
	}
	var hash uint64
	for i := range samples {
		n, err := readAt(fd, sample, (size-int64(len(sample)))*i/max(1, samples-1))
		if err != nil {
			return unreadable, false, err
		}
		zip = zip || i == 0 && unpack.IsZip(sample[:n])
		hash = murmur3.SeedSum64(hash, sample[:n])
	}
	return Fingerprint(hash | 1), zip, nil
}

// readAt fills p, unless the file ends first.
func readAt(fd int, p []byte, offset int64) (n int, err error) {
	for read := -1; read != 0 && n < len(p) && err == nil; n += max(0, read) {
		err = uninterrupted(func() (err error) {
			read, err = unix.Pread(fd, p[n:], offset+int64(n))
			return err
		})
	}
	return n, err
}

// Opener returns a descriptor for reading, and does not wait for the writer of a pipe.
type Opener func(name string) (fd int, err error)

func openAnywhere(name string) (int, error) { return open(name, unix.O_NONBLOCK|unix.O_NOCTTY) }

// TakeFingerprint notes what a local file holds, and the size and state that go
// with that. It leaves any fault for the reading of the file to report.
func (f *File) TakeFingerprint() { f.openForFingerprint(openAnywhere) }

// TakeFingerprints is TakeFingerprint for many files, which open reaches.
func TakeFingerprints(files []File, open Opener) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1); i <= int64(len(files)); i = next.Add(1) {
			files[i-1].openForFingerprint(open)
		}
	}
	var descriptors unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) // or else one works alone
	var others sync.WaitGroup
	for n := min(mostAtOnce, uint64(len(files)/filesPerWorker), descriptors.Cur/16); n > 1; n-- {
		others.Go(work)
	}
	work()
	others.Wait()
}

func (f *File) openForFingerprint(open Opener) {
	if f.Size == 0 || f.Remote() {
		return
	}
	fd, err := open(f.Name)
	if err != nil {
		f.Fingerprint = unreadable
		return
	}
	f.readFingerprint(fd)
	_ = unix.Close(fd) // only read
}

func (f *File) readFingerprint(fd int) {
	now, err := fstat(fd)
	if err != nil || !now.isRegular() || !now.identity().sameInode(f.ID) {
		f.Fingerprint = unreadable
		return
	}
	// New bytes must not vouch for an old size.
	f.Size, f.ID = now.Size, now.identity()
	f.Fingerprint, f.Zip, _ = fingerprintOf(fd, f.Size)
}

// Each visits the files that args stand for, in the order of args and then of
// names: files, directories with all below them, globs, and standard input for
// "-" or no args at all. An argument is a glob only if no file has that name.
// URLs in HDFS and S3 follow the same rules.
func (options Lister) Each(args []string, visit func(File) error) error {
	batch := make([]File, 0, mostAtOnce*filesPerWorker)
	flush := func() error {
		TakeFingerprints(batch, openAnywhere)
		for _, file := range batch {
			if err := visit(file); err != nil {
				return err
			}
		}
		batch = batch[:0]
		return nil
	}
	err := options.Survey(args, func(file File) error {
		batch = append(batch, file)
		if len(batch) < cap(batch) {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
