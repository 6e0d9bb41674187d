package cli

import (
	"context"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"mrx/internal/engine"
	"mrx/internal/output/publish"
	"mrx/internal/storage/scratch"
	"mrx/spill"
	"mrx/split"
)

// faultKind is what happens to the chosen call.
type faultKind string

const (
	failOnce    faultKind = "once"
	failLasting faultKind = "lasting"
	shortWrite  faultKind = "short write" // of a disk that fills up half way
	flippedBit  faultKind = "flipped bit" // in what is read from scratch space
	cutRun      faultKind = "cut run"
	interrupt   faultKind = "interrupt" // a signal arrives during the call
)

// fault strikes the call numbered at, of those that its kind can strike.
type fault struct {
	kind   faultKind
	at     int64
	calls  atomic.Int64
	cancel func()
	// heldUntil delays an interrupted call.
	heldUntil func()
}

func (f *fault) strikes(kind faultKind) bool {
	if kind != f.kind {
		return false
	}
	n := f.calls.Add(1)
	return n == f.at || n > f.at && kind == failLasting
}

// call is the error of any call.
func (f *fault) call() error {
	if f.strikes(interrupt) {
		f.cancel()
		f.heldUntil()
	}
	if f.strikes(failOnce) || f.strikes(failLasting) {
		return syscall.EIO
	}
	return nil
}

func (f *fault) write(p []byte, write func([]byte) (int, error)) (int, error) {
	if err := f.call(); err != nil {
		return 0, err
	}
	if f.strikes(shortWrite) {
		n, _ := write(p[:len(p)/2])
		return n, syscall.ENOSPC
	}
	return write(p)
}

// later is a time by which the files that a test has just written have long rested.
func later() time.Time { return time.Now().Add(48 * time.Hour) }

// over returns real with the fault in it.
func (f *fault) over(real engine.System) engine.System {
	return engine.System{
		Disk: faultyDisk{real.Disk, f},
		Now:  later,
		Open: func(ctx context.Context, piece split.Piece) (split.Bytes, error) {
			if err := f.call(); err != nil {
				return nil, err
			}
			opened, err := real.Open(ctx, piece)
			return faultyInput{opened, f}, err
		},
		CreateRun: func(space *scratch.Space) (spill.File, error) {
			if err := f.call(); err != nil {
				return nil, err
			}
			file, err := real.CreateRun(space)
			return faultyRun{file, f}, err
		},
	}
}

type faultyInput struct {
	split.Bytes
	*fault
}

func (in faultyInput) ReadAt(p []byte, offset int64) (int, error) {
	if err := in.call(); err != nil {
		return 0, err
	}
	return in.Bytes.ReadAt(p, offset)
}

type faultyRun struct {
	spill.File
	*fault
}

func (r faultyRun) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.call(); err != nil {
		return 0, err
	}
	n, err := r.File.ReadAt(p, offset)
	if r.strikes(flippedBit) {
		p[int(r.at*7919)%n] ^= 1 << (r.at % 8)
	} else if r.strikes(cutRun) {
		return n / 2, io.EOF
	}
	return n, err
}

func (r faultyRun) WriteAt(p []byte, offset int64) (int, error) {
	return r.write(p, func(p []byte) (int, error) { return r.File.WriteAt(p, offset) })
}

func (r faultyRun) Truncate(size int64) error {
	return r.then(func() error { return r.File.Truncate(size) })
}

func (f *fault) then(do func() error) error {
	if err := f.call(); err != nil {
		return err
	}
	return do()
}

type faultyDisk struct {
	real publish.Disk
	*fault
}

func (d faultyDisk) Create(path string, mode fs.FileMode) (*os.File, error) {
	if err := d.call(); err != nil {
		return nil, err
	}
	return d.real.Create(path, mode)
}

func (d faultyDisk) WriteAt(file *os.File, p []byte, offset int64) (int, error) {
	return d.write(p, func(p []byte) (int, error) { return d.real.WriteAt(file, p, offset) })
}

func (d faultyDisk) Mkdir(path string) error {
	return d.then(func() error { return d.real.Mkdir(path) })
}

func (d faultyDisk) Rename(from, to string) error {
	return d.then(func() error { return d.real.Rename(from, to) })
}

func (d faultyDisk) Link(from, to string) error {
	return d.then(func() error { return d.real.Link(from, to) })
}

// Sync does not wait for the disk, which would be most of a test's time.
func (d faultyDisk) Sync(*os.File) error { return d.call() }
