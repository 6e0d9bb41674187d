package publish

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/trace"
	"slices"
	"sync"
	"syscall"

	"github.com/edsrzf/mmap-go"

	"mrx/internal/base/memory"
)

const (
	// writeBackStep is how much is written between requests to start write-back.
	writeBackStep = 4 << 20
	// mostCoresToWrite is the most that one file's lock keeps up with: see mapsWrites.
	mostCoresToWrite = 8
	// leastPreallocated is the size from which preallocating saves more than it costs.
	leastPreallocated = 256 << 10
)

// mapsWrites reports whether extents are written through mappings. Writes to one file take
// turns in the kernel. A mapping takes no turn but twice the CPU time, which pays on many cores.
func mapsWrites() bool { return runtime.GOMAXPROCS(0) > mostCoresToWrite }

// diskFile is a new file that is written as extents, side by side. It goes to the
// disk meanwhile, so that its final sync is short.
type diskFile struct {
	disk Disk
	file *os.File
	// unsynced says that it is the shell's, and goes to the disk in the system's own time.
	unsynced bool
	// summed says that its stretches are noted, for a later job to verify.
	summed bool
	// allocated is how much of it was preallocated before any extent.
	allocated int64
	// writing lets writers sleep. In the kernel they would spin for the file's lock.
	writing     sync.Mutex
	writingBack sync.Mutex // held while a request is under way
	unfinished  sync.WaitGroup

	mu        sync.Mutex
	size      int64     // with all that is reserved
	extents   []*extent // unfinished ones, in order
	requested int64     // write-back has been asked for up to here
	stretches []Stretch // of the extents that are full
}

// extent is a stretch of a diskFile, which one goroutine fills from its start.
type extent struct {
	f              *diskFile
	start, at, end int64
	sum            uint32
	open           sync.WaitGroup
	mapped         bool      // it is written through a mapping, if the file system allows
	pages          mmap.MMap // that mapping, which ends with it
}

var errWrongSize = errors.New("a task's output is not of the size that was reserved for it")

// reserve sets the next size bytes aside, to be written beside others. Only one goroutine may do so.
func (f *diskFile) reserve(size int64) *extent { return f.reserveAt(f.size, size, mapsWrites()) }

func (f *diskFile) reserveAt(start, size int64, mapped bool) *extent {
	f.mu.Lock()
	defer f.mu.Unlock()
	e := &extent{f: f, start: start, at: start, end: start + size, mapped: mapped}
	f.size, f.extents = e.end, append(f.extents, e)
	f.unfinished.Add(1)
	e.open.Add(1)
	return e
}

// Write appends to the file.
func (f *diskFile) Write(p []byte) (int, error) {
	e := f.reserveAt(f.size, int64(len(p)), false)
	defer e.Close()
	return e.Write(p)
}

func (e *extent) Write(p []byte) (int, error) {
	if int64(len(p)) > e.end-e.at {
		return 0, errWrongSize
	}
	if len(p) == 0 {
		return 0, nil
	}
	if e.f.summed {
		e.sum = addToSum(e.sum, p)
	}
	if e.at == e.start && e.end > e.f.allocated {
		allocated := preallocate(e.f.file, e.start, e.end-e.start, true)
		if allocated && e.mapped {
			e.pages = mapForWriting(e.f.file, e.start, e.end)
		}
	}
	if e.pages != nil && writeMapped(e.pages, len(e.pages)-int(e.end-e.at), p) {
		e.at += int64(len(p))
		return len(p), nil
	}
	defer trace.StartRegion(context.Background(), e.f.file.Name()).End() // for bench/serial
	e.f.writing.Lock()
	defer e.f.writing.Unlock()
	n, err := e.f.disk.WriteAt(e.f.file, p, e.at)
	e.at += int64(n)
	return n, err
}

// Close fails unless the extent is full.
func (e *extent) Close() error {
	f := e.f
	defer f.unfinished.Done()
	defer e.open.Done()
	if e.pages != nil {
		memory.Unmap(&e.pages)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.extents = slices.DeleteFunc(f.extents, func(other *extent) bool { return other == e })
	whole := f.size
	if len(f.extents) > 0 {
		whole = f.extents[0].start
	}
	// A request waits when the disk's queue is full, and the writer should not.
	if from, to := f.requested, whole&^(writeBackStep-1); to > from && !f.unsynced && f.writingBack.TryLock() {
		f.requested = to
		go func() {
			defer f.writingBack.Unlock()
			startWriteBack(f.file, from, to)
		}()
	}
	if e.at != e.end {
		return errWrongSize
	}
	if f.summed && e.end > e.start {
		f.stretches = append(f.stretches, Stretch{e.start, e.end - e.start, e.sum})
	}
	return nil
}

// sync waits for the extents, and then for the disk.
func (f *diskFile) sync() error {
	if f.size == 0 {
		return nil // the sync of its directory records an empty file
	}
	f.unfinished.Wait()
	return f.syncWritten()
}

// syncWritten waits until the disk has what has been written so far.
func (f *diskFile) syncWritten() error {
	f.writingBack.Lock()
	defer f.writingBack.Unlock()
	err := f.disk.Sync(f.file)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // the file system has no such thing
	}
	return err
}
