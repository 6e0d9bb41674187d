package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/storage/scratch"
	"mrx/spill"
	"mrx/split"
)

// A Process is what a job has of the process that runs it: its standard output,
// its messages, and the work to do when it ends.
type Process struct {
	Title  string // the command line
	Stdout *Stdout
	// Report tells the user something on standard error.
	Report func(message string)
	System System
	// ArgumentMemory is what the copies of the command line take.
	ArgumentMemory memory.Size

	// result is where the job's result goes, once that is open.
	result atomic.Pointer[publish.Destination]

	mu       sync.Mutex
	cleanUps []func()
	cleaned  bool
}

// System is the ways by which a job reaches files, so that tests can make each call fail.
type System struct {
	Open      split.Opener
	CreateRun func(*scratch.Space) (spill.File, error)
	Disk      publish.Disk
	// Now is the time by which a file's age is judged.
	Now func() time.Time
}

// NewProcess returns the real process.
func NewProcess(report func(string)) *Process {
	createRun := func(space *scratch.Space) (spill.File, error) { return space.Create() }
	return &Process{Stdout: &Stdout{Writer: os.Stdout}, Report: report, System: System{split.Open, createRun, publish.System{}, time.Now}}
}

func (p *Process) reportf(format string, args ...any) { p.Report(fmt.Sprintf(format, args...)) }

// create opens the destination of the job's result.
func (p *Process) create(target publish.Target) (*publish.Destination, error) {
	destination, err := p.createBeside(target)
	p.result.Store(destination)
	return destination, err
}

// createBeside opens a destination that is dropped if the process ends before its commit.
func (p *Process) createBeside(target publish.Target) (*publish.Destination, error) {
	target.Disk = p.System.Disk
	destination, err := publish.Create(target, p.Stdout)
	if err == nil {
		p.atEnd(destination.Abort)
	}
	return destination, err
}

// AbortResult drops the result, and reports whether it is too late for that.
func (p *Process) AbortResult() (published bool) {
	result := p.result.Load()
	if result == nil {
		return false
	}
	result.Abort()
	return result.Published()
}

// atEnd has CleanUp run f. After a signal, that happens on another goroutine,
// while the job may still be blocked.
func (p *Process) atEnd(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cleaned {
		f()
		return
	}
	p.cleanUps = append(p.cleanUps, f)
}

// CleanUp removes unfinished files and stops peers. Whatever a job opens after that is closed at once.
func (p *Process) CleanUp() {
	p.mu.Lock()
	p.cleaned = true
	p.mu.Unlock()
	p.endJob()
}

// endJob runs what atEnd was given, the latest first. Another job may follow.
func (p *Process) endJob() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range slices.Backward(p.cleanUps) {
		f()
	}
	p.cleanUps = nil
}

// Stdout is standard output. It remembers that its reader has gone, however the
// error is later wrapped or worded.
type Stdout struct {
	io.Writer
	closed atomic.Bool
}

func (s *Stdout) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		s.closed.Store(true)
	}
	return n, err
}

// ReaderLeft reports whether a write has met a closed pipe.
func (s *Stdout) ReaderLeft() bool { return s.closed.Load() }
