package spill

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

// RunID names a run within its Store.
type RunID uint64

// Run describes a finished run. It is a plain value that can be sent.
type Run struct {
	ID      RunID
	Records int64
	Bytes   int64 // raw
	Spilled int64 // stored in a file
	// LongestBlock is the size of the buffer that a Reader needs.
	LongestBlock int
	Samples      []Sample
	// ByReference says that its records are put together when they are read, from a MappedInput or from words.
	ByReference bool
	// Packed says that some of its blocks in memory are compressed.
	Packed bool
}

// NeedsBuffer reports whether a Reader of the run uses its buffer.
func (r Run) NeedsBuffer() bool { return r.Spilled > 0 || r.ByReference || r.Packed }

// File is a scratch file that vanishes when it is closed.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
}

// Store holds one job's runs in one process. Runs share a few files, one for
// each writer at work, so that their number is not bound by descriptors.
type Store struct {
	codec     job.SpillCodec
	create    func() (File, error)
	indexRoom int64
	lastID    atomic.Uint64
	pool      pool
	punchDebt atomic.Int64 // see punch
	spilled   atomic.Int64 // all that has been written to its files

	mu        sync.Mutex
	runs      map[RunID]*storedRun
	files     []*sharedFile
	indexSize int64
}

type storedRun struct {
	Run
	blocks      [][]byte // its front, in memory
	expanded    []int32  // the raw size of each of those that is a packed page; 0 or missing for the others
	file        *sharedFile
	start       int64 // of its rest, in file
	index       *index
	holds       int
	mappedInput MappedInput // of a RefWriter's run
	coder       Coder       // of a run of words
	// Nothing before forgotten can be read, and its file has a hole up to punched.
	forgotten position
	punched   int64
}

type sharedFile struct {
	File
	end     int64
	runs    int
	writing bool
}

// NewStore returns an empty store whose indexes stay within indexRoom.
func NewStore(codec job.SpillCodec, indexRoom memory.Size, create func() (File, error)) *Store {
	return &Store{
		codec: codec, create: create, indexRoom: int64(indexRoom),
		pool: pool{gauge: memory.NewGauge(), forgotten: map[uintptr]int{}}, runs: map[RunID]*storedRun{},
	}
}

// claimFile gives a writer a file to append to, for itself alone.
func (s *Store) claimFile() (*sharedFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		if !f.writing {
			f.writing = true
			f.runs++
			return f, nil
		}
	}
	file, err := s.create()
	if err != nil {
		return nil, err
	}
	f := &sharedFile{File: file, runs: 1, writing: true}
	s.files = append(s.files, f)
	return f, nil
}

// finish adds a run that has been written, and describes it.
func (s *Store) finish(run storedRun) Run {
	described := run.Run
	described.Samples = run.index.samples()
	run.index = run.index.every(1)
	s.add(&run)
	return described
}

func (s *Store) add(run *storedRun) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run.file != nil {
		run.file.end += run.Spilled
		run.file.writing = false
	}
	s.runs[run.ID] = run
	s.indexSize += run.index.size()
	if s.indexSize > s.indexRoom {
		s.indexSize = 0
		for _, r := range s.runs {
			r.index = r.index.every(2)
			s.indexSize += r.index.size()
		}
	}
}

// Release drops runs, at once or when their last Hold ends. Unknown ones are passed over.
func (s *Store) Release(ids ...RunID) {
	for _, id := range ids {
		s.mu.Lock()
		run := s.runs[id]
		if run != nil {
			delete(s.runs, id)
			s.indexSize -= run.index.size()
		}
		s.mu.Unlock()
		if run != nil {
			s.letGo(run)
		}
	}
}

// Hold keeps a run whole for a reader that may outlast its release, as an
// attempt that has been beaten does, until letGo is called.
func (s *Store) Hold(id RunID) (letGo func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.runs[id]
	if run == nil {
		return nil, missing(id)
	}
	run.holds++
	return func() { s.letGo(run) }, nil
}

func missing(id RunID) error { return fmt.Errorf("%w: there is no run %d", ErrDamaged, id) }

// letGo frees a run once it is released and no longer held. The file system is
// called outside the lock, and the run counts among its file's until that is done.
func (s *Store) letGo(run *storedRun) {
	s.mu.Lock()
	run.holds--
	f, unused := run.file, run.holds < 0
	last := unused && f != nil && f.runs == 1
	if last {
		f.writing = true // so that no writer takes it while it is emptied
	}
	s.mu.Unlock()
	if !unused {
		return
	}
	s.pool.put(run.blocks[run.forgotten.block:]...)
	if f == nil {
		return
	}
	// Space that cannot be given back now goes when the file is closed.
	emptied := last && f.Truncate(0) == nil
	if !emptied {
		punchHole(f.File, run.start, run.Spilled)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f.runs--
	if last {
		f.writing = false
	}
	if emptied {
		f.end = 0
	}
}

// Close drops every run. No reader or writer may be at work.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		_ = f.Close() // nothing in it is wanted
	}
	s.files = nil
	clear(s.runs)
	s.pool.close()
}
