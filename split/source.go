package split

import (
	"context"
	"iter"
	"os"
	"sync"

	"golang.org/x/term"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/scratch"
)

const (
	// fileWeight is the input that takes as long as opening a file does.
	fileWeight = 32 << 10
	mostPieces = 1024
	// sharePerPiece keeps the lists of the splits that wait small beside their tasks.
	sharePerPiece = 32 * memory.KiB
	// leastSharedArchive is where it starts to pay to unpack on one thread and map on the others.
	leastSharedArchive = 256 << 10
)

// Side is one of a job's inputs: it has its own, and each join adds one.
type Side struct {
	Rules
	List List

	weight int64 // its length, with an allowance for each file
}

// RulesOf returns the rules by which an input of a planned job is read.
func RulesOf(input *job.Input) Rules {
	return Rules{Reading: input.Reading, Needs: input.Needs, First: &input.First}
}

// place is where a file stands in a job's input.
type place struct{ side, file int }

// Source is a job's input.
type Source struct {
	// OneFilePerSplit keeps each file out of the splits of others.
	OneFilePerSplit bool
	// Offsets says that the job asks where records start.
	Offsets bool
	// Steady, if set, says how files are cut. It is set before ShareArchive, for an input without streams.
	Steady Steady
	// Placer, if set, has files in HDFS cut where their blocks end. It is set before Splits.
	Placer *Placer
	// LowLatency hands on the records of a slow pipe as they come. It is set before Firsts.
	LowLatency bool
	// Scratch makes the file for a copy of Parquet that comes through a pipe or an
	// archive. It is set before Firsts, or the default scratch space is used.
	Scratch func() (*scratch.File, error)

	fixed   []Split
	sides   []Side
	opener  Opener
	pinned  bool
	streams bool
	shared  File // the archive that is cut like a pipe, if any
	budget  memory.Budget
	open    map[place]*stream // whose head has been read
	buffers *ring

	createSpool func() (*scratch.File, error)
	mu          sync.Mutex
	spools      []*scratch.File
	unended     List // see NoteUnended
}

// NewSource returns a source that reads nothing until it has been given its memory with SetBudget.
func NewSource(sides []Side, opener Opener) *Source {
	s := &Source{sides: sides, opener: opener, open: map[place]*stream{}}
	for i := range sides {
		side := &sides[i]
		side.weight = 0
		for _, file := range side.List.All() {
			side.weight += file.unread() + fileWeight
			s.streams, s.pinned = s.streams || file.Stream, s.pinned || file.Peer > 0
		}
	}
	return s
}

// ShareArchive looks for one archive that is most of the input. It will be
// unpacked on one thread like a pipe, and mapped on all the others.
func (s *Source) ShareArchive(ctx context.Context) {
	var total int64
	var largest File
	var rules Rules
	for _, side := range s.sides {
		total += side.weight
		for _, file := range side.List.All() {
			if file.Size > largest.Size {
				largest, rules = file, side.Rules
			}
		}
	}
	if s.Steady == nil && largest.Size >= max(leastSharedArchive, total*3/5) && s.isPacked(ctx, largest, rules) {
		s.shared, s.streams = largest, true
	}
}

// SetBudget gives the source its memory, which must have a part for streams if
// it has any. It may be called again, up to the first call of Splits.
func (s *Source) SetBudget(budget memory.Budget) {
	s.budget = budget
	for i := range s.sides {
		s.sides[i].columnRoom = budget.Tasks * 2 / 3
	}
	if s.streams {
		s.buffers = newRing(budget.Streams/2, budget.Threads+spareChunks)
	}
}

// unread is exact for a plain file, and a guess for an archive with a part to skip.
func (f File) unread() int64 { return max(0, f.Size-f.Skip) }

// isPacked reports whether a file must be read from its front. It leaves it to the task
// to report a file that cannot be read.
func (s *Source) isPacked(ctx context.Context, file File, rules Rules) bool {
	opened, err := s.opener(ctx, Piece{File: file})
	if err != nil {
		return true
	}
	defer opened.Close()
	packed, err := rules.packed(file, opened)
	return packed || err != nil || rules.isW3C(file, opened)
}

// Streams reports whether some input is read from front to end, so that Size tells little.
func (s *Source) Streams() bool { return s.streams }

// ListMemory is what the lists of the source's files take.
func (s *Source) ListMemory() (size memory.Size) {
	for _, side := range s.sides {
		size += side.List.Memory()
	}
	return size
}

// Size is a side's length, as far as it is known, with an allowance for each file.
func (s *Source) Size(side int) int64 { return s.sides[side].weight }

// Unread is a side's length, as far as it is known.
func (s *Source) Unread(side int) int64 {
	return s.sides[side].weight - fileWeight*int64(s.sides[side].List.Len())
}

// FromTerminal reports whether some of the input comes from a terminal.
func (s *Source) FromTerminal() bool {
	for _, head := range s.open {
		if file, ok := head.opened.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return true
		}
	}
	return false
}

// Pinned reports whether the input lies on the peers' own disks.
func (s *Source) Pinned() bool { return s.pinned }

// unpackRoom is what one open stream may take for its head and its archive's window.
func (s *Source) unpackRoom() memory.Size { return s.budget.Streams / 2 / memory.Size(len(s.sides)) }

// SetSplits gives a source without files its splits, ready cut.
func (s *Source) SetSplits(splits []Split) {
	s.fixed = splits
	for _, split := range splits {
		s.sides[0].weight, s.pinned = s.sides[0].weight+split.Size(), s.pinned || split.Pieces[0].File.Peer > 0
	}
}

// Splits yields a side in order, once. sizeAt gives the size that a split
// should have, from the bytes that are left. An error is the last thing
// yielded; its line counts from the end of the split before.
func (s *Source) Splits(ctx context.Context, side int, sizeAt func(left int64) int64) iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		for _, split := range s.fixed {
			if !yield(split, nil) {
				return
			}
		}
		c := &splitter{Source: s, side: &s.sides[side], sizeAt: sizeAt, yield: yield}
		for f, file := range c.side.List.All() {
			var err error
			if s.Steady != nil {
				c.addSteadily(ctx, side, file)
			} else {
				err = c.add(ctx, file, s.open[place{side, f}])
			}
			if c.stopped {
				return
			} else if err != nil {
				yield(Split{}, err)
				return
			}
		}
		c.flush()
	}
}

// FreeReadAhead frees the memory that was read ahead into.
func (s *Source) FreeReadAhead() {
	if s.buffers != nil {
		s.buffers.close()
	}
}

// Close frees all that the source holds.
func (s *Source) Close() {
	s.FreeReadAhead()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spool := range s.spools {
		spool.Close()
	}
}

// BlameInput returns err as the fault of one of the job's inputs, which it names by its first file.
func (s *Source) BlameInput(side int, err error) error {
	for _, file := range s.sides[side].List.All() {
		return &Error{File: file.Name, Err: err}
	}
	return err
}
